import { expect, test } from 'vitest'
import { EMPTY_MAP } from '../src/progress/offset-map.ts'
import { Progress } from '../src/progress/progress.ts'
import { State } from '../src/protocol/chunk-states.ts'
import { Suspects } from '../src/schedule/suspects.ts'

test('suspects stay so if the thread dies again before their turn, or two culprits could hide each other for ever', () => {
  const suspects = new Suspects()
  const passUntilDeath = (reached: number[]) => {
    const progress = new Progress(EMPTY_MAP, { latestEpoch: -1, endOfEpoch: () => undefined })
    const chunk = progress.add(0n, 3n)
    const states = progress.activate(chunk)
    suspects.mark(chunk, states)
    const atStart = [...states.slots]
    states.slots.set(reached)
    suspects.investigate({ id: 0, progress }, [{ culprits: [], culpritKnown: false }], 0n)
    return atStart
  }
  passUntilDeath([State.running, State.running])
  expect(passUntilDeath([State.handled])).toEqual([State.suspect, State.suspect, State.waiting])
  expect(passUntilDeath([])).toEqual([State.waiting, State.suspect, State.waiting])
})
