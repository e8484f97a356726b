import { deflateSync } from 'node:zlib'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeOffsetMap, EMPTY_MAP, encodeOffsetMap } from '../src/progress/offset-map.ts'
import type { OffsetRange } from '../src/progress/offset-range.ts'

const runs = { seed: Number(process.env.HEDDLE_SEED ?? 1), numRuns: Number(process.env.HEDDLE_RUNS ?? 300) }
const length = fc.oneof(fc.bigInt(1n, 9n), fc.bigInt(1n, 2n ** 40n))

const maps = fc
  .tuple(
    fc.constantFrom(0n, 41n, 2n ** 53n - 1n, 2n ** 62n),
    fc.array(fc.tuple(length, length), { minLength: 1, maxLength: 60, size: 'max' }),
    fc.constantFrom(-1, 0, 7, 2 ** 31 - 1),
  )
  .map(([offset, lengths, epoch]) => {
    let to = offset
    const ranges = lengths.map(([unfinished, finished]): OffsetRange => {
      to += unfinished + finished
      return { from: to - finished, to }
    })
    return { offset, ranges, epoch, metadata: encodeOffsetMap(offset, { ranges, epoch }, Infinity).metadata }
  })

test('a map reads back as it was written', async () => {
  await fc.assert(
    fc.property(maps, ({ offset, metadata, ...map }) => void expect(decodeOffsetMap(offset, metadata)).toEqual(map)),
    runs,
  )
})

test('a map that does not fit loses its highest ranges, and says from where', async () => {
  const property = fc.property(maps, fc.nat(400), ({ offset, ranges, epoch }, maxChars) => {
    const { metadata, cutAt } = encodeOffsetMap(offset, { ranges, epoch }, maxChars)
    expect(metadata.length).toBeLessThanOrEqual(maxChars)
    expect(decodeOffsetMap(offset, metadata).ranges).toEqual(ranges.filter(({ from }) => from < (cutAt ?? Infinity)))
  })
  await fc.assert(property, runs)
})

test('what lies below the offset is left out, and nothing to record is empty metadata', () => {
  const ranges = [
    { from: 1n, to: 3n },
    { from: 4n, to: 9n },
  ]
  expect(decodeOffsetMap(6n, encodeOffsetMap(6n, { ranges, epoch: 0 }, 4096).metadata).ranges).toEqual([
    { from: 6n, to: 9n },
  ])
  expect(encodeOffsetMap(9n, { ranges, epoch: 0 }, 4096)).toEqual({ metadata: '', cutAt: undefined })
})

test("one stuck key among 50,000 records fits in Kafka's default limit", () => {
  const ranges = Array.from({ length: 5000 }, (_, i) => ({ from: BigInt(i * 10 + 1), to: BigInt(i * 10 + 10) }))
  expect(encodeOffsetMap(0n, { ranges, epoch: 0 }, 4096).cutAt).toBeUndefined()
})

test('a map written for another offset is ignored', async () => {
  const property = fc.property(maps, length, ({ offset, metadata }, shift) => {
    expect(decodeOffsetMap(offset + shift, metadata)).toEqual(EMPTY_MAP)
  })
  await fc.assert(property, runs)
})

test('a damaged map is ignored, or still means the same', async () => {
  const patch = fc.string({ unit: fc.constantFrom(...'AZaz09+/=:, é'), maxLength: 3 })
  const property = fc.property(
    maps,
    fc.noBias(fc.nat()),
    fc.constantFrom(0, 1, 3, 4000),
    patch,
    (map, pick, cut, added) => {
      const at = pick % map.metadata.length
      const damaged = map.metadata.slice(0, at) + added + map.metadata.slice(at + cut)
      expect([EMPTY_MAP, { ranges: map.ranges, epoch: map.epoch }]).toContainEqual(decodeOffsetMap(map.offset, damaged))
    },
  )
  await fc.assert(property, { ...runs, numRuns: runs.numRuns * 5 })
})

test("another tool's metadata is ignored", async () => {
  const lookalike = fc.base64String().map((body) => `heddle:1:0:${body}`)
  const foreign = fc.oneof(fc.string({ unit: 'binary' }), fc.json(), lookalike, fc.constantFrom(null, undefined))
  await fc.assert(
    fc.property(foreign, (metadata) => void expect(decodeOffsetMap(0n, metadata)).toEqual(EMPTY_MAP)),
    runs,
  )
})

test.each([
  ['a later version', 2, '0,1,1'],
  ['an odd number of runs', 1, '0,1,2,3'],
  ['an epoch that is no number', 1, 'x,1,1'],
  ['a negative run', 1, '0,-1,5'],
  ['a run that is no number', 1, '0,1,0x10'],
  ['a run beyond 64 bits', 1, `0,1,${'9'.repeat(20)}`],
  ['a body that inflates without end', 1, `${'1,'.repeat(2_000_002)}1`],
])('a well-packed map with %s is ignored', (_, version, text) => {
  expect(decodeOffsetMap(0n, `heddle:${version}:0:${deflateSync(text).toString('base64')}`)).toEqual(EMPTY_MAP)
})
