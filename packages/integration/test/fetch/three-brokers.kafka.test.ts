import { afterAll, expect, test } from 'vitest'
import { ClusterClient, startKafka, startProxy, until } from '../../src/rig.ts'
import { inPartition, numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

const kafka = await startKafka({
  nodes: 3,
  properties: (nodeId) => ({
    'broker.rack': `rack-${nodeId}`,
    'replica.selector.class': 'org.apache.kafka.common.replica.RackAwareReplicaSelector',
    'quota.window.num': 2,
  }),
})
afterAll(() => kafka.stop())

async function withClient<T>(work: (client: ClusterClient) => Promise<T>): Promise<T> {
  const client = new ClusterClient(kafka.brokers)
  return work(client).finally(() => client.close())
}

test('with client.rack, records come from the follower in that rack', () =>
  withClient(async (client) => {
    const topic = await client.createTopic(1)
    await client.produce(topic, numbered(5, 'nearby'))
    const follower = kafka.node(((await client.partitions(topic))[0]!.leader % 3) + 1)
    const proxy = await startProxy({ brokers: kafka.brokers })
    const servedBy = new Set<string>()
    proxy.intercept('Fetch', (frame, { brokerPort }) => {
      if (frame.includes('nearby')) servedBy.add(`127.0.0.1:${brokerPort}`)
    })
    const consumer = openConsumer({ brokers: proxy.brokers, kafka: { 'client.rack': `rack-${follower.id}` } })
    await consumer.assign([{ topic, partition: 0 }])
    expect(values(await pollUntil(consumer, 5))).toEqual(numbered(5, 'nearby'))
    expect([...servedBy]).toEqual([follower.address])
  }))

test('a quota slows fetching down, and every record still arrives once', () =>
  withClient(async (client) => {
    const topic = await client.createTopic(1)
    const texts = numbered(40, 'x'.repeat(10_000))
    await client.produce(topic, texts, { batchSize: 2 })
    const entities = [{ entityType: 'client-id', entityName: 'limited' }] as const
    const ops = [{ key: 'consumer_byte_rate', value: 100_000, remove: false }] as const
    await client.admin.alterClientQuotas({ entries: [{ entities: [...entities], ops: [...ops] }] })
    const consumer = openConsumer({ brokers: kafka.brokers, kafka: { 'client.id': 'limited' } })
    await consumer.assign([{ topic, partition: 0 }])
    // The quota takes a moment to reach the broker.
    await until(async () => {
      consumer.seekToBeginning()
      expect(values(await pollUntil(consumer, 40))).toEqual(texts)
      return consumer.logs.some(({ fields }) => Number(fields.throttleTimeMs) > 0)
    })
  }))

test('a rolling restart, with the coordinator back on a new port, stops neither fetches nor commits', {
  timeout: 240_000,
}, async () => {
  const groupId = 'rolling'
  const topic = await withClient((client) => client.createTopic(3))
  const consumer = openConsumer({ brokers: kafka.brokers, groupId, kafka: { 'enable.auto.commit': false } })
  await consumer.subscribe([topic])
  const readRound = async (round: number) => {
    const texts = [0, 1, 2].map((partition) => numbered(20, `${round}.${partition}.`))
    await withClient((client) =>
      client.produce(
        topic,
        texts.flatMap((some, partition) => inPartition(partition, some)),
      ),
    )
    expect(values(await pollUntil(consumer, 60)).sort()).toEqual(texts.flat().sort())
    await consumer.commitSync()
  }
  await readRound(0)
  for (const node of kafka.nodes) {
    await node.kill('SIGTERM')
    await node.restart({ newPort: true })
    await withClient((client) =>
      until(async () => (await client.partitions(topic)).every(({ isr }) => isr.length === 3)),
    )
    await readRound(node.id)
  }
  expect(await withClient((client) => client.committed(groupId, topic))).toEqual([80n, 80n, 80n])
})
