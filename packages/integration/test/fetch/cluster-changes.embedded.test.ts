import { setTimeout as sleep } from 'node:timers/promises'
import { Cluster } from '@heddle/core/cluster/cluster'
import { clientOptionsShape, parseOptions, resolveClientConfig } from '@heddle/core/config/client-options'
import { startBroker } from '@heddle/testing'
import type { ConsumerOptions } from 'heddle'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { numbered, openConsumer, pollUntil, type TestConsumer, values } from '../consumer/consumers.ts'

const place = { topic: 'orders', partition: 0 }

async function setUp(brokerOptions: Parameters<typeof startBroker>[0] = {}, kafka: ConsumerOptions['kafka'] = {}) {
  const broker = await startBroker({ nodes: 2, topics: { orders: 1 }, ...brokerOptions })
  onTestFinished(() => broker.close())
  const open = () => openConsumer({ brokers: broker.brokers, groupId: 'billing', kafka })
  const produce = (texts: string[], maxBatchBytes = 1) =>
    broker.produce(
      'orders',
      texts.map((value) => ({ value })),
      { maxBatchBytes },
    )
  return { broker, open, produce }
}

async function reading(...options: Parameters<typeof setUp>) {
  const setting = await setUp(...options)
  const consumer = setting.open()
  await consumer.assign([place])
  setting.produce(numbered(10))
  await pollUntil(consumer, 10)
  return { ...setting, consumer }
}

test('metadata with an older leader epoch is ignored, and fetching goes on from the new leader', async () => {
  const { broker, consumer, produce } = await reading()
  const before = broker.metadata()
  broker.moveLeader('orders', 0)
  produce(['moved'])
  await pollUntil(consumer, 1)

  const stale = broker.faults.staleMetadata(before, { times: Infinity })
  const { leader, leaderEpoch } = broker.partition('orders', 0)
  expect(await consumer.partitionsFor('orders')).toMatchObject([{ leader, leaderEpoch }])
  expect(stale.hits).not.toHaveLength(0)
  produce(['still'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['still'])
})

test('a new leader is found even if the broker that is asked first has gone silent', async () => {
  const { broker, consumer, produce } = await reading(
    {},
    { 'request.timeout.ms': 600_000, 'enable.auto.commit': false },
  )
  const silent = broker.faults.hold({ api: 'Metadata', times: 1 })
  broker.moveLeader('orders', 0)
  produce(['moved'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['moved'])
  silent.remove()
})

test('a broker that comes back on a new port is found again', async () => {
  const { broker, consumer, produce } = await reading()
  const { leader } = broker.partition('orders', 0)
  await broker.stopNode(leader)
  await broker.startNode(leader, { port: 0 })
  broker.moveLeader('orders', 0, leader)
  produce(['back'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['back'])
})

test('when no known broker answers, the bootstrap list is tried again', async () => {
  const { broker, open, produce } = await setUp()
  const consumer = open()
  await broker.stopNode(2)
  await consumer.assign([place])
  await broker.stopNode(1)
  await broker.startNode(2)
  produce(['found'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['found'])
})

test('after an unclean election, reading goes back to where the logs diverge', async () => {
  const { broker, consumer, produce } = await reading()
  broker.truncate('orders', 0, 6n)
  produce(numbered(8, 'new'))
  const records = await pollUntil(consumer, 8)
  expect([records[0]!.offset, ...values(records)]).toEqual([6n, ...numbered(8, 'new')])
  expect(consumer.logs.find(({ level }) => level === 'warn')?.message).toMatch(/truncated to offset 6/)
})

test('the committed leader epoch reveals a truncation that happened while the group was away', async () => {
  const { broker, consumer, open, produce } = await reading()
  await consumer.close()
  broker.truncate('orders', 0, 6n)
  produce(numbered(8, 'new'))
  const next = open()
  await next.assign([place])
  expect(values(await pollUntil(next, 8))).toEqual(numbered(8, 'new'))
})

test('with auto.offset.reset=none, a truncation is an error', async () => {
  const { broker, open, produce } = await setUp({}, { 'auto.offset.reset': 'none' })
  const consumer = open()
  await consumer.assign([place])
  consumer.seek(place, 0n)
  produce(numbered(10))
  await pollUntil(consumer, 10)
  broker.truncate('orders', 0, 6n)
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_NO_OFFSET' })
})

test('with auto.offset.reset=none, records that were fetched and then truncated are not returned', async () => {
  const { broker, open, produce } = await setUp({}, { 'auto.offset.reset': 'none', 'max.poll.records': 2 })
  const consumer = open()
  await consumer.assign([place])
  consumer.seek(place, 0n)
  produce(numbered(10))
  await pollUntil(consumer, 2)
  // A second fetch, which waits behind the chunk that is being read.
  produce(numbered(5, '', 10))
  await until(() => consumer.currentLag(place) === 13n)
  broker.truncate('orders', 0, 5n)
  produce(numbered(3, 'new'))
  await until(() => consumer.logs.some(({ message }) => message.includes('truncated to offset 5')))
  expect(values(await pollUntil(consumer, 3))).toEqual(['2', '3', '4'])
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_NO_OFFSET' })
  consumer.seek(place, 5n)
  expect(values(await pollUntil(consumer, 3))).toEqual(numbered(3, 'new'))
})

test('a refusal to authorize is reported while it lasts, and reading then goes on by itself', async () => {
  const { broker, consumer, produce } = await reading({}, { 'fetch.max.wait.ms': 20 })
  const refusal = broker.faults.fail({ api: 'Fetch', times: Infinity }, 'TOPIC_AUTHORIZATION_FAILED')
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_AUTHORIZATION' })
  await until(() => refusal.hits.length >= 6)
  refusal.remove()
  await until(() => consumer.poll(0).catch(() => undefined))
  produce(['allowed'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['allowed'])
  expect(consumer.logs.filter(({ level }) => level === 'error')).toHaveLength(1)
})

test('a leader that wrongly calls an offset out of range is asked again, and quoted truly', async () => {
  const { broker, consumer, produce } = await reading({}, { 'fetch.max.wait.ms': 20 })
  await broker.faults.fail({ api: 'Fetch', times: 4 }, 'OFFSET_OUT_OF_RANGE').reached({ count: 4 })
  produce(['next'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['next'])
  const reasons = new Set(consumer.logs.flatMap(({ fields }) => fields.reason ?? []))
  expect([...reasons]).toEqual(['Kafka refused to fetch orders-0: OFFSET_OUT_OF_RANGE (1)'])
})

test('an unknown error code is retried, and named if it lasts', async () => {
  const { broker, consumer, produce } = await reading({}, { 'fetch.max.wait.ms': 20 })
  await broker.faults.fail('Fetch', 999).reached()
  produce(['next'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['next'])
  broker.faults.fail({ api: 'Fetch', times: Infinity }, 999)
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_KAFKA_ERROR', kafkaCode: 999 })
  broker.faults.fail('ListOffsets', 300)
  await expect(consumer.endOffsets([place])).rejects.toMatchObject({ kafkaCode: 300 })
})

test('a throttled connection sends nothing until the time is up', async () => {
  const { broker, consumer, produce } = await reading({}, { 'fetch.max.wait.ms': 20 })
  const throttle = (throttleTimeMs: number) =>
    broker.faults.alter('Fetch', (reply) => Object.assign(reply, { throttleTimeMs })).reached()
  await throttle(300)
  produce(['later'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['later'])

  await throttle(600_000)
  const fetches = broker.faults.watch('Fetch')
  await sleep(300)
  expect(fetches.hits).toHaveLength(0)
})

test('a follower that is out of range sends the reader back to the leader, with no reset', async () => {
  const { broker, open, produce } = await setUp({ racks: ['a', 'b'] }, { 'client.rack': 'b' })
  broker.moveLeader('orders', 0, 1)
  produce(numbered(5))
  const refused = broker.faults.fail({ api: 'Fetch', nodeId: 2 }, 'OFFSET_OUT_OF_RANGE')
  const consumer = open()
  await consumer.assign([place])
  consumer.seek(place, 3n)
  expect(values(await pollUntil(consumer, 2))).toEqual(['3', '4'])
  expect(refused.hits).toHaveLength(1)
})

test('a broker of the age of Kafka 2.8 is fetched from by topic name', async () => {
  const { broker, consumer, produce } = await reading({ maxVersions: { Fetch: 12, Metadata: 11, ListOffsets: 6 } })
  const fetches = broker.faults.watch('Fetch')
  produce(['named'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['named'])
  expect((await until(() => fetches.hits[0])).version).toBe(12)
})

test('a broker that is too old is refused by name', async () => {
  const { open } = await setUp({ maxVersions: { Fetch: 11 } })
  const consumer = open()
  await consumer.assign([place])
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_UNSUPPORTED_BROKER' })
})

test.for([31n, 32n, 53n])(
  'offsets that straddle 2^%s are exact in records and commits, across a restart',
  async (power) => {
    const startOffset = 2n ** power - 3n
    const { broker, open, produce } = await setUp({ topics: { orders: { startOffset } } }, { 'max.poll.records': 4 })
    produce(numbered(8), 10_000)
    const offsets = []
    for (const committed of [4n, 8n]) {
      const consumer = open()
      await consumer.subscribe(['orders'])
      offsets.push(...(await pollUntil(consumer, 4)).map(({ offset }) => offset))
      await consumer.close()
      expect(broker.committed('billing')).toMatchObject([{ offset: startOffset + committed }])
    }
    expect(offsets).toEqual(numbered(8).map((i) => startOffset + BigInt(i)))
  },
)

test('a starting broker, which lists no brokers and no topics, does not make known topics go missing', async () => {
  const { broker } = await setUp()
  const cluster = new Cluster(
    resolveClientConfig(parseOptions(z.object(clientOptionsShape), { brokers: broker.brokers })),
  )
  onTestFinished(() => cluster.close())
  await cluster.connect('all')
  broker.faults.alter('Metadata', (reply) => Object.assign(reply, { brokers: [], topics: [] }))
  await expect(cluster.metadataOnce('all')).rejects.toMatchObject({ code: 'HEDDLE_BROKER_UNAVAILABLE' })
  expect(cluster.view.topic('orders')).toBeDefined()
})

test('under latest, an added partition is read from its first record, however long the offsets take to load', async () => {
  const kafka = { 'auto.offset.reset': 'latest', 'default.api.timeout.ms': OUTLASTS_STALL_MS } as const
  const { broker, open } = await setUp({ topics: { orders: 2 } }, kafka)
  const consumer = open()
  await consumer.commitSync([{ ...place, offset: 0n }])
  broker.produce('orders', [{ partition: 1, value: 'early' }])
  // The first read is for the assigned partitions, and the second for the whole topic.
  let reads = 0
  const unstable = broker.faults.fail(
    { api: 'OffsetFetch', when: () => ++reads > 1, times: Infinity },
    'UNSTABLE_OFFSET_COMMIT',
  )
  await consumer.subscribe(['orders'])
  await unstable.reached()
  await sleep(OUTLASTS_STALL_MS + 500)
  unstable.remove()
  expect(values(await pollUntil(consumer, 1))).toEqual(['early'])
})

test("assign gives up on the group's offsets by default.api.timeout.ms, and can be called again", async () => {
  const { broker, open, produce } = await setUp(
    { topics: { orders: 2 } },
    { 'default.api.timeout.ms': OUTLASTS_STALL_MS },
  )
  const both = [place, { ...place, partition: 1 }]
  const consumer = open()
  await consumer.assign([place])
  const loading = broker.faults.fail({ api: 'OffsetFetch', times: Infinity }, 'COORDINATOR_LOAD_IN_PROGRESS')
  await expect(consumer.assign(both)).rejects.toMatchObject({
    code: 'HEDDLE_REQUEST_TIMEOUT',
    message: expect.stringMatching(`"billing" in ${OUTLASTS_STALL_MS} ms: COORDINATOR_LOAD_IN_PROGRESS`),
  })
  expect(consumer.assignment()).toEqual([place])
  loading.remove()
  await consumer.assign(both)
  expect(consumer.assignment()).toEqual(both)
  produce(numbered(4))
  expect(values(await pollUntil(consumer, 4)).sort()).toEqual(numbered(4))
})

test('under latest, a topic whose metadata fails at `assign` is not taken for a new one', async () => {
  const { broker, open, produce } = await setUp({}, { 'auto.offset.reset': 'latest' })
  produce(numbered(10))
  const failing = broker.faults.fail({ api: 'Metadata', times: Infinity }, 'LEADER_NOT_AVAILABLE')
  const consumer = open()
  await consumer.assign([place])
  failing.remove()
  expect(await consumer.position(place)).toBe(10n)
})

test('the listener can commit for a partition that comes back while its lost records are in hand', async () => {
  const { broker, open, produce } = await setUp({}, { 'enable.auto.commit': false, 'heartbeat.interval.ms': 100 })
  produce(numbered(10))
  const consumer = open()
  const outcomes: unknown[] = []
  await consumer.subscribe(['orders'], {
    onPartitionsAssigned: (_, { commitAsync }) =>
      commitAsync([{ ...place, offset: 0n }], (error) => outcomes.push(error ?? 'stored')),
  })
  await pollUntil(consumer, 1)
  await until(() => outcomes.length === 1)
  broker.evictMember('billing', consumer.groupMetadata().memberId)
  await until(() => outcomes.length === 2)
  expect(outcomes).toEqual(['stored', 'stored'])
})

/** One reply calls the topic missing, as a lagging broker's would. Resolves once it is assigned again. */
async function seemDeleted(broker: Awaited<ReturnType<typeof startBroker>>, consumer: TestConsumer): Promise<void> {
  broker.faults.fail('Metadata', 'UNKNOWN_TOPIC_OR_PARTITION')
  await consumer.partitionsFor('orders')
  await until(() => consumer.logs.some(({ message }) => message.startsWith('Deleted while being read')))
  await until(() => consumer.assignment().length === 1)
}

test.for(['earliest', 'latest'] as const)(
  'after assign under %s, a topic that only seemed deleted goes on after the last record returned',
  async (reset) => {
    const kafka = { 'auto.offset.reset': reset, 'enable.auto.commit': false, 'max.poll.records': 4 }
    const { broker, open, produce } = await setUp({}, kafka)
    const consumer = open()
    await consumer.assign([place])
    await consumer.position(place)
    produce(numbered(10), 10_000)
    await pollUntil(consumer, 4)
    await seemDeleted(broker, consumer)
    expect(await consumer.position(place)).toBe(4n)
    expect(values(await pollUntil(consumer, 6))).toEqual(numbered(6, '', 4))
  },
)

test('after assign, a topic that only seemed deleted stays paused, and its records in hand stay uncommitted', async () => {
  const { broker, open, produce } = await setUp({}, { 'max.poll.records': 4 })
  produce(numbered(10), 10_000)
  const consumer = open()
  await consumer.assign([place])
  await pollUntil(consumer, 8)
  consumer.pause()
  await seemDeleted(broker, consumer)
  expect(consumer.paused()).toEqual([place])
  await consumer[Symbol.asyncDispose]()
  expect(broker.committed('billing')).toMatchObject([{ offset: 4n }])
})

test('after assign, records that were in hand while their topic seemed deleted can be committed', async () => {
  const { broker, open, produce } = await setUp({}, { 'max.poll.records': 4 })
  produce(numbered(10), 10_000)
  const consumer = open()
  await consumer.assign([place])
  await pollUntil(consumer, 4)
  await seemDeleted(broker, consumer)
  await consumer.commitSync()
  expect(broker.committed('billing')).toMatchObject([{ offset: 4n }])
})

test('assign does not wait behind a topic that seemed deleted and whose offsets cannot be loaded', async () => {
  const { broker, open } = await setUp({ topics: { orders: 2 } }, { 'default.api.timeout.ms': OUTLASTS_STALL_MS })
  const consumer = open()
  await consumer.assign([place])
  let reads = 0
  broker.faults.fail({ api: 'OffsetFetch', when: () => ++reads > 0, times: Infinity }, 'COORDINATOR_LOAD_IN_PROGRESS')
  broker.faults.fail('Metadata', 'UNKNOWN_TOPIC_OR_PARTITION')
  await consumer.partitionsFor('orders')
  await until(() => reads > 0)
  const assigned = consumer.assign([place, { ...place, partition: 1 }])
  await expect(assigned).rejects.toMatchObject({ code: 'HEDDLE_REQUEST_TIMEOUT' })
})
