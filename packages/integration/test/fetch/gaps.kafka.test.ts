import { CompressionTypes, Kafka, logLevel } from 'kafkajs'
import { expect, onTestFinished, test } from 'vitest'
import { rig, run, until } from '../../src/rig.ts'
import { numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

/** What librdkafka reads from `offset` on, as `offset:value`. */
async function reference(topic: string, offset: bigint, isolation = 'read_committed'): Promise<string[]> {
  const settings = ['-X', `isolation.level=${isolation}`, '-X', 'fetch.wait.max.ms=10']
  const args = ['-C', '-q', '-e', '-b', rig.brokers.join(), '-t', topic, '-p', '0', '-o', `${offset}`, '-f', '%o:%s\n']
  return (await run('kcat', [...args, ...settings])).split('\n').filter(Boolean)
}

async function readToEnd(consumer: ReturnType<typeof openConsumer<string | null>>, topic: string, offset: bigint) {
  const place = { topic, partition: 0 }
  consumer.seek(place, offset)
  const records = await pollUntil(consumer, () => consumer.currentLag(place) === 0n)
  return records.map((record) => `${record.offset}:${record.value}`)
}

async function transactionalProducer() {
  const kafka = new Kafka({
    brokers: rig.brokers,
    logLevel: logLevel.NOTHING,
    retry: { initialRetryTime: 20, retries: 20 },
  })
  const producer = kafka.producer({ transactionalId: rig.name('writer'), idempotent: true, maxInFlightRequests: 1 })
  await producer.connect()
  onTestFinished(() => producer.disconnect())
  return producer
}

test('from every offset, committed and aborted transactions read as they do in librdkafka', async () => {
  const topic = await rig.createTopic(1)
  const producers = [await transactionalProducer(), await transactionalProducer()]
  for (let round = 0; round < 4; round++) {
    const open = await Promise.all(producers.map((producer) => producer.transaction()))
    for (const [i, transaction] of [...open.entries(), ...open.entries()]) {
      const compression = round % 2 ? CompressionTypes.GZIP : CompressionTypes.None
      await transaction.send({
        topic,
        compression,
        messages: numbered(2, `${round}.${i}.`).map((value) => ({ value })),
      })
    }
    for (const [i, transaction] of open.entries()) await ((round >> i) & 1 ? transaction.commit() : transaction.abort())
  }
  await until(async () => (await rig.endOffsets(topic))[0] === 40n)
  expect(await reference(topic, 0n)).toHaveLength(16)

  const consumers = [openConsumer(), openConsumer({ kafka: { 'max.partition.fetch.bytes': 1 } })]
  for (const consumer of consumers) await consumer.assign([{ topic, partition: 0 }])
  for (let offset = 0n; offset < 40n; offset++) {
    const expected = await reference(topic, offset)
    for (const consumer of consumers) expect(await readToEnd(consumer, topic, offset)).toEqual(expected)
  }
  const uncommitted = openConsumer({ kafka: { 'isolation.level': 'read_uncommitted' } })
  await uncommitted.assign([{ topic, partition: 0 }])
  expect(await readToEnd(uncommitted, topic, 0n)).toEqual(await reference(topic, 0n, 'read_uncommitted'))
})

test('an open transaction hides what follows it, and the commit then passes its marker', async () => {
  const topic = await rig.createTopic(1)
  const transaction = await (await transactionalProducer()).transaction()
  await transaction.send({ topic, messages: [{ value: 'inside' }] })
  await rig.produce(topic, ['after'])
  const groupId = rig.name('group')
  const consumer = openConsumer({ groupId })
  await consumer.subscribe([topic])
  await until(() => consumer.assignment().length === 1)
  expect(await consumer.poll(300)).toEqual([])
  await transaction.commit()
  expect(
    values(await pollUntil(consumer, () => consumer.position({ topic, partition: 0 }).then((at) => at === 3n))),
  ).toEqual(['inside', 'after'])
  await consumer.close()
  expect(await rig.committed(groupId, topic)).toEqual([3n])
})

test("an offset in the gap that compaction left at a batch's end leads on to the later records", async () => {
  const topic = await rig.createTopic(1, {
    'cleanup.policy': 'compact',
    'segment.ms': 100,
    'min.cleanable.dirty.ratio': 0,
  })
  const keyed = (keys: string, timestamp: number) => [...keys].map((key) => ({ key, value: key, timestamp }))
  await rig.produce(topic, keyed('abcde', 1000))
  await rig.produce(topic, keyed('cde', 2000))
  await rig.produce(topic, keyed('z', 3000))
  await until(async () => (await reference(topic, 0n)).length === 6, { intervalMs: 300 })

  const consumer = openConsumer({ kafka: { 'max.partition.fetch.bytes': 50 } })
  await consumer.assign([{ topic, partition: 0 }])
  expect(await readToEnd(consumer, topic, 3n)).toEqual(['5:c', '6:d', '7:e', '8:z'])
})
