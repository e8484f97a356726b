import { setTimeout as sleep } from 'node:timers/promises'
import { startBroker } from '@heddle/testing'
import type { ConsumerOptions } from 'heddle'
import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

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
  const throttled = broker.faults.alter('Fetch', (reply) => Object.assign(reply, { throttleTimeMs: 1000 }))
  await throttled.reached()
  const fetches = broker.faults.watch('Fetch')
  await sleep(300)
  expect(fetches.hits).toHaveLength(0)
  produce(['later'])
  expect(values(await pollUntil(consumer, 1))).toEqual(['later'])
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
