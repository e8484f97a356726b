import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { inPartition, numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

const both = (topic: string) => [0, 1].map((partition) => ({ topic, partition }))
const ofPartition = <T extends { partition: number }>(records: T[], wanted: number) =>
  records.filter(({ partition }) => partition === wanted)

test('wherever the fetch limit cuts a batch, each record arrives once and whole', async () => {
  const topic = await rig.createTopic(2)
  const texts = numbered(6, 'record-')
  await rig.produce(topic, [...inPartition(0, texts), ...inPartition(1, texts)], { batchSize: 1 })
  // A batch is 76 bytes: these land before its end, and in the next one's length field, header and body.
  for (const limit of [1, 75, 76, 80, 86, 88, 92, 93, 100, 136, 137, 150]) {
    const consumer = openConsumer({ kafka: { 'max.partition.fetch.bytes': limit, 'fetch.max.bytes': limit + 80 } })
    await consumer.assign(both(topic))
    const records = await pollUntil(consumer, 12)
    expect([0, 1].map((partition) => values(ofPartition(records, partition)))).toEqual([texts, texts])
    await consumer.close()
  }
})

test('a record larger than the whole budget arrives', async () => {
  const topic = await rig.createTopic(2)
  const large = 'x'.repeat(900_000)
  await rig.produce(topic, [...inPartition(0, [large, large]), ...inPartition(1, [large, 'small'])], { batchSize: 1 })
  const consumer = openConsumer({ maxBufferedBytes: 100_000 })
  await consumer.assign(both(topic))
  const lengths = values(await pollUntil(consumer, 4)).map((value) => value!.length)
  expect(lengths.sort()).toEqual([5, 900_000, 900_000, 900_000])
})

test('a partition that is assigned, sought or resumed does not wait behind a long fetch', async () => {
  const topic = await rig.createTopic(2)
  await rig.produce(topic, inPartition(1, ['a']))
  const proxy = await startProxy()
  const fetches = proxy.record('Fetch')
  const consumer = openConsumer({ brokers: proxy.brokers, kafka: { 'fetch.max.wait.ms': 600_000 } })
  const [idle, busy] = both(topic)
  await consumer.assign([idle!])
  await until(() => fetches.length >= 2)

  await consumer.assign([idle!, busy!])
  expect(values(await pollUntil(consumer, 1))).toEqual(['a'])
  consumer.seek(busy!, 0n)
  expect(values(await pollUntil(consumer, 1))).toEqual(['a'])
  consumer.pause([busy!])
  await consumer.poll(300)
  await rig.produce(topic, inPartition(1, ['b']))
  consumer.resume([busy!])
  expect(values(await pollUntil(consumer, 1))).toEqual(['b'])
})

test('a busy partition that keeps filling its share is not held up by an idle neighbour', async () => {
  const topic = await rig.createTopic(2)
  await rig.produce(topic, inPartition(1, numbered(5000)), { batchSize: 100 })
  const consumer = openConsumer({ maxBufferedBytes: 4000, kafka: { 'fetch.max.wait.ms': 600_000 } })
  await consumer.assign(both(topic))
  expect(values(await pollUntil(consumer, 5000))).toEqual(numbered(5000))
})

test('bursts and idle gaps in turn, through tiny buffers, never leave a record waiting', async () => {
  const topic = await rig.createTopic(2)
  const consumer = openConsumer({
    maxBufferedBytes: 500,
    kafka: { 'fetch.max.wait.ms': 600_000, 'max.poll.records': 3 },
  })
  await consumer.assign(both(topic))
  for (let burst = 0; burst < 100; burst++) {
    const texts = numbered(1 + (burst % 7), `${burst}.`)
    await rig.produce(topic, inPartition(burst % 3 === 0 ? 0 : 1, texts), { batchSize: 2 })
    expect(values(await pollUntil(consumer, texts.length))).toEqual(texts)
  }
})

test.for(['cut', 'drop'] as const)('delivery resumes after the network does "%s" to a fetch reply', async (fault) => {
  const topic = await rig.createTopic(1)
  const proxy = await startProxy()
  const consumer = openConsumer({ brokers: proxy.brokers, kafka: { 'request.timeout.ms': 1500 } })
  await consumer.assign([{ topic, partition: 0 }])
  await pollUntil(consumer, () => consumer.currentLag({ topic, partition: 0 }) === 0n)
  const struck = proxy[fault]('Fetch', { times: 1 })
  await rig.produce(topic, numbered(10))
  expect(values(await pollUntil(consumer, 10))).toEqual(numbered(10))
  expect(struck.hits).toBe(1)
})

test('an outage longer than every timeout is logged, and heals by itself', async () => {
  const topic = await rig.createTopic(1)
  const proxy = await startProxy()
  const kafka = { 'default.api.timeout.ms': OUTLASTS_STALL_MS, 'request.timeout.ms': 2000, 'session.timeout.ms': 2000 }
  const consumer = openConsumer({ brokers: proxy.brokers, kafka })
  await consumer.subscribe([topic])
  await pollUntil(consumer, () => consumer.assignment().length === 1)
  proxy.refusing = true
  proxy.cutConnections()
  await rig.produce(topic, ['during'])
  expect(await consumer.poll(OUTLASTS_STALL_MS + 1000)).toEqual([])
  await until(() => consumer.logs.some(({ message }) => message.startsWith('No broker answers')))
  proxy.refusing = false
  expect(values(await pollUntil(consumer, 1))).toEqual(['during'])
})

test('a damaged batch is fetched again; one that stays damaged halts its partition alone, and can be passed', async () => {
  const topic = await rig.createTopic(2)
  await rig.produce(topic, inPartition(0, ['before', 'once', 'always', 'after']), { batchSize: 1 })
  const proxy = await startProxy()
  let onceIsDone = false
  proxy.intercept('Fetch', (frame) => {
    for (const text of onceIsDone ? ['always'] : ['once']) {
      const at = frame.indexOf(text)
      if (at >= 0) frame[at]! ^= 1
      onceIsDone ||= at >= 0
    }
  })
  const consumer = openConsumer({ brokers: proxy.brokers })
  await consumer.assign(both(topic))
  expect(values(await pollUntil(consumer, 2))).toEqual(['before', 'once'])
  const error = await consumer.poll(30_000).catch((thrown) => thrown)
  expect(error).toMatchObject({ code: 'HEDDLE_CORRUPT_BATCH', offset: 2n, nextOffset: 3n })
  expect(error.message).toContain(`offset 2 of ${topic}-0`)

  await rig.produce(topic, inPartition(1, ['neighbour']))
  const [neighbour] = await until(() =>
    consumer.poll(20).then(
      (records) => records.length > 0 && records,
      () => false,
    ),
  )
  expect(neighbour!.value).toBe('neighbour')
  consumer.seek(error, error.nextOffset)
  expect(values(await pollUntil(consumer, 1))).toEqual(['after'])
})
