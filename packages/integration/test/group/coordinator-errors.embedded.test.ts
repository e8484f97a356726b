import { KafkaCode } from '@heddle/core/cluster/kafka-error'
import { startBroker } from '@heddle/testing'
import { expect, type TestContext, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { Member, newGroup, SESSION_MS } from './members.ts'

type Api = 'FindCoordinator' | 'JoinGroup' | 'SyncGroup' | 'Heartbeat' | 'OffsetCommit' | 'OffsetFetch'
type Code = keyof typeof KafkaCode

const { faults } = rig.embedded!
const cases = (apis: Api[], codes: Code[]) => apis.flatMap((api) => codes.map((code) => [api, code] as const))

/** A member that holds a partition with uncommitted records, and then meets `code` on its next `api` request. */
async function meeting(test: TestContext, api: Api, code: Code) {
  const group = await newGroup(test, 1, { kafka: { 'enable.auto.commit': false } })
  const member = await group.join()
  await group.send(2)
  await group.repeats()
  const before = member.status
  const { clientId, consumer } = member
  const fault = faults.fail({ api, clientId }, KafkaCode[code])
  let outcome: Promise<unknown> | undefined
  if (api === 'OffsetCommit') outcome = consumer.commitSync().catch((error) => error)
  else if (api === 'OffsetFetch') outcome = consumer.committed().catch((error) => error)
  else if (api === 'FindCoordinator') faults.drop({ api: 'Heartbeat', clientId })
  else if (api !== 'Heartbeat') faults.fail({ api: 'Heartbeat', clientId }, 'REBALANCE_IN_PROGRESS')
  await until(() => fault.hits.length > 0)
  /** Waits for a heartbeat of a settled member. */
  const recovered = async () => {
    const heartbeats = faults.watch({ api: 'Heartbeat', clientId })
    await until(() => heartbeats.hits.length > 1)
    await group.shared([member])
  }
  return { group, member, before, outcome, recovered }
}

test.concurrent.for([
  ...cases(
    ['JoinGroup', 'SyncGroup', 'Heartbeat', 'OffsetCommit', 'OffsetFetch'],
    ['COORDINATOR_LOAD_IN_PROGRESS', 'COORDINATOR_NOT_AVAILABLE', 'NOT_COORDINATOR', 'REQUEST_TIMED_OUT'],
  ),
  ...cases(['JoinGroup', 'SyncGroup', 'Heartbeat', 'OffsetCommit'], ['REBALANCE_IN_PROGRESS']),
  ...cases(['FindCoordinator'], ['COORDINATOR_NOT_AVAILABLE']),
  ...cases(['OffsetCommit'], ['UNKNOWN_TOPIC_OR_PARTITION']),
  ...cases(['OffsetFetch'], ['UNSTABLE_OFFSET_COMMIT']),
])('%s is tried again after %s, and the member keeps its id and partitions', async ([api, code], test) => {
  const { group, member, before, outcome, recovered } = await meeting(test, api, code)
  expect(await outcome).not.toBeInstanceOf(Error)
  await recovered()
  expect(member.status.memberId).toBe(before.memberId)
  expect(member.events).toEqual([{ kind: 'assigned', partitions: [0] }])
  if (api !== 'OffsetCommit') return
  expect(member.status.generation).toBe(before.generation)
  expect(await rig.committed(group.groupId, group.topic)).toEqual([2n])
})

test.concurrent.for([
  ...cases(['SyncGroup', 'Heartbeat', 'OffsetCommit'], ['ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID']),
  ...cases(['JoinGroup'], ['UNKNOWN_MEMBER_ID']),
  ...cases(['OffsetCommit'], ['GROUP_ID_NOT_FOUND']),
])('%s answered with %s loses the partitions uncommitted, and joins again', async ([api, code], test) => {
  const { group, member, before, outcome } = await meeting(test, api, code)
  if (api === 'OffsetCommit') expect(await outcome).toMatchObject({ code: 'HEDDLE_COMMIT_FAILED' })
  await until(() => member.records.length === 4)
  expect(member.events.map(({ kind }) => kind)).toEqual(['assigned', 'lost', 'assigned'])
  expect(member.status.memberId === before.memberId).toBe(code !== 'UNKNOWN_MEMBER_ID')
  expect(await rig.committed(group.groupId, group.topic)).toEqual([-1n])
})

test.concurrent.for([
  ...cases(['JoinGroup', 'SyncGroup', 'Heartbeat', 'OffsetCommit'], ['FENCED_INSTANCE_ID']).map((one) => [
    ...one,
    'HEDDLE_FENCED',
  ]),
  ...cases(['JoinGroup', 'SyncGroup'], ['INCONSISTENT_GROUP_PROTOCOL']).map((one) => [
    ...one,
    'HEDDLE_NO_COMMON_ASSIGNOR',
  ]),
  ...cases(['JoinGroup'], ['INVALID_GROUP_ID', 'GROUP_MAX_SIZE_REACHED']).map((one) => [...one, 'HEDDLE_KAFKA_ERROR']),
  ...cases(['JoinGroup', 'Heartbeat', 'FindCoordinator'], ['GROUP_AUTHORIZATION_FAILED']).map((one) => [
    ...one,
    'HEDDLE_AUTHORIZATION',
  ]),
] as [Api, Code, string][])('%s answered with %s ends the member with %s', async ([api, code, expected], test) => {
  const { member } = await meeting(test, api, code)
  expect((await until(() => member.failure)).code).toBe(expected)
  expect(member.partitions()).toEqual([])
})

test.concurrent.for(
  cases(['OffsetCommit', 'OffsetFetch'], ['TOPIC_AUTHORIZATION_FAILED', 'GROUP_AUTHORIZATION_FAILED']),
)('%s answered with %s rejects the call, and the member goes on', async ([api, code], test) => {
  const { member, before, outcome, recovered } = await meeting(test, api, code)
  expect(await outcome).toMatchObject({ code: 'HEDDLE_AUTHORIZATION' })
  await recovered()
  expect(member.status.generation).toBe(before.generation)
})

test.concurrent('a partition left out of an offsets reply is asked for again, not reset', async (test) => {
  const group = await newGroup(test, 2)
  const first = await group.join()
  await group.send(4)
  await group.repeats()
  await first.stop()
  const clientId = rig.name('second')
  const fault = faults.alter({ api: 'OffsetFetch', clientId }, (reply) => reply.topics![0]!.partitions!.pop())
  await group.join({ kafka: { 'client.id': clientId } })
  await group.send(2)
  expect(await group.repeats()).toBe(0)
  expect(fault.hits).toHaveLength(1)
})

test.concurrent('a commit that keeps failing gives up by default.api.timeout.ms, and says why', async (test) => {
  const group = await newGroup(test, 1, {
    kafka: { 'default.api.timeout.ms': OUTLASTS_STALL_MS, 'enable.auto.commit': false },
  })
  const member = await group.join()
  await group.shared([member])
  faults.fail({ api: 'OffsetCommit', clientId: member.clientId, times: Infinity }, 'COORDINATOR_LOAD_IN_PROGRESS')
  const commit = member.consumer.commitSync([{ topic: group.topic, partition: 0, offset: 1n }])
  await expect(commit).rejects.toThrow(`${OUTLASTS_STALL_MS} ms: COORDINATOR_LOAD_IN_PROGRESS`)
})

test.concurrent('a broker without KIP-848 gets the classic protocol, with a warning', async (test) => {
  const group = await newGroup(test, 1, { kafka: { 'group.protocol': 'consumer' } })
  const member = await group.join()
  await group.shared([member])
  expect(member.status.protocol).toBe('cooperative-sticky')
  expect(member.warnings.join()).toContain('group.protocol=consumer')
})

test.concurrent('a member follows its coordinator to another broker without a rebalance', async (test) => {
  const broker = await startBroker({ nodes: 3 })
  test.onTestFinished(() => broker.close())
  broker.createTopic('orders', 1)
  const member = new Member('billing', { brokers: broker.brokers })
  test.onTestFinished(() => member.stop())
  await member.start(['orders'])
  await until(() => member.status.settled)
  const { generation } = member.status
  for (const node of [1, 2, 3]) {
    broker.moveCoordinator('billing', { nodeId: node, loadingMs: 100 })
    const offset = { topic: 'orders', partition: 0, offset: BigInt(node) }
    await member.consumer.commitSync([offset])
    expect(await member.consumer.committed()).toMatchObject([offset])
  }
  expect(member.status).toMatchObject({ generation, state: 'stable' })
})

test.concurrent('a member whose coordinator goes silent asks another broker for the new one in time', async (test) => {
  const broker = await startBroker({ nodes: 3, topics: { orders: 1 } })
  test.onTestFinished(() => broker.close())
  broker.moveCoordinator('billing', { nodeId: 1 })
  // Half of the session goes by before the silence is noticed. No metadata request may find the other broker first.
  const kafka = { 'session.timeout.ms': 3 * SESSION_MS, 'metadata.max.age.ms': 600_000, 'enable.auto.commit': false }
  const member = new Member('billing', { brokers: broker.brokers.slice(0, 1), kafka })
  test.onTestFinished(() => member.stop(1000))
  await member.start(['orders'])
  await until(() => member.status.settled)
  for (const api of ['Heartbeat', 'FindCoordinator', 'Metadata'] as const) {
    broker.faults.hold({ api, nodeId: 1, times: Infinity })
  }
  broker.moveCoordinator('billing', { nodeId: 2 })
  const heartbeats = broker.faults.watch({ api: 'Heartbeat', nodeId: 2 })
  await until(() => heartbeats.hits.length > 1 || member.eventsOf('lost').length > 0)
  expect(member.events).toEqual([{ kind: 'assigned', partitions: [0] }])
})

test.concurrent('a slow broker still names the coordinator when no other can', async (test) => {
  const broker = await startBroker({ nodes: 2, topics: { orders: 1 } })
  test.onTestFinished(() => broker.close())
  broker.faults.delay({ api: 'FindCoordinator', nodeId: 1, times: Infinity }, 1500)
  broker.faults.drop({ api: 'FindCoordinator', nodeId: 2, times: Infinity })
  const member = new Member('billing', { brokers: broker.brokers })
  test.onTestFinished(() => member.stop(1000))
  await member.start(['orders'])
  await until(() => member.status.settled)
  expect(member.warnings).toEqual([])
})
