import { describe, expect, test } from 'vitest'
import { expectSound, startTrial, untilHandled } from './trials.ts'

/** Each newcomer takes partitions from the member before it, which then goes. */
async function relay(trial, times, dismiss) {
  let older = trial.join()
  trial.startLoad(200)
  await untilHandled(older)
  for (let i = 0; i < times; i++) {
    const newer = trial.join()
    await untilHandled(newer)
    await dismiss(older)
    older = newer
  }
}

describe.concurrent('under load', { timeout: 600_000 }, () => {
  test.for(['partition', 'key'])(
    'members join and leave on SIGTERM 20 times, and nothing is lost, repeated or out of order (%s order)',
    async (ordering, t) => {
      const trial = await startTrial(t, { ordering })
      await relay(trial, 20, (member) => member.stop())
      const { counts, handled, produced } = await expectSound(trial)
      expect(counts).toMatchObject({ lost: 0, unseen: 0, repeats: 0, order: 0 })
      expect(handled).toBe(produced)
    },
  )

  test('members join and die of kill -9 20 times, and nothing is lost', async (t) => {
    const trial = await startTrial(t, { member: { kafka: { 'session.timeout.ms': 1500 } } })
    await relay(trial, 20, (member) => member.kill())
    const { counts, handled, produced } = await expectSound(trial)
    expect(handled).toBe(produced)
    expect(counts.repeats, 'the kills caught uncommitted work').toBeGreaterThan(0)
  })

  test('at most once, members that leave on SIGTERM lose nothing', async (t) => {
    const trial = await startTrial(t, { delivery: 'at-most-once', ordering: 'key' })
    await relay(trial, 4, (member) => member.stop())
    const { handled, produced } = await expectSound(trial)
    expect(handled).toBe(produced)
  })
})
