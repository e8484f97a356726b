import { startBroker } from '@heddle/testing'
import type { ConsumerOptions } from 'heddle'
import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

const place = { topic: 'orders', partition: 0 }

async function setUp() {
  const broker = await startBroker({ nodes: 2, topics: { orders: 1 } })
  onTestFinished(() => broker.close())
  const open = async (kafka: ConsumerOptions['kafka'] = {}) => {
    const consumer = openConsumer({ brokers: broker.brokers, groupId: 'billing', kafka })
    await consumer.assign([place])
    return consumer
  }
  const produce = (texts: string[]) =>
    broker.produce(
      'orders',
      texts.map((value) => ({ value })),
      { maxBatchBytes: 1 },
    )
  return { broker, open, produce }
}

test('records that were fetched but not yet polled, and survive a truncation, are still returned', async () => {
  const { broker, open, produce } = await setUp()
  produce(numbered(10))
  const consumer = await open({ 'max.poll.records': 5 })
  await pollUntil(consumer, 5)
  broker.truncate('orders', 0, 8n)
  produce(['new'])
  await until(() => consumer.logs.some(({ message }) => message.includes('truncated to offset 8')))
  const records = await pollUntil(consumer, (polled) => values(polled).includes('new'))
  expect(values(records)).toEqual(['5', '6', '7', 'new'])
})

test('a former leader whose log ends below an offset of a later epoch causes no reset', async () => {
  const { broker, open, produce } = await setUp()
  broker.moveLeader('orders', 0, 1)
  produce(numbered(6))
  const before = broker.metadata()
  broker.moveLeader('orders', 0, 2)
  produce(numbered(4, '', 6))
  const first = await open()
  await pollUntil(first, 10)
  await first.close()
  produce(['next'])

  const cutOff = { nodeId: 1, times: Infinity }
  broker.faults.staleMetadata(before, cutOff)
  const refused = broker.faults.fail({ api: 'Fetch', ...cutOff }, 'OFFSET_OUT_OF_RANGE')
  broker.faults.alter({ api: 'ListOffsets', ...cutOff }, (reply, { request }) => {
    const offset = request.topics[0]!.partitions[0]!.timestamp === -2n ? 0n : 6n
    Object.assign(reply.topics![0]!.partitions![0]!, { errorCode: 0, offset })
  })
  const second = await open()
  const warnings = () => second.logs.filter(({ level }) => level === 'warn')
  const records = await pollUntil(second, (polled) => polled.length > 0 || warnings().length > 0)
  expect(warnings()).toEqual([])
  expect(values(records)).toEqual(['next'])
  expect(refused.hits).not.toHaveLength(0)
})

test.for([
  ['past the end is reset after request.timeout.ms', 1000n, ['0', '1', '2']],
  ['within the log is read from', 2n, ['2']],
] as const)('an offset with an epoch from another cluster that lies %s', async ([, offset, expected]) => {
  const { broker, open, produce } = await setUp()
  produce(numbered(3))
  broker.faults.alter('OffsetFetch', (reply) =>
    Object.assign(reply.topics![0]!.partitions![0]!, { offset, leaderEpoch: 7 }),
  )
  const consumer = await open({ 'request.timeout.ms': offset > 3n ? 1000 : 60_000 })
  expect(values(await pollUntil(consumer, expected.length))).toEqual(expected)
})

test('when a former leader returns with records of its own, reading goes back to where its successor began', async () => {
  const { broker, open, produce } = await setUp()
  produce(numbered(5))
  broker.moveLeader('orders', 0)
  produce(numbered(5, 'successor-'))
  const consumer = await open()
  await pollUntil(consumer, 10)

  // It never saw epoch 1, so it answers with the end of epoch 0 in its own log.
  broker.faults.alter({ api: 'OffsetForLeaderEpoch' }, (reply) => {
    Object.assign(reply.topics![0]!.partitions![0]!, { leaderEpoch: 0, endOffset: 8n })
  })
  broker.truncate('orders', 0, 5n)
  produce(['5', '6', '7', 'new'])
  const records = await pollUntil(consumer, (polled) => values(polled).includes('new'))
  expect(values(records)).toEqual(['5', '6', '7', 'new'])
})
