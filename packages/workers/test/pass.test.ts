import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { EMPTY_MAP } from '../src/progress/offset-map.ts'
import { InflatedBudget } from '../src/schedule/inflated-budget.ts'
import { Pass } from '../src/schedule/pass.ts'
import { Suspects } from '../src/schedule/suspects.ts'

test('a pass gives all its memory back, at whichever step of sending a chunk it is dropped', async () => {
  for (let steps = 0; steps < 10; steps++) {
    let held = 0
    const chunks = [{ baseOffset: 0n, nextOffset: 4n, bytes: new Uint8Array(1) }]
    const hold = (bytes: number) => {
      held += bytes
    }
    const owned = { take: () => chunks.shift(), release() {}, hold }
    const pass = new Pass(
      { owned, suspects: new Suspects(), skip: EMPTY_MAP, ceilings: [] },
      {
        commits: { changed() {} },
        leftovers: { async outwait() {} },
        inflated: new InflatedBudget(1000, 1),
        dispatcher: () => ({ async dispatch() {} }),
      },
    )
    pass.pull()
    for (let step = 0; step < steps; step++) await undefined
    pass.drop()
    await nextTurn()
    expect(held, `after ${steps} steps`).toBe(0)
  }
})
