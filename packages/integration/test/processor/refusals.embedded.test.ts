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

test('commits that keep being refused show in the health, until one is stored', async (t) => {
  const s = await scene(t)
  const processor = await s.start({ threads: 0 })
  const refusal = rig.embedded.faults.fail({ api: 'OffsetCommit', times: Infinity }, 'UNKNOWN_SERVER_ERROR')
  await s.produce([{}])
  await until(() => processor.status().totals.commitFailures > 1)
  const { problems } = processor.health()
  refusal.remove()
  expect(problems).toEqual([expect.stringMatching(/^Waiting for a commit to succeed: .*UNKNOWN_SERVER_ERROR/)])
  await s.waitForCommit([1n])
  await until(() => processor.health().problems.length === 0)
})

test.for([
  ['UNSTABLE_OFFSET_COMMIT', "the group's offsets: an open transaction holds that of <topic>-0"],
  ['COORDINATOR_LOAD_IN_PROGRESS', "the group's offsets: COORDINATOR_LOAD_IN_PROGRESS (14)"],
  ['UNKNOWN_TOPIC_OR_PARTITION', "the group's offsets: <topic>-0 has UNKNOWN_TOPIC_OR_PARTITION (3)"],
] as const)(
  'a member whose offsets are refused with %s says why, and goes on when that ends',
  async ([code, said], t) => {
    const s = await scene(t)
    const { faults } = rig.embedded
    const reads = { api: 'OffsetFetch', times: Infinity } as const
    const refusal =
      code === 'UNKNOWN_TOPIC_OR_PARTITION'
        ? faults.alter(reads, ({ topics }) => Object.assign(topics[0].partitions[0], { errorCode: 3 }))
        : faults.fail(reads, code)
    const processor = s.create({ threads: 0, kafka: { 'retry.backoff.ms': 5, 'retry.backoff.max.ms': 5 } })
    const started = processor.start()
    const saysWhy = () => processor.status().waitingFor === said.replace('<topic>', s.topic)
    await until(saysWhy).finally(() => refusal.remove())
    await started
    await s.produce([{}])
    await s.waitForCommit([1n])
    expect(processor.status().waitingFor).toBeUndefined()
  },
)
