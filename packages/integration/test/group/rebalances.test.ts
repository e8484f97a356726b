import { setTimeout as sleep } from 'node:timers/promises'
import type { Assignor } from 'heddle'
import { describe, expect, test } from 'vitest'
import { rig, startNode, startProxy, until } from '../../src/rig.ts'
import { hasConsumerProtocol, newGroup } from './members.ts'

const strategy = (...assignors: (string | Assignor)[]) => ({ kafka: { 'partition.assignment.strategy': assignors } })
const protocols = hasConsumerProtocol ? ['classic', 'consumer'] : ['classic']

test.concurrent.for(['cooperative-sticky', 'sticky', 'range', 'roundrobin', 'RoundRobinAssigner'])(
  'members that join and leave under %s share the partitions and repeat nothing',
  async (name, test) => {
    const group = await newGroup(test, 6, strategy(name))
    const stopLoad = group.load()
    const members = [await group.join()]
    await group.shared(members)
    members.push(...(await Promise.all([group.join(), group.join()])))
    await group.shared(members)
    expect(members.map(({ status }) => status.protocol)).toEqual([name, name, name])
    await members.shift()!.stop()
    await group.shared(members)
    await stopLoad()
    expect(await group.repeats()).toBe(0)
  },
)

describe.concurrent.each(protocols)('under the %s protocol', (protocol) => {
  const common = { kafka: { 'group.protocol': protocol } }

  test('only the partitions that move are revoked', async (test) => {
    const group = await newGroup(test, 4, common)
    const first = await group.join()
    await group.shared([first])
    const second = await group.join()
    await group.shared([first, second])
    expect(first.status.protocol).toBe(protocol === 'classic' ? 'cooperative-sticky' : 'consumer')
    expect(first.eventsOf('revoked')).toEqual([second.partitions().sort()])
    expect(first.eventsOf('assigned')).toEqual([[0, 1, 2, 3]])
  })

  test('overlapping joins and stops, with slow revocations, repeat nothing', async (test) => {
    const listener = { onPartitionsRevoked: () => sleep(150) }
    const group = await newGroup(test, 8, { ...common, listener })
    const stopLoad = group.load()
    const members = [await group.join()]
    await group.shared(members)
    const stops = []
    for (const pauseMs of [0, 100, 250, 30, 400, 220, 60, 300, 10, 180]) {
      members.push(await group.join())
      await sleep(pauseMs)
      if (members.length > 3) stops.push(members.splice(pauseMs % 3, 1)[0]!.stop())
    }
    await Promise.all(stops)
    await group.shared(members)
    await stopLoad()
    expect(await group.repeats()).toBe(0)
  })

  test('surplus members idle until a partition is free, and another group gets every record too', async (test) => {
    const group = await newGroup(test, 1, common)
    const active = await group.join()
    await group.shared([active])
    const spare = await group.join()
    const other = await group.join({ groupId: rig.name('other') })
    await group.shared([active, spare])
    await group.send(5)
    await until(() => active.records.length === 5 && other.records.length === 5)
    expect(spare.records).toEqual([])
    await active.stop()
    await group.send(2)
    await until(() => spare.records.length >= 2)
    expect(spare.values()).toEqual(['v5', 'v6'])
  })

  test('added partitions are assigned, and read from their start', async (test) => {
    const group = await newGroup(test, 2, common)
    const members = [await group.join(), await group.join()]
    await group.shared(members)
    await rig.addPartitions(group.topic, 4)
    await rig.produce(group.topic, [{ partition: 3, value: 'late' }])
    await group.shared(members, 4)
    await until(() => members.some((member) => member.values().includes('late')))
  })

  test('a topic that does not exist yet is waited for, by name', async (test) => {
    const group = await newGroup(test, 1, common)
    const topic = rig.name('later')
    const member = await group.join({ topics: [topic], kafka: { 'metadata.max.age.ms': 300_000 } })
    await until(() => member.status.waitingFor?.includes(topic))
    await rig.createTopic(2, {}, topic)
    await group.shared([member], 2)
  })

  test('a pattern picks up new topics whose whole name matches', async (test) => {
    const group = await newGroup(test, 1, common)
    const member = await group.join({ topics: new RegExp(`${group.topic}(-\\d)?`) })
    await group.shared([member])
    await rig.createTopic(1, {}, `${group.topic}.dlt`)
    await rig.createTopic(1, {}, `${group.topic}-2`)
    await until(() => member.consumer.assignment().some(({ topic }) => topic.endsWith('-2')))
    expect(
      member.consumer
        .assignment()
        .map(({ topic }) => topic)
        .sort(),
    ).toEqual([group.topic, `${group.topic}-2`])
  })

  test('a change of subscription commits the topic that is dropped', async (test) => {
    const group = await newGroup(test, 1, common)
    const next = await rig.createTopic(1)
    const member = await group.join()
    await group.send(3)
    await group.repeats()
    await member.consumer.subscribe([next])
    await until(() => member.consumer.assignment().some(({ topic }) => topic === next))
    expect(member.consumer.assignment()).toHaveLength(1)
    expect(await rig.committed(group.groupId, group.topic)).toEqual([3n])
  })

  test('a caller that stops polling leaves the group, and joins again with its next poll', async (test) => {
    const group = await newGroup(test, 2, common)
    // The interval is also the time that a rebalance allows, so the member that has to give way keeps the default.
    const other = await group.join()
    await group.shared([other])
    const idle = await group.join({ kafka: { 'max.poll.interval.ms': 2000 } })
    await group.shared([idle, other])
    const held = idle.partitions()
    idle.polling = false
    await group.shared([other])
    expect(idle.eventsOf('lost')).toEqual([held])
    idle.polling = true
    await group.shared([idle, other])
  })

  test('a static member that restarts gets its partitions back, and the others see nothing', async (test) => {
    const group = await newGroup(test, 4, common)
    const as = (id: string) => ({ kafka: { 'group.instance.id': id } })
    const [leader, other] = [await group.join(as('a')), await group.join(as('b'))]
    await group.shared([leader, other])
    const [held, eventCount, { generation }] = [leader.partitions().sort(), other.events.length, other.status]
    await group.send(8)
    await group.repeats()
    await leader.stop()
    await group.send(8)
    const restarted = await group.join(as('a'))
    await group.shared([restarted, other])
    expect(restarted.partitions().sort()).toEqual(held)
    expect(await group.repeats()).toBe(0)
    expect(other.events).toHaveLength(eventCount)
    if (protocol === 'classic') expect(other.status.generation).toBe(generation)
    await rig.addPartitions(group.topic, 6)
    await group.shared([restarted, other], 6)
  })

  test('a static member that restarts after a crash gets its partitions back', async (test) => {
    const group = await newGroup(test, 1, { kafka: { ...common.kafka, 'group.instance.id': 'a' } })
    const proxy = await startProxy({ test })
    await group.shared([await group.join({ brokers: proxy.brokers })])
    await proxy.close()
    // Under KIP-848 it waits for one session of its own, which must outlast the broker's for the crashed member.
    const restarted = await group.join({ kafka: { 'session.timeout.ms': 20_000 } })
    await until(() => restarted.failure ?? restarted.partitions().length === 1)
    expect(restarted.failure).toBeUndefined()
  })

  test('of two live members with one instance id, one fails by name', async (test) => {
    const group = await newGroup(test, 1, { kafka: { ...common.kafka, 'group.instance.id': 'twin' } })
    const older = await group.join()
    await group.shared([older])
    const newer = await group.join()
    const [fenced, survivor] = protocol === 'classic' ? [older, newer] : [newer, older]
    expect(await until(() => fenced.failure)).toMatchObject({
      code: 'HEDDLE_FENCED',
      message: expect.stringContaining('twin'),
    })
    await fenced.stop()
    await group.shared([survivor])
  })

  test('a frozen member is replaced, reports its partitions lost when it wakes, and commits nothing old', async (test) => {
    const group = await newGroup(test, 1, common)
    await group.send(3)
    const args = [rig.brokers.join(), group.groupId, group.topic, protocol]
    const child = startNode(new URL('./member-process.ts', import.meta.url), args, { test })
    await child.waitFor('record v2')
    child.signal('SIGSTOP')
    const heir = await group.join()
    await group.send(3)
    await until(() => heir.values().includes('v5'))
    await heir.consumer.commitSync()
    child.signal('SIGCONT')
    await child.waitFor('lost')
    await child.waitFor(/lost.*assigned/s)
    expect(child.lines).not.toContain('revoked')
    expect(await rig.committed(group.groupId, group.topic)).toEqual([6n])
  })
})

test.concurrent.for(['pattern', 'named'])(
  'a new topic that matches one member’s pattern goes to that member, with the %s member as leader',
  async (leader, test) => {
    const group = await newGroup(test, 2)
    const prefix = rig.name('match')
    const start = async (kind: string) => {
      const member = await group.join(kind === 'pattern' ? { topics: new RegExp(`^${prefix}`) } : {})
      await until(() => member.status.settled)
      return member
    }
    const first = await start(leader)
    const second = await start(leader === 'pattern' ? 'named' : 'pattern')
    const [pattern, named] = leader === 'pattern' ? [first, second] : [second, first]
    const topic = await rig.createTopic(2, {}, `${prefix}-new`)
    await until(() => pattern.partitions().length === 2)
    await rig.addPartitions(topic, 3)
    await until(() => pattern.partitions().length === 3 && first.status.settled)
    expect(first.status.leader).toBe(true)
    expect(new Set(pattern.consumer.assignment().map((one) => one.topic))).toEqual(new Set([topic]))
    expect(named.consumer.assignment().map((one) => one.topic)).toEqual([group.topic, group.topic])
  },
)

test.concurrent('a cooperative group turns eager for a member that needs it, and back when it leaves', async (test) => {
  const group = await newGroup(test, 6)
  const stopLoad = group.load()
  const [a, b] = [await group.join(), await group.join()]
  await group.shared([a, b])
  const held = a.partitions().sort()
  const eager = await group.join(strategy('range'))
  await group.shared([a, b, eager])
  expect(a.status.protocol).toBe('range')
  expect(a.eventsOf('lost')).toEqual([held])
  await stopLoad()
  // A new record in each partition, which its owner reaches only after all that it reads again.
  await group.send(6)
  const repeats = await group.repeats()

  const stopLoadAgain = group.load()
  await eager.stop()
  await group.shared([a, b])
  expect(a.status.protocol).toBe('cooperative-sticky')
  await stopLoadAgain()
  expect(await group.repeats()).toBe(repeats)
  expect(a.eventsOf('lost')).toHaveLength(1)
})

test.concurrent('a custom assignor gets each member’s user data, and its cooperative moves repeat nothing', async (test) => {
  const byRank = (rank: number): Assignor => ({
    name: 'highest-rank',
    cooperative: true,
    userData: () => Uint8Array.of(rank),
    async assign(members, counts) {
      const best = members.toSorted((a, b) => b.userData[0]! - a.userData[0]!)[0]!
      const all = [...counts].flatMap(([topic, length]) =>
        Array.from({ length }, (_, partition) => ({ topic, partition })),
      )
      return new Map([[best.memberId, all]])
    },
  })
  const group = await newGroup(test, 3)
  const stopLoad = group.load()
  const low = await group.join(strategy(byRank(1)))
  await until(() => low.records.length > 0)
  const high = await group.join(strategy(byRank(2)))
  await group.shared([high])
  await stopLoad()
  expect(low.partitions()).toEqual([])
  expect(await group.repeats()).toBe(0)
})

test.concurrent.for<[string, Assignor['assign']]>([
  ['out of paper', () => Promise.reject(new Error('out of paper'))],
  ['"nobody" is not a member', () => new Map([['nobody', []]])],
  ['did not return a Map', () => ({}) as never],
])('a faulty assignor fails its member with "%s"', async ([reason, assign], test) => {
  const group = await newGroup(test, 1)
  const member = await group.join(strategy({ name: 'faulty', assign }))
  const { code, message } = await until(() => member.failure)
  expect(code).toBe('HEDDLE_ASSIGNOR_FAILED')
  expect(message).toContain(reason)
})

test.concurrent('a session timeout that the broker does not allow fails by name', async (test) => {
  const group = await newGroup(test, 1)
  const member = await group.join({ kafka: { 'session.timeout.ms': 2 ** 30 } })
  expect((await until(() => member.failure)).message).toMatch(/INVALID_SESSION_TIMEOUT.*session\.timeout\.ms/)
})

test
  .skipIf(!hasConsumerProtocol)
  .concurrent('group.remote.assignor chooses among the broker’s assignors', async (test) => {
    const group = await newGroup(test, 2, { kafka: { 'group.protocol': 'consumer' } })
    const unknown = await group.join({ kafka: { 'group.remote.assignor': 'nonesuch' } })
    expect((await until(() => unknown.failure)).message).toMatch(/UNSUPPORTED_ASSIGNOR.*nonesuch/)
    await group.shared([await group.join({ kafka: { 'group.remote.assignor': 'range' } })])
  })
