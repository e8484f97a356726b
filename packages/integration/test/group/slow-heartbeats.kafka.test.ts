import { expect, test } from 'vitest'
import { rig, startProxy } from '../../src/rig.ts'
import { openConsumer, pollUntil } from '../consumer/consumers.ts'

test('under KIP-848, heartbeats that take longer than their interval leave commits a turn', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, ['a'])
  const groupId = rig.name('group')
  const proxy = await startProxy()
  // The test broker's interval is 300 ms.
  proxy.delay('ConsumerGroupHeartbeat', 400)
  const consumer = openConsumer({ brokers: proxy.brokers, groupId, kafka: { 'group.protocol': 'consumer' } })
  await consumer.subscribe([topic])
  await pollUntil(consumer, 1)
  let isCommitted = false
  consumer.commitAsync(undefined, () => {
    isCommitted = true
  })
  await pollUntil(consumer, () => isCommitted, 20_000)
  expect(await rig.committed(groupId, topic)).toEqual([1n])
})
