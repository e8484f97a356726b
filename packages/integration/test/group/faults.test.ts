import { setTimeout as sleep } from 'node:timers/promises'
import { KafkaCode } from '@heddle/core/cluster/kafka-error'
import { Consumer } from 'heddle'
import { expect, test } from 'vitest'
import { rig, startNode, startProxy, until } from '../../src/rig.ts'
import { newGroup, SESSION_MS } from './members.ts'

const manual = { 'enable.auto.commit': false }

/** After the reply's header and throttle time. */
const SYNC_ERROR_AT = 9

test.concurrent('partitions gained in a rebalance start at their commits, however late those arrive', async (test) => {
  const proxy = await startProxy({ test })
  const group = await newGroup(test, 4)
  const [survivor, leaver] = [await group.join({ brokers: proxy.brokers }), await group.join()]
  await group.shared([survivor, leaver])
  await group.send(400)
  await group.repeats()
  const delay = proxy.delay('OffsetFetch', 1500)
  await leaver.stop()
  await group.send(40)
  expect(await group.repeats()).toBe(0)
  expect(delay.hits).toBeGreaterThan(0)
})

test.concurrent('a partition that moves away and back resumes where the other member got to', async (test) => {
  const group = await newGroup(test, 2)
  const first = await group.join()
  await group.send(20)
  await group.repeats()
  const second = await group.join()
  await group.shared([first, second])
  await group.send(100)
  await group.repeats()
  await second.stop()
  await group.send(2)
  expect(await group.repeats()).toBe(0)
  expect(second.records).toHaveLength(50)
})

test.concurrent('a second member that joins and leaves 30 times leaves no record behind', {
  timeout: 150_000,
}, async (test) => {
  const group = await newGroup(test, 4, { kafka: { 'heartbeat.interval.ms': 50, 'auto.commit.interval.ms': 100 } })
  const stopLoad = group.load()
  await group.join()
  for (let round = 0; round < 30; round++) {
    const visitor = await group.join()
    if (round % 3 === 0) await until(() => visitor.partitions().length > 0)
    else await sleep(round * 3)
    await visitor.stop()
  }
  await stopLoad()
  expect(await group.repeats()).toBe(0)
  await rig.caughtUp(group.groupId, group.topic)
})

test.concurrent('a long fetch wait on a quiet topic causes no rebalance, and holds up no commit', async (test) => {
  const group = await newGroup(test, 1, { kafka: { ...manual, 'fetch.max.wait.ms': 25_000 } })
  const member = await group.join()
  await group.shared([member])
  const { generation } = member.status
  await sleep(SESSION_MS + 1500)
  await group.send(1)
  await group.repeats()
  expect(await Promise.race([member.consumer.commitSync(), sleep(10_000, 'late', { ref: false })])).toBeUndefined()
  expect(await rig.committed(group.groupId, group.topic)).toEqual([1n])
  expect(member.status.generation).toBe(generation)
})

test.concurrent('a listener that outlasts the session keeps its member in the group, and its commit lands', async (test) => {
  const group = await newGroup(test, 2, { kafka: manual })
  const slow = await group.join({
    listener: {
      onPartitionsRevoked: (_, { commitSync }) =>
        slow.events.length === 2 ? sleep(SESSION_MS + 1000).then(() => commitSync()) : 0,
    },
  })
  await group.send(10)
  await group.repeats()
  await group.shared([slow, await group.join()])
  await group.send(2)
  expect(await group.repeats()).toBe(0)
  expect(slow.eventsOf('lost')).toEqual([])
})

test.concurrent('a listener that never returns holds up the group only until its deadline', async (test) => {
  const group = await newGroup(test, 2, { kafka: { ...manual, 'max.poll.interval.ms': 4000 } })
  const stuck = await group.join({ listener: { onPartitionsRevoked: () => new Promise(() => {}) } })
  await group.send(2)
  await group.repeats()
  const newcomer = await group.join()
  await group.shared([stuck, newcomer])
  await until(() => newcomer.records.length > 0)
  expect(await group.repeats()).toBe(1)
  expect(stuck.warnings.join()).toContain('deadline')
})

test.concurrent('delayed commits during cooperative rebalances cost no member its assignment', {
  timeout: 150_000,
}, async (test) => {
  const proxy = await startProxy({ test })
  let turn = 0
  proxy.delay('OffsetCommit', () => (turn++ * 37) % 90, { on: 'request' })
  const syncErrors: number[] = []
  proxy.intercept('SyncGroup', (reply) => void syncErrors.push(reply.readInt16BE(SYNC_ERROR_AT)))
  const group = await newGroup(test, 8, { brokers: proxy.brokers, kafka: { 'auto.commit.interval.ms': 10 } })
  const stopLoad = group.load()
  const members = []
  while (members.length < 4) {
    members.push(await group.join())
    await group.shared(members)
  }
  await stopLoad()
  expect(await group.repeats()).toBe(0)
  expect(turn).toBeGreaterThan(4)
  expect(members.flatMap((member) => member.eventsOf('lost'))).toEqual([])
  // One round for the first member, and two for each of the others. A member that syncs after another has joined again
  // is refused, and hears a round later what it must give up.
  const lateSyncs = syncErrors.filter((code) => code === KafkaCode.REBALANCE_IN_PROGRESS)
  expect(members[0]!.status.generation).toBeLessThanOrEqual(7 + lateSyncs.length)
})

test.concurrent('the committed offset never falls when commits are delayed and their replies are cut', {
  timeout: 150_000,
}, async (test) => {
  const proxy = await startProxy({ test })
  const group = await newGroup(test, 8)
  let turn = 0
  proxy.delay('OffsetCommit', () => (turn++ * 37) % 50, { on: 'request' })
  const stored: bigint[][] = []
  // The broker has acted, and the client has not heard yet.
  proxy.intercept('OffsetCommit', async () => {
    stored.push(await rig.committed(group.groupId, group.topic))
    return stored.length % 3 === 1 ? 'cut' : undefined
  })
  const consumer = new Consumer({ brokers: proxy.brokers, groupId: group.groupId, kafka: manual })
  test.onTestFinished(() => consumer.close())
  await group.send(200)
  await consumer.subscribe([group.topic])
  let count = 0
  for await (const { topic, partition, offset } of consumer) {
    consumer.commitAsync([{ topic, partition, offset: offset + 1n }])
    await sleep(5)
    if (++count === 200) break
  }
  await rig.caughtUp(group.groupId, group.topic)
  // The broker stores the last commit before its reply is counted here.
  await consumer.commitSync()
  expect(stored.length).toBeGreaterThan(2)
  for (let partition = 0; partition < 8; partition++) {
    const history = stored.map((offsets) => Number(offsets[partition]))
    expect(history).toEqual(history.toSorted((a, b) => a - b))
  }
})

test.concurrent('a member that is cut off reports its partitions lost after a session, then comes back', async (test) => {
  const proxy = await startProxy({ test })
  const group = await newGroup(test, 2, { brokers: proxy.brokers })
  const member = await group.join()
  await group.shared([member])
  const silence = proxy.drop('*', { on: 'request' })
  await until(() => member.eventsOf('lost').length > 0)
  expect(member.eventsOf('revoked')).toEqual([])
  expect(member.status.waitingFor).toBeDefined()
  silence.release()
  proxy.cutConnections()
  await group.shared([member])
})

test.concurrent('a heartbeat connection that goes silent is replaced within the session', async (test) => {
  const proxy = await startProxy({ test })
  // Half of the session goes by before the silence is noticed.
  const group = await newGroup(test, 1, { brokers: proxy.brokers, kafka: { 'session.timeout.ms': 3 * SESSION_MS } })
  const member = await group.join()
  await group.shared([member])
  const { generation } = member.status
  await proxy.drop('Heartbeat', { on: 'request', times: 1 }).reached
  const heartbeats = proxy.record('Heartbeat')
  await until(() => heartbeats.length > 3)
  expect(member.status).toMatchObject({ generation, state: 'stable' })
})

test.concurrent('a member that stops in the middle of a join commits without waiting for the slowest', async (test) => {
  const [slowProxy, proxy] = [await startProxy({ test }), await startProxy({ test })]
  const group = await newGroup(test, 2, { kafka: { 'auto.commit.interval.ms': 600_000 } })
  const [slow, stopper] = [
    await group.join({ brokers: slowProxy.brokers }),
    await group.join({ brokers: proxy.brokers }),
  ]
  await group.shared([slow, stopper])
  await group.send(10)
  await group.repeats()
  const hold = slowProxy.hold('JoinGroup', { on: 'request' })
  const joins = proxy.record('JoinGroup')
  const newcomer = await group.join()
  await until(() => joins.length > 0)
  const [partition] = stopper.partitions()
  await stopper.stop()
  expect((await rig.committed(group.groupId, group.topic))[partition!]).toBe(5n)
  hold.release()
  await group.shared([slow, newcomer])
  await group.send(2)
  expect(await group.repeats()).toBe(0)
})

test.concurrent('a member that stops when its generation has passed finishes the join to get its commit in', async (test) => {
  const proxy = await startProxy({ test })
  const group = await newGroup(test, 2, { kafka: { 'auto.commit.interval.ms': 600_000 } })
  const stopper = await group.join({ brokers: proxy.brokers })
  await group.send(10)
  await group.repeats()
  const hold = proxy.hold('JoinGroup')
  const heir = await group.join()
  await hold.reached
  const refused = proxy.intercept('OffsetCommit', () => {})
  const stopped = stopper.stop()
  await refused.reached
  hold.release()
  await stopped
  await group.shared([heir])
  await group.send(2)
  expect(await group.repeats()).toBe(0)
})

test.concurrent.for([
  'ApiVersions',
  'FindCoordinator',
  'JoinGroup',
  'SyncGroup',
  'OffsetFetch',
  'OffsetCommit',
  'LeaveGroup',
])('a stop while %s gets no reply settles, and the process exits unaided', async (api, test) => {
  const proxy = await startProxy({ test })
  const group = await newGroup(test, 1)
  await group.send(1)
  const hold = proxy.hold(api)
  const args = [proxy.brokers.join(), group.groupId, group.topic, 'classic']
  const child = startNode(new URL('./member-process.ts', import.meta.url), args, { test })
  await (api === 'LeaveGroup' ? child.waitFor('record') : hold.reached)
  child.signal('SIGTERM')
  await until(() => !child.running, { timeoutMs: 15_000 })
  expect(await child.output()).toContain('closed')
})

test.concurrent('two stops at once both settle by their deadline with the broker down', async (test) => {
  const proxy = await startProxy({ test })
  const group = await newGroup(test, 1, { brokers: proxy.brokers, kafka: { 'session.timeout.ms': 60_000 } })
  const member = await group.join()
  await group.send(1)
  await group.repeats()
  await proxy.close()
  await Promise.all([member.stop(300), member.stop(300)])
  expect(member.status.state).toBe('closed')
  expect(member.partitions()).toEqual([])
})

test.concurrent('metadata that is too large is refused by name, and the other partitions are stored', async (test) => {
  const group = await newGroup(test, 2, { kafka: manual })
  const member = await group.join()
  await group.shared([member])
  const { topic } = group
  const commit = member.consumer.commitSync([
    { topic, partition: 0, offset: 1n, metadata: 'x'.repeat(5000) },
    { topic, partition: 1, offset: 2n },
  ])
  await expect(commit).rejects.toMatchObject({ code: 'HEDDLE_COMMIT_METADATA_TOO_LARGE' })
  expect(await rig.committed(group.groupId, topic)).toEqual([-1n, 2n])
})

test.concurrent('a standalone consumer commits only while its group has no members', async (test) => {
  const group = await newGroup(test, 1, { kafka: manual })
  const partition = { topic: group.topic, partition: 0 }
  const standalone = new Consumer({ brokers: rig.brokers, groupId: group.groupId, kafka: manual })
  test.onTestFinished(() => standalone.close())
  await group.send(3)
  await standalone.assign([partition])
  await standalone.commitSync([{ ...partition, offset: 2n }])
  const member = await group.join()
  await until(() => member.records.length > 0)
  expect(member.values()).toEqual(['v2'])
  await expect(standalone.commitSync([{ ...partition, offset: 1n }])).rejects.toMatchObject({
    code: 'HEDDLE_COMMIT_FAILED',
  })
})
