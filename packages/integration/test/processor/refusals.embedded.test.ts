import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { scene } from './scene.ts'

test('a partition whose fetches are refused waits for an ACL, and goes on without a seek', async (t) => {
  const s = await scene(t)
  const processor = await s.start({ threads: 0, kafka: { 'retry.backoff.ms': 20, 'fetch.max.wait.ms': 20 } })
  const refusal = rig.embedded.faults.fail({ api: 'Fetch', times: Infinity }, 'TOPIC_AUTHORIZATION_FAILED')
  const partition = () => processor.status().partitions[0]
  await until(() => partition()?.activity === 'blocked')
  expect(partition()).toMatchObject({
    waitingFor: 'an ACL that allows reading it',
    blocking: { error: { code: 'HEDDLE_AUTHORIZATION' } },
  })
  refusal.remove()
  await s.produce([{}])
  await s.waitForCommit([1n])
  expect(partition()).toMatchObject({ activity: 'idle', waitingFor: undefined })
})

test('a member whose offset an open transaction holds says so, and goes on when that ends', async (t) => {
  const s = await scene(t)
  const held = rig.embedded.faults.fail({ api: 'OffsetFetch', times: Infinity }, 'UNSTABLE_OFFSET_COMMIT')
  const processor = s.create({ threads: 0, kafka: { 'retry.backoff.ms': 5, 'retry.backoff.max.ms': 5 } })
  const started = processor.start()
  const said = `the end of a transaction that holds the offset of ${s.topic}-0`
  await until(() => processor.status().waitingFor === said, { timeoutMs: 5000 }).finally(() => held.remove())
  await started
  await s.produce([{}])
  await s.waitForCommit([1n])
  expect(processor.status().waitingFor).toBeUndefined()
})
