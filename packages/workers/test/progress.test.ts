import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { EMPTY_MAP } from '../src/progress/offset-map.ts'
import { type OffsetRange, overlap, union } from '../src/progress/offset-range.ts'
import { Progress } from '../src/progress/progress.ts'
import { State } from '../src/protocol/chunk-states.ts'

const seeded = { seed: 1, numRuns: 400 }
const BASE = 2n ** 53n - 5n
const withoutEpochs = { latestEpoch: -1, endOfEpoch: () => undefined }

const offsetsIn = (ranges: Iterable<OffsetRange>) =>
  [...ranges].flatMap(({ from, to }) => Array.from({ length: Number(to - from) }, (_, i) => from + BigInt(i)))
const rangesOf = (flags: readonly boolean[]) =>
  [...flags.map(Number).join('').matchAll(/1+/g)].map(({ index, 0: run }) => ({
    from: BASE + BigInt(index),
    to: BASE + BigInt(index + run.length),
  }))

const flags = fc.array(fc.boolean(), { maxLength: 40, size: 'max' })
const states = fc.oneof(fc.constant(State.finished), fc.constantFrom(...Object.values(State)))

/** A `Progress`, and beside it the plain truth: a state for each offset of the chunks that were sent. */
const passes = fc
  .record({
    chunks: fc.array(fc.array(states, { minLength: 1, maxLength: 5 }), { maxLength: 6 }),
    unsent: fc.array(fc.integer({ min: 1, max: 5 }), { maxLength: 2 }),
    inherited: fc.oneof(fc.constant([]), flags),
  })
  .map(({ chunks, unsent, inherited }) => {
    const progress = new Progress({ ranges: rangesOf(inherited), epoch: -1 }, withoutEpochs)
    const truth = new Map<bigint, number>()
    let position = BASE
    const add = (span: number) => {
      position += BigInt(span)
      return progress.add(position - BigInt(span), position)
    }
    const sent = chunks.map((reached) => {
      const chunk = add(reached.length)
      const { slots } = progress.activate(chunk)
      reached.forEach((state, slot) => {
        const skipped = inherited[Number(chunk.offsetOf(slot) - BASE)]
        if (slots[slot] === State.waiting) slots[slot] = state
        truth.set(chunk.offsetOf(slot), skipped ? State.finished : state)
      })
      return chunk
    })
    const sentUpTo = position
    for (const span of unsent) add(span)
    for (const chunk of sent) progress.close(chunk)
    const fetched = offsetsIn([{ from: BASE, to: position }])
    const later = offsetsIn(rangesOf(inherited)).filter((offset) => offset >= sentUpTo)
    return { progress, truth, fetched, later, position }
  })
const doneStates = fc.constantFrom(State.running, State.handled, State.finished)

test('the lowest offset and the ranges beyond it cover every record that is done, and no other', async () => {
  const property = fc.property(passes, doneStates, ({ progress, truth, fetched, later, position }, state) => {
    const lowest = fetched.find((offset) => (truth.get(offset) ?? State.waiting) < state)
    expect(progress.lowest(state)).toBe(lowest)
    const done = [...[...truth.keys()].filter((offset) => truth.get(offset)! >= state), ...later]
    const beyond = (offset: bigint) => offset >= (lowest ?? position) && truth.get(offset) !== State.empty
    expect(offsetsIn(progress.doneRanges(state)).filter(beyond)).toEqual(done.filter(beyond))
  })
  await fc.assert(property, seeded)
})

test('a window ends after the given number of unfinished offsets', async () => {
  const property = fc.property(passes, fc.integer({ min: 1, max: 12 }), ({ progress, truth, fetched }, count) => {
    const last = fetched.filter((offset) => (truth.get(offset) ?? State.waiting) < State.finished)[count - 1]
    expect(progress.afterUnfinished(count)).toBe(last === undefined ? undefined : last + 1n)
  })
  await fc.assert(property, seeded)
})

test('the started records are those between waiting and finished', async () => {
  const property = fc.property(passes, ({ progress, truth }) => {
    const started = [...truth].filter(([, state]) => state >= State.running && state < State.finished)
    expect([...progress.started()].map(({ offset, state }) => [offset, state])).toEqual(started)
  })
  await fc.assert(property, seeded)
})

test('a ceiling reaches the chunks that were sent, and those sent later', () => {
  const progress = new Progress(EMPTY_MAP, withoutEpochs)
  const send = (from: bigint) => progress.activate(progress.add(from, from + 10n))
  const chunks = [send(0n), send(10n)]
  progress.setCeiling(14n)
  chunks.push(send(20n))
  expect(chunks.map(({ limit }) => limit[0])).toEqual([10, 4, 0])
  progress.setCeiling(undefined)
  expect(chunks.map(({ limit }) => limit[0])).toEqual([10, 10, 10])
})

test('the union of two lists of ranges has the offsets that are in either', async () => {
  const property = fc.property(flags, flags, (left, right) => {
    const either = Array.from({ length: 40 }, (_, i) => left[i] === true || right[i] === true)
    expect(union(rangesOf(left), rangesOf(right))).toEqual(rangesOf(either))
  })
  await fc.assert(property, seeded)
})

test('the overlap of two lists of ranges counts the offsets that are in both', async () => {
  const property = fc.property(flags, flags, (left, right) => {
    expect(overlap(rangesOf(left), rangesOf(right))).toBe(left.filter((flag, i) => flag && right[i]).length)
  })
  await fc.assert(property, seeded)
})
