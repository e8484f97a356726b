import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { outages, scenarios } from './scenario.ts'
import { simulate } from './simulate.ts'

// HEDDLE_SEED and HEDDLE_RUNS, which counts for each test, explore further. HEDDLE_TRACE=1 gives errors their stacks.
const runs = { seed: Number(process.env.HEDDLE_SEED ?? 1), numRuns: Number(process.env.HEDDLE_RUNS ?? 220) }
const timeout = 60_000 + runs.numRuns * 500

describe.each(['at-least-once', 'at-most-once', 'exactly-once'] as const)('%s', (delivery) => {
  describe.each(['partition', 'key', 'none'] as const)('ordered by %s', (ordering) => {
    const holds = (harsh: boolean) => () =>
      fc.assert(
        fc.property(scenarios(delivery, ordering, harsh), async (scenario) => void (await simulate(scenario))),
        { ...runs, seed: runs.seed + delivery.length * 1000 + ordering.length * 100 },
      )

    test('hand-overs, stops, pauses and failing records lose and repeat nothing', holds(false), timeout)
    test('crashes, evictions, dead threads, timeouts, seeks and failed commits break no promise', holds(true), timeout)
  })
})

test.each(['partition', 'key'] as const)(
  'in %s order, hand-overs during an outage of the output leave each lane at its newest record',
  (ordering) =>
    fc.assert(
      fc.property(outages(ordering), async (scenario) => void (await simulate(scenario))),
      runs,
    ),
  timeout,
)

test('a scenario plays the same way each time', async () => {
  for (const scenario of await fc.sample(scenarios('at-least-once', 'key', true), { seed: 1, numRuns: 10 })) {
    const [first, second] = [await simulate(scenario), await simulate(scenario)]
    expect(second.history.notes).toEqual(first.history.notes)
  }
})
