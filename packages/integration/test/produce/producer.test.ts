import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { batches, numbers, startProducer, toEveryPartition, valuesOf } from './harness.ts'

test.concurrent('calls that overlap are written once each, in the order of the calls', async (t) => {
  const topic = await rig.createTopic(3)
  const producer = startProducer(t)
  await Promise.all(numbers(200).map((value) => producer.send(toEveryPartition(topic, 3, [value]))))
  expect(await valuesOf(topic)).toEqual([...numbers(200), ...numbers(200), ...numbers(200)])
})

test.concurrent('five requests are in flight at once, and no more', async (t) => {
  const topic = await rig.createTopic()
  const proxy = await startProxy({ test: t })
  const producer = startProducer(t, { brokers: proxy.brokers })
  await producer.send(batches(topic, ['first']))
  const requests = proxy.record('Produce')
  const held = proxy.hold('Produce')
  const sends = numbers(9).map((value) => producer.send(batches(topic, [value])))
  await until(async () => (await rig.endOffsets(topic))[0] === 6n)
  expect(requests).toHaveLength(5)
  held.release()
  await Promise.all(sends)
})

test.concurrent.for(['request', 'reply'] as const)(
  'connections cut at the %s cause no loss, duplicate or reordering',
  async (on, t) => {
    const topic = await rig.createTopic(2)
    const proxy = await startProxy({ test: t })
    let seen = 0
    const cuts = proxy.cut('Produce', { on, when: () => seen++ % 7 === 0 })
    const producer = startProducer(t, { brokers: proxy.brokers })
    await Promise.all(numbers(60).map((_, i) => producer.send(toEveryPartition(topic, 2, numbers(3, i * 3)))))
    expect(cuts.hits).toBeGreaterThan(5)
    expect(await valuesOf(topic)).toEqual([...numbers(180), ...numbers(180)])
  },
)

test.concurrent('a reply that never comes is retried after request.timeout.ms, with no duplicate', async (t) => {
  const topic = await rig.createTopic()
  const proxy = await startProxy({ test: t })
  const dropped = proxy.drop('Produce', { times: 1 })
  const producer = startProducer(t, { brokers: proxy.brokers, 'request.timeout.ms': 1000 })
  await Promise.all(numbers(10).map((value) => producer.send(batches(topic, [value]))))
  expect(dropped.hits).toBe(1)
  expect(await valuesOf(topic)).toEqual(numbers(10))
})

test.concurrent('a record too large for its topic fails alone, and those behind it keep their order', async (t) => {
  const topic = await rig.createTopic(1, { 'max.message.bytes': 2000 })
  const producer = startProducer(t)
  await producer.send(batches(topic, ['0']))
  const refused = producer.send(batches(topic, [{ value: randomBytes(3000) }]))
  const behind = numbers(8, 1).map((value) => producer.send(batches(topic, [value])))
  await expect(refused).rejects.toMatchObject({
    code: 'HEDDLE_OUTPUT_TOO_LARGE',
    message: expect.stringContaining('max.message.bytes'),
  })
  await Promise.all(behind)
  expect(await valuesOf(topic)).toEqual(numbers(9))
})

test.concurrent('batches too large for their topic are split until they fit', async (t) => {
  const topic = await rig.createTopic(1, { 'max.message.bytes': 2000 })
  const producer = startProducer(t)
  const values = numbers(120).map(() => randomBytes(150).toString('hex'))
  await Promise.all(
    [0, 40, 80].map((from) => producer.send(batches(topic, values.slice(from, from + 40), { codec: 'lz4' }))),
  )
  expect(await valuesOf(topic)).toEqual(values)
})

test.concurrent('a missing topic or partition is a coded error, and the producer goes on', async (t) => {
  const topic = rig.name('later')
  const producer = startProducer(t)
  await expect(producer.partitionCount(topic)).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_TOPIC' })
  await expect(producer.send(batches(topic, ['early']))).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_TOPIC' })
  await rig.createTopic(1, {}, topic)
  await expect(producer.send(batches(topic, [{ partition: 4 }], { partitions: 5 }))).rejects.toMatchObject({
    code: 'HEDDLE_INVALID_OUTPUT',
  })
  await producer.send(batches(topic, ['in time']))
  expect(await valuesOf(topic)).toEqual(['in time'])
})

test.concurrent('a topic that is deleted fails writes, and takes them again once it is made anew', async (t) => {
  const topic = await rig.createTopic()
  const producer = startProducer(t)
  await producer.send(batches(topic, ['old']))
  await rig.deleteTopic(topic)
  await expect(producer.send(batches(topic, ['lost']))).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_TOPIC' })
  await rig.createTopic(1, {}, topic)
  await Promise.all(numbers(9).map((value) => producer.send(batches(topic, [value]))))
  expect(await valuesOf(topic)).toEqual(numbers(9))
})

test.concurrent('the partition count follows added partitions', async (t) => {
  const topic = await rig.createTopic(2)
  const producer = startProducer(t, { 'metadata.max.age.ms': 200 })
  expect(await producer.partitionCount(topic)).toBe(2)
  await rig.addPartitions(topic, 5)
  await until(async () => (await producer.partitionCount(topic)) === 5)
  await producer.send(toEveryPartition(topic, 5, ['x']))
  expect(await rig.endOffsets(topic)).toEqual([1n, 1n, 1n, 1n, 1n])
})

test.concurrent('an outage is waited out with a stated reason', async (t) => {
  const topic = await rig.createTopic()
  const proxy = await startProxy({ test: t })
  const producer = startProducer(t, { brokers: proxy.brokers })
  await producer.send(batches(topic, ['0']))
  proxy.refusing = true
  proxy.cutConnections()
  const sends = numbers(9, 1).map((value) => producer.send(batches(topic, [value])))
  expect(await until(() => producer.waitingFor)).toContain(`write to ${topic}-0`)
  proxy.refusing = false
  await Promise.all(sends)
  expect(producer.waitingFor).toBeUndefined()
  expect(await valuesOf(topic)).toEqual(numbers(10))
})

test.concurrent.for(['request', 'reply'] as const)(
  'after delivery.timeout.ms passes with the %s cut, later writes are not mistaken for the failed one',
  async (on, t) => {
    const topic = await rig.createTopic()
    const proxy = await startProxy({ test: t })
    const producer = startProducer(t, { brokers: proxy.brokers, 'delivery.timeout.ms': OUTLASTS_STALL_MS })
    await producer.send(batches(topic, ['before']))
    const cuts = proxy.cut('Produce', { on })
    await expect(producer.send(batches(topic, ['unknown']))).rejects.toMatchObject({ code: 'HEDDLE_DELIVERY_TIMEOUT' })
    const after = producer.send(batches(topic, ['after']))
    const hits = cuts.hits
    await until(() => cuts.hits > hits + 1)
    cuts.release()
    await after
    expect(await valuesOf(topic)).toEqual(on === 'reply' ? ['before', 'unknown', 'after'] : ['before', 'after'])
  },
)

test.concurrent('close rejects writes that wait, and later ones', async (t) => {
  const topic = await rig.createTopic()
  const proxy = await startProxy({ test: t })
  const producer = startProducer(t, { brokers: proxy.brokers })
  const held = proxy.hold('Produce')
  const waiting = Promise.allSettled(numbers(3).map((value) => producer.send(batches(topic, [value]))))
  await held.reached
  await producer.close()
  expect(await waiting).toMatchObject(Array(3).fill({ reason: { code: 'HEDDLE_INVALID_STATE' } }))
  await expect(producer.send(batches(topic, ['late']))).rejects.toMatchObject({ code: 'HEDDLE_INVALID_STATE' })
})
