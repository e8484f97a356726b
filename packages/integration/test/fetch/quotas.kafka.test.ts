import { test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { numbered, openConsumer, pollUntil } from '../consumer/consumers.ts'
import { scene } from '../processor/scene.ts'

/** A client id that may read 20 KB a second, and so about 200 KB in one of the broker's windows. */
async function limitedClient(): Promise<string> {
  const entityName = rig.name('client')
  const ops = [{ key: 'consumer_byte_rate', value: 20_000, remove: false as const }]
  await rig.admin.alterClientQuotas({ entries: [{ entities: [{ entityType: 'client-id', entityName }], ops }] })
  return entityName
}

test('a reader with a backlog gets its turn under a quota that it shares with a steady one', async () => {
  const kafka = { 'client.id': await limitedClient() }
  const topic = await rig.createTopic(1)
  await rig.produce(topic, numbered(400, 'x'.repeat(5000)), { batchSize: 1 })
  const steady = openConsumer({ kafka: { ...kafka, 'max.partition.fetch.bytes': 10_000 } })
  await steady.assign([{ topic, partition: 0 }])
  await pollUntil(steady, () => steady.logs.some(({ fields }) => fields.throttleTimeMs))
  const greedy = openConsumer({ kafka })
  await greedy.assign([{ topic, partition: 0 }])
  await pollUntil(greedy, async (records) => (await steady.poll(0)) && records.length > 0, 80_000)
}, 120_000)

test('a batch that the quota never lets through is blamed on the quota', async (t) => {
  const kafka = { 'client.id': await limitedClient(), 'request.timeout.ms': 3000 }
  const s = await scene(t)
  await s.produce([{ raw: 'x'.repeat(300_000) }])
  const processor = await s.start({ threads: 0, kafka })
  await until(() => processor.status().partitions[0]?.waitingFor?.includes('quota'))
  await until(() => s.logs.some(({ level, message }) => level === 'warn' && message.includes('consumer_byte_rate')))
})
