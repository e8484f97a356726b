import { inflateSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { expectSound, NEVER_MS, shortSession, startTrial, untilHandled } from './trials.ts'

const steps = (length, step = () => ({})) => Array.from({ length }, (_, offset) => step(offset))
const inKeyOrder = (member = {}) => ({ partitions: 1, ordering: 'key', member: { kafka: shortSession, ...member } })

/** The lengths of the unfinished and finished stretches in the group's commit metadata. */
async function storedStretches(trial) {
  const [{ metadata }] = await rig.committedWithMetadata(trial.groupId, trial.topic)
  if (!metadata) return []
  return String(inflateSync(Buffer.from(metadata.split(':')[3], 'base64')))
    .split(',')
    .slice(1)
    .map(Number)
}

describe.concurrent('after kill -9', { timeout: 180_000 }, () => {
  test('with one key stuck behind 50,000 finished records, only work since the last commit repeats', async (t) => {
    const trial = await startTrial(t, inKeyOrder())
    await trial.produce([{ key: 'stuck', gate: 'gate' }, ...steps(50_000)])
    const first = trial.join({ commitEveryMs: 200 })
    await untilHandled(first, 50_000)
    await until(async () => (await storedStretches(trial))[1] === 50_000)
    await first.kill()

    // This one never commits, so all that it handles is work since the last commit.
    const second = trial.join({ commitEveryMs: NEVER_MS })
    await trial.produce(steps(100))
    await untilHandled(second, 100)
    await second.kill()
    expect(await rig.committed(trial.groupId, trial.topic)).toEqual([0n])

    await trial.open('gate')
    trial.join()
    const { counts, handled } = await expectSound(trial)
    expect(handled).toBe(50_101)
    expect(counts.repeats).toBe(100)
  })

  test('of instances that restart often, the commit never passes a held record, and all are handled', async (t) => {
    const trial = await startTrial(t, inKeyOrder({ commitEveryMs: 100 }))
    await trial.produce(steps(100, (offset) => (offset === 10 ? { key: 'held', gate: 'gate' } : {})))
    let owner = trial.join()
    await untilHandled(owner, 99)
    await until(() => trial.committed[0] === 10n)
    for (let restarts = 0; restarts < 2; restarts++) {
      const next = await trial.join().untilJoined()
      await owner.kill()
      await until(async () => (await next.report()).partitions[0]?.finished === '10', { intervalMs: 100 })
      expect(await rig.committed(trial.groupId, trial.topic)).toEqual([10n])
      owner = next
    }
    await trial.open('gate')
    expect((await expectSound(trial)).handled).toBe(100)
  })

  test('just after a dead-letter write, only the bad record is dead-lettered and all others are handled', async (t) => {
    const trial = await startTrial(t, inKeyOrder({ retry: { maxAttempts: 1 }, commitEveryMs: 10 }))
    const special = { 1: { gate: 'gate' }, 6: { misdeed: 'throw', always: true } }
    await trial.produce(steps(40, (offset) => ({ key: `k${offset % 4}`, ...special[offset] })))
    const first = trial.join()
    await until(async () => (await rig.endOffsets(trial.deadLetterTopic))[0] > 0n, { intervalMs: 1, timeoutMs: 60_000 })
    await first.kill()
    await trial.open('gate')
    trial.join()
    const { deadLetters, handled } = await expectSound(trial)
    expect(new Set(deadLetters.map(({ offset }) => offset))).toEqual(new Set([6n]))
    expect(handled).toBe(39)
  })
})

test.concurrent('a worker out of heap is replaced and its record blamed, and a process that dies of it loses nothing', {
  timeout: 180_000,
}, async (t) => {
  const member = { kafka: shortSession, resourceLimits: { maxOldGenerationSizeMb: 64 }, retry: { maxAttempts: 2 } }
  const trial = await startTrial(t, { partitions: 1, member })
  const special = { 10: { misdeed: 'allocate-slowly', always: true }, 20: { misdeed: 'allocate-at-once' } }
  const ids = await trial.produce(steps(30, (offset) => special[offset] ?? {}))
  const restartOnExit = () => {
    if (trial.living.length === 0) trial.join()
    return trial.committed[0] === 30n
  }
  await until(restartOnExit, { timeoutMs: 120_000 })
  const { deadLetters, handled } = await expectSound(trial)
  expect(trial.hasStruck(ids[20])).toBe(true)
  expect(new Set(deadLetters.map(({ offset }) => offset))).toEqual(new Set([10n]))
  expect(handled).toBe(29)
})
