import { afterAll, expect } from 'vitest'
import { buildMember } from '../../src/chaos/build-member.ts'
import { Trial } from '../../src/chaos/trial.ts'
import { rig, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'

const build = await buildMember()
afterAll(() => build[Symbol.asyncDispose]())

/** Long enough for a busy machine, short enough to wait out after each kill. */
export const shortSession = { 'session.timeout.ms': OUTLASTS_STALL_MS }

export const NEVER_MS = 3_600_000

export async function startTrial(test, options) {
  const defaults = { client: rig, build, partitions: 6, ordering: 'partition', delivery: 'at-least-once' }
  const trial = await Trial.start({ ...defaults, ...options })
  test.onTestFinished(() => {
    trial.keep = test.task.result.state === 'fail'
    if (trial.keep) console.error(`The history and the members' logs are in ${trial.directory}`)
    return trial[Symbol.asyncDispose]()
  })
  return trial
}

export function untilHandled(member, count = 1) {
  return until(async () => (await member.report()).totals.handled >= count, {
    timeoutMs: 60_000,
    intervalMs: 100,
    what: `${member.name} to handle ${count} records`,
  })
}

/** Drains the trial, and expects a history that breaks none of its guarantees. */
export async function expectSound(trial) {
  await trial.drain()
  const verdict = await trial.judge()
  expect(verdict.violations).toEqual([])
  expect(verdict.wronglyBlamed).toBe(0)
  expect(verdict.handled).toBeGreaterThan(0)
  return verdict
}
