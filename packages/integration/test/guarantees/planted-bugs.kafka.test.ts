import { checkHistory, readHistory } from '@heddle/testing'
import { describe, expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { startTrial, untilHandled } from './trials.ts'

const broken = ({ violated }) => Object.keys(violated).filter((check) => violated[check] > 0)

describe.concurrent('in the history of a real run, the checker catches', { timeout: 120_000 }, () => {
  test('a commit ahead of its work', async (t) => {
    const trial = await startTrial(t, { partitions: 1, ordering: 'none', member: { plant: 'returns-early' } })
    await trial.produce([{}, { gate: 'never opened' }, {}])
    const member = trial.join()
    await until(() => trial.committed[0] === 3n, { timeoutMs: 60_000 })
    await member.kill()
    expect((await trial.judge({}, [])).violations).toEqual([
      { check: 'lost', message: `Offset 1 of ${trial.topic}-0 is committed, and was never handled.` },
    ])
  })

  test('a revoke with no drain', async (t) => {
    const trial = await startTrial(t, { partitions: 2, member: { drainTimeoutMs: 0, plant: 'ignores-abort' } })
    const untilStarted = (calls) =>
      until(
        async () => (await readHistory(trial.directory)).filter(({ type }) => type === 'started').length === calls,
        { timeoutMs: 60_000 },
      )
    await trial.produce([{ gate: 'gate' }, { gate: 'gate' }])
    trial.join()
    await untilStarted(2)
    trial.join()
    await untilStarted(3)
    await trial.open('gate')
    await trial.drain()
    await until(async () => (await readHistory(trial.directory)).filter(({ type }) => type === 'ended').length === 3)
    expect(await trial.judge({}, [])).toMatchObject({ ok: true, counts: { repeats: 1 } })
    // The processor owned up to the repeat. One with the bug would not have.
    const silent = (await readHistory(trial.directory)).filter(({ type }) => type !== 'lost')
    expect(broken(checkHistory(silent))).toEqual(['repeats'])
  })

  test('two records of a key at once', async (t) => {
    const trial = await startTrial(t, { partitions: 1, ordering: 'none' })
    await trial.produce([{ key: 'same', gate: 'gate' }, { key: 'same' }])
    await untilHandled(trial.join())
    await trial.open('gate')
    await trial.drain()
    const verdict = await trial.judge({ ordering: 'key' }, [])
    expect(broken(verdict)).toEqual(['order'])
  })
})
