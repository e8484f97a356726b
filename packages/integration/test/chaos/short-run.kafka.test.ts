import { expect, test } from 'vitest'
import { buildMember } from '../../src/chaos/build-member.ts'
import { runRound, startChaosKafka } from '../../src/chaos/run-round.ts'
import { planRound } from '../../src/chaos/schedule.ts'
import { hasConsumerProtocol } from '../group/members.ts'

// By hand, this is: ./dev chaos --seed short --rounds 1 --faults 22
test.skipIf(!hasConsumerProtocol)(
  'a short run of faults on three brokers loses, reorders and stalls nothing',
  { timeout: 600_000 },
  async (t) => {
    const build = await buildMember()
    t.onTestFinished(() => build[Symbol.asyncDispose]())
    const kafka = await startChaosKafka()
    t.onTestFinished(() => kafka.stop())
    const outcomes = await runRound(planRound('short', 1, 22), { kafka, build, gapMs: 600, say: () => {} })
    expect(outcomes.flatMap(({ problems }) => problems)).toEqual([])
    expect(outcomes.flatMap(({ faults }) => faults).length).toBeGreaterThanOrEqual(18)
    for (const { verdict } of outcomes) expect(verdict.handled).toBeGreaterThan(500)
  },
)
