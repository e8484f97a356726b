import { test, vi } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { openConsumer } from '../consumer/consumers.ts'

test('a member whose join is held up by an unanswered commit says what it waits for', async () => {
  const topic = await rig.createTopic(1)
  const proxy = await startProxy()
  const consumer = openConsumer({ brokers: proxy.brokers })
  const onPartitionsLost = vi.fn()
  await consumer.subscribe([topic], { onPartitionsLost })
  await until(() => consumer.assignment().length === 1)
  const commit = proxy.hold('OffsetCommit')
  consumer.commitAsync([{ topic, partition: 0, offset: 0n }])
  await commit.reached
  rig.embedded!.faults.fail('Heartbeat', 'UNKNOWN_MEMBER_ID')
  await until(() => onPartitionsLost.mock.calls.length > 0)
  await until(() => consumer.groupMetadata().waitingFor?.includes('a commit to end'))
  commit.release()
})
