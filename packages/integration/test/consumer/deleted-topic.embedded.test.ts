import { expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'
import { openConsumer, pollUntil } from './consumers.ts'

test('calls about an assigned partition say that its topic was deleted', async () => {
  const partition = { topic: await rig.createTopic(1), partition: 0 }
  const consumer = openConsumer()
  await consumer.assign([partition])
  await consumer.position(partition)
  await rig.deleteTopic(partition.topic)
  await pollUntil(consumer, () => consumer.assignment().length === 0)

  const deleted = { code: 'HEDDLE_UNKNOWN_TOPIC', message: expect.stringContaining('was deleted') }
  await expect(consumer.position(partition)).rejects.toMatchObject(deleted)
  expect(() => consumer.seek(partition, 0n)).toThrow(expect.objectContaining(deleted))
  await consumer.assign([])
  expect(() => consumer.pause([partition])).toThrow('is not assigned')
})
