import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { inPartition, numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

const manual = { 'enable.auto.commit': false }

async function deleteBefore(topic: string, offset: bigint): Promise<void> {
  if (rig.embedded) rig.embedded.deleteRecords(topic, 0, offset)
  else await rig.admin.deleteRecords({ topics: [{ name: topic, partitions: [{ partition: 0, offset }] }] })
}

async function groupAt(topic: string, offset: bigint): Promise<string> {
  const groupId = rig.name('group')
  await openConsumer({ groupId }).commitSync([{ topic, partition: 0, offset }])
  return groupId
}

test('a new group starts at the earliest record and logs its backlog', async () => {
  const topic = await rig.createTopic(2)
  await rig.produce(topic, [...inPartition(0, numbered(7)), ...inPartition(1, numbered(5))])
  const consumer = openConsumer()
  await consumer.subscribe([topic])
  await pollUntil(consumer, 12)
  const line = await until(() => consumer.logs.find(({ fields }) => 'backlog' in fields))
  expect(line).toMatchObject({ level: 'info', fields: { backlog: 12, topics: [topic] } })
})

test('a start at latest does not slip forward across a restart, though nothing was read', async () => {
  const topic = await rig.createTopic(2)
  await rig.produce(topic, inPartition(0, ['old']))
  const options = { groupId: rig.name('group'), startFrom: 'latest', kafka: manual } as const
  const first = openConsumer(options)
  await first.subscribe([topic])
  await until(() => first.assignment().length === 2)
  await first.close()
  await rig.produce(topic, [...inPartition(0, ['a']), ...inPartition(1, ['b'])])

  const second = openConsumer(options)
  await second.subscribe([topic])
  expect(values(await pollUntil(second, 2)).sort()).toEqual(['a', 'b'])
})

test('under latest, a partition added while the group was away is read from its first record', async () => {
  const topic = await rig.createTopic(1)
  const groupId = await groupAt(topic, 0n)
  await rig.addPartitions(topic, 2)
  await rig.produce(topic, inPartition(1, ['early']))
  const consumer = openConsumer({ groupId, startFrom: 'latest' })
  await consumer.subscribe([topic])
  expect(values(await pollUntil(consumer, 1))).toEqual(['early'])
})

test('under latest, an assigned partition that does not exist yet is read from its first record', async () => {
  const topic = await rig.createTopic(1)
  const consumer = openConsumer({
    startFrom: 'latest',
    kafka: { 'retry.backoff.ms': 500, 'retry.backoff.max.ms': 500 },
  })
  await consumer.assign([{ topic, partition: 1 }])
  await rig.addPartitions(topic, 2)
  await rig.produce(topic, inPartition(1, ['early']))
  expect(values(await pollUntil(consumer, 1))).toEqual(['early'])
})

test('members that start a group together at latest read no history', async () => {
  const topic = await rig.createTopic(4)
  await rig.produce(
    topic,
    [0, 1, 2, 3].flatMap((partition) => inPartition(partition, ['old'])),
  )
  const groupId = rig.name('group')
  const kafka = { 'partition.assignment.strategy': 'range', ...manual }
  const members = [0, 1].map(() => openConsumer({ groupId, startFrom: 'latest', kafka }))
  await Promise.all(members.map((member) => member.subscribe([topic])))
  await until(() => members.every((member) => member.assignment().length === 2))
  expect(await rig.committed(groupId, topic)).toEqual([1n, 1n, 1n, 1n])
})

test.for([
  ['a Date', () => ({ startFrom: new Date(Date.now() - 3_600_000) })],
  ['by_duration', () => ({ kafka: { 'auto.offset.reset': 'by_duration:PT1H' } })],
] as const)('%s starts at the first record that is new enough', async ([, options]) => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, [
    { value: 'old', timestamp: Date.now() - 7_200_000 },
    { value: 'new', timestamp: Date.now() },
  ])
  const consumer = openConsumer(options())
  await consumer.subscribe([topic])
  expect(values(await pollUntil(consumer, 1))).toEqual(['new'])
})

test('even under latest, an offset that retention has passed resumes at the first record, and the gap is logged', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, numbered(10))
  const groupId = await groupAt(topic, 2n)
  await deleteBefore(topic, 7n)
  const consumer = openConsumer({ groupId, startFrom: 'latest' })
  await consumer.subscribe([topic])
  expect(values(await pollUntil(consumer, 3))).toEqual(['7', '8', '9'])
  expect(consumer.logs.filter(({ level }) => level === 'warn')).toMatchObject([
    { fields: { missingFrom: '2', resumeAt: '7' } },
  ])
})

test('an offset past the end of the log is reset, with a warning', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, numbered(3))
  const consumer = openConsumer({ groupId: await groupAt(topic, 1000n) })
  await consumer.subscribe([topic])
  expect(values(await pollUntil(consumer, 3))).toEqual(numbered(3))
  expect(consumer.logs.find(({ level }) => level === 'warn')?.message).toMatch(
    /position is 1000, but the log ends at offset 3/,
  )
})

test.for([
  ['no offset', undefined],
  ['an offset that was deleted', 0n],
  ['an offset past the end', 99n],
] as const)('with auto.offset.reset=none, %s is an error until a seek', async ([, offset]) => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, numbered(3))
  await deleteBefore(topic, 1n)
  const groupId = offset === undefined ? rig.name('group') : await groupAt(topic, offset)
  const consumer = openConsumer({ groupId, kafka: { 'auto.offset.reset': 'none' } })
  await consumer.subscribe([topic])
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_NO_OFFSET' })
  consumer.seekToBeginning()
  expect(values(await pollUntil(consumer, 2))).toEqual(['1', '2'])
})

test.for(['subscribe', 'assign'] as const)(
  'after %s, a topic made again is reported and read from its start, while another goes on',
  async (method) => {
    const [topic, other] = [await rig.createTopic(1), await rig.createTopic(1)]
    await rig.produce(topic, numbered(100, 'old'))
    const consumer = openConsumer({ kafka: { 'auto.commit.interval.ms': 20 } })
    if (method === 'subscribe') await consumer.subscribe([topic, other])
    else await consumer.assign([topic, other].map((name) => ({ topic: name, partition: 0 })))
    await pollUntil(consumer, 100)

    await rig.deleteTopic(topic)
    await rig.produce(other, ['meanwhile'])
    expect(values(await pollUntil(consumer, 1))).toEqual(['meanwhile'])
    await rig.createTopic(1, {}, topic)
    await rig.produce(topic, numbered(200, 'new'))
    expect(values(await pollUntil(consumer, 200))).toEqual(numbered(200, 'new'))
    expect(consumer.logs.find(({ level }) => level === 'warn')?.fields).toEqual({ topics: [topic] })
  },
)

test.for([
  ['prompt', () => {}],
  ['slow', (proxy) => proxy.delay('Metadata', 1500)],
  ['cut off', (proxy) => proxy.cut('Metadata', { times: 3 })],
])(
  "an old topic's offset is never committed onto a new one, even if no fetch has noticed the change and metadata is %s",
  async ([, upset]) => {
    const topic = await rig.createTopic(1)
    await rig.produce(topic, numbered(100, 'old'))
    const groupId = rig.name('group')
    const proxy = await startProxy()
    const first = openConsumer({ groupId, brokers: proxy.brokers, kafka: { 'fetch.max.wait.ms': 10 } })
    await first.subscribe([topic])
    await pollUntil(first, 100)
    first.pause()
    await first.poll(300)
    await rig.deleteTopic(topic)
    await rig.createTopic(1, {}, topic)
    await rig.produce(topic, numbered(200, 'new'))
    upset(proxy)
    await first.close()

    const second = openConsumer({ groupId })
    await second.subscribe([topic])
    expect((await pollUntil(second, 1))[0]!.value).toBe('new0')
  },
)

test("a commit's retry does not put an old topic's offset onto a new one", async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, numbered(100, 'old'))
  const groupId = rig.name('group')
  const proxy = await startProxy()
  const consumer = openConsumer({ groupId, brokers: proxy.brokers, kafka: { ...manual, 'fetch.max.wait.ms': 10 } })
  await consumer.assign([{ topic, partition: 0 }])
  await pollUntil(consumer, 100)
  await proxy.hold('Fetch', { on: 'request' }).reached
  async function remakeAndCut() {
    await rig.deleteTopic(topic)
    await rig.createTopic(1, {}, topic)
    return 'cut'
  }
  proxy.intercept('OffsetCommit', remakeAndCut, { on: 'request', times: 1 })
  const outcome = await consumer.commitSync().catch((error) => error)
  expect(await rig.committed(groupId, topic)).toEqual([-1n])
  expect(outcome).toMatchObject({ code: 'HEDDLE_COMMIT_FAILED' })
})

test("an old topic's record cannot be committed by hand onto the new one", async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, numbered(100, 'old'))
  const groupId = rig.name('group')
  const consumer = openConsumer({ groupId, kafka: manual })
  await consumer.assign([{ topic, partition: 0 }])
  await pollUntil(consumer, 100)
  await rig.deleteTopic(topic)
  await until(() => consumer.assignment().length === 0)
  await rig.createTopic(1, {}, topic)
  await until(() => consumer.assignment().length === 1)
  await expect(consumer.commitSync([{ topic, partition: 0, offset: 100n }])).rejects.toMatchObject({
    code: 'HEDDLE_COMMIT_FAILED',
  })
  expect(await consumer.committed()).toEqual([])
})
