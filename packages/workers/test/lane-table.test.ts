import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { LaneTable } from '../src/thread/lanes/lane-table.ts'

// Many of these share their low bits, and so a bucket.
const id = fc
  .tuple(fc.nat(40), fc.nat(5), fc.constantFrom(1, -1))
  .map(([low, high, sign]) => sign * (1 + low + high * 2 ** 50))
const step = fc.tuple(fc.constantFrom('open', 'open', 'delete', 'trim', 'rename'), id)

test('a lane table holds what a Map would, through collisions, growth, trimming and renaming', async () => {
  const property = fc.property(fc.array(step, { size: 'large' }), (steps) => {
    const [table, model] = [new LaneTable(), new Map()]
    for (const [action, id] of steps) {
      if (action === 'trim') table.trim()
      else if (action === 'open') {
        const lane = table.open(id)
        expect(lane).toBe(model.get(id) ?? lane)
        model.set(id, lane)
      } else if (action === 'rename') {
        const [[oldId, lane] = []] = model
        if (lane === undefined || !table.rename(lane, id)) continue
        expect(model.size).toBe(1)
        model.delete(oldId)
        model.set(id, lane)
      } else if (model.has(id)) {
        table.delete(model.get(id))
        model.delete(id)
      }
    }
    const byId = (a, b) => a - b
    expect([...table].map(({ id }) => id).sort(byId)).toEqual([...model.keys()].sort(byId))
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})
