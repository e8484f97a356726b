import { Admin, Consumer, Producer, stringDeserializers, stringSerializers } from '@platformatic/kafka'
import { startBroker } from 'heddle/testing'
import { CompressionTypes, Kafka, logLevel } from 'kafkajs'
import { afterAll, expect, test } from 'vitest'
import { until } from '../../src/until.ts'

const broker = await startBroker({ nodes: 3 })
afterAll(() => broker.close())

const values = Array.from({ length: 60 }, (_, i) => `value ${String(i).padStart(2, '0')}`)
const stored = async (topic) => (await broker.read(topic)).map(({ value }) => String(value)).sort()

test.concurrent("Platformatic's admin, producer and consumer work with it", async ({ onTestFinished }) => {
  const options = { clientId: 'platformatic', bootstrapBrokers: broker.brokers }
  const admin = new Admin(options)
  const producer = new Producer({ ...options, serializers: stringSerializers, idempotent: true })
  const consumer = new Consumer({
    ...options,
    groupId: 'platformatic',
    deserializers: stringDeserializers,
    maxWaitTime: 50,
  })
  onTestFinished(() => Promise.all([admin.close(), producer.close(), consumer.close(true)]))

  await admin.createTopics({ topics: ['p'], partitions: 4, replicas: 1 })
  await producer.send({ messages: values.map((value) => ({ topic: 'p', key: value, value })), compression: 'snappy' })
  const seen = []
  const stream = await consumer.consume({ topics: ['p'], mode: 'earliest' })
  stream.on('data', ({ value }) => seen.push(value))
  await broker.caughtUp('platformatic', 'p')
  await until(() => seen.length >= values.length)
  expect(seen.sort()).toEqual(values)
  expect((await admin.describeGroups({ groups: ['platformatic'] })).get('platformatic').members.size).toBe(1)
  expect([...(await admin.listGroups()).keys()]).toContain('platformatic')
})

test.concurrent('KafkaJS produces, and two of its consumers share a topic', async ({ onTestFinished }) => {
  const kafka = new Kafka({ brokers: broker.brokers, logLevel: logLevel.NOTHING })
  const [admin, producer] = [kafka.admin(), kafka.producer({ idempotent: true })]
  const consumers = [0, 1].map(() => kafka.consumer({ groupId: 'kafkajs', heartbeatInterval: 50, maxWaitTimeInMs: 50 }))
  onTestFinished(() => Promise.all([admin, producer, ...consumers].map((client) => client.disconnect())))

  await Promise.all([admin.connect(), producer.connect()])
  await admin.createTopics({ topics: [{ topic: 'k', numPartitions: 4 }] })
  const seen = [[], []]
  for (const [i, consumer] of consumers.entries()) {
    await consumer.subscribe({ topics: ['k'], fromBeginning: true })
    await consumer.run({ eachMessage: async ({ message }) => void seen[i].push(String(message.value)) })
  }
  await producer.send({
    topic: 'k',
    messages: values.map((value) => ({ key: value, value })),
    compression: CompressionTypes.GZIP,
  })
  await broker.caughtUp('kafkajs', 'k')
  expect(seen.flat().sort()).toEqual(values)
  expect(seen.map((each) => each.length > 0)).toEqual([true, true])
  expect(await stored('k')).toEqual(values)
})

test.concurrent('a client that asks for a transaction or for SASL is refused, with a warning that says why', async ({
  onTestFinished,
}) => {
  const warnings = []
  const listener = ({ code, message }) => code === 'HEDDLE_NOT_EMBEDDED' && warnings.push(message)
  process.on('warning', listener)
  onTestFinished(() => void process.off('warning', listener))
  const options = { clientId: 'refused', bootstrapBrokers: broker.brokers, retries: 0 }
  const producer = new Producer({ ...options, idempotent: true, transactionalId: 'tx' })
  const admin = new Admin({ ...options, sasl: { mechanism: 'PLAIN', username: 'a', password: 'b' } })
  onTestFinished(() => Promise.all([producer.close(), admin.close()]))

  await expect(producer.beginTransaction()).rejects.toThrow()
  await expect(admin.listTopics()).rejects.toThrow()
  expect(warnings).toEqual([
    expect.stringContaining('not support transactions'),
    expect.stringContaining('not support SASL'),
  ])
})
