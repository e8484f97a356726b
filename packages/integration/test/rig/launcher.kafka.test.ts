import { expect, test } from 'vitest'
import { ClusterClient, runJava, startKafka, startProxy, until } from '../../src/rig.ts'

test('the proxy fronts all of three nodes, also one that comes back on a new port', { timeout: 180_000 }, async () => {
  await using kafka = await startKafka({ nodes: 3 })
  const proxy = await startProxy({ brokers: kafka.brokers })
  await using client = new ClusterClient(proxy.brokers)
  const topic = await client.createTopic(3)
  const requests = proxy.record('Produce')
  const producedTo = async () => {
    await client.produce(
      topic,
      [0, 1, 2].map((partition) => ({ partition, value: 'a' })),
    )
    return new Set(requests.splice(0).map(({ brokerPort }) => `127.0.0.1:${brokerPort}`))
  }
  expect(await producedTo()).toEqual(new Set(kafka.brokers))

  const oldAddress = kafka.node(2).address
  await kafka.node(2).restart({ newPort: true })
  expect(kafka.node(2).address).not.toBe(oldAddress)
  await until(async () => (await client.partitions(topic)).every(({ isr }) => isr.length === 3))
  const election = [
    '--bootstrap-server',
    kafka.node(1).address,
    '--election-type',
    'preferred',
    '--all-topic-partitions',
  ]
  await runJava('org.apache.kafka.tools.LeaderElectionCommand', election)
  await until(async () => (await client.partitions(topic)).some(({ leader }) => leader === 2))
  expect(await producedTo()).toEqual(new Set(kafka.brokers))
})
