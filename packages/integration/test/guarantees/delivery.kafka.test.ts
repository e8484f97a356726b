import { describe, expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { hasConsumerProtocol } from '../group/members.ts'
import { expectSound, NEVER_MS, shortSession, startTrial, untilHandled } from './trials.ts'

const protocols = {
  classic: shortSession,
  consumer: hasConsumerProtocol ? { 'group.protocol': 'consumer' } : shortSession,
}

async function survive(t, options, protocol) {
  const kafka = { ...protocols[protocol], 'transaction.timeout.ms': OUTLASTS_STALL_MS }
  const trial = await startTrial(t, { ...options, partitions: 4, emits: true, member: { kafka } })
  const zombie = trial.join()
  let other = trial.join()
  trial.startLoad(200)
  for (let kills = 0; kills < 3; kills++) {
    await untilHandled(other, 50)
    await other.kill()
    // The second to be killed never commits, so that at least one kill is sure to undo some work.
    other = trial.join(kills === 0 ? { commitEveryMs: NEVER_MS } : {})
  }
  await untilHandled(other)
  await untilHandled(zombie, (await zombie.report()).totals.handled + 1)
  await zombie.freezeUntil(async () => {
    await until(async () => (await other.report()).partitions.length === 4, { intervalMs: 100 })
    await trial.untilProgress()
  })
  await until(async () => (await other.report()).partitions.length === 2, { intervalMs: 100 })
  await other.stop()
  return expectSound(trial)
}

describe.concurrent('under repeated kill -9, a freeze past the session timeout, and rebalances', {
  timeout: 240_000,
}, () => {
  test.for([
    ['partition', 'classic'],
    ['key', 'consumer'],
  ])(
    'the Java client sees each exactly-once output once and in order (%s order, %s)',
    async ([ordering, protocol], t) => {
      const { outputs, produced, counts } = await survive(t, { delivery: 'exactly-once', ordering }, protocol)
      expect(outputs).toBe(produced)
      expect(counts.repeats, 'some work was aborted and done again').toBeGreaterThan(0)
    },
  )

  test.for([
    ['partition', 'consumer'],
    ['key', 'classic'],
  ])('at-most-once never handles a record twice (%s order, %s)', async ([ordering, protocol], t) => {
    const { counts } = await survive(t, { delivery: 'at-most-once', ordering }, protocol)
    expect(counts.repeats).toBe(0)
  })
})
