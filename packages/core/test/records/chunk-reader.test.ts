import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { repack } from '../../src/records/repack.ts'
import { Segment } from '../../src/records/segment.ts'
import { allFramings, encodeBatch } from './batches.ts'
import { contents, logs, openChunk, readAll, recordsIn } from './read.ts'

const seeded = { seed: 1, numRuns: 150 }
const numbered = (from: number, count: number, value = (n: number) => `value ${n}`) =>
  Array.from({ length: count }, (_, i) => ({ offset: BigInt(from + i), value: value(from + i) }))
const offsetsOf = (records: readonly { offset: bigint }[]) => records.map(({ offset }) => Number(offset))

test('any mix of codecs, gaps, headers and 64-bit offsets reads back from any start', async () => {
  const codecs = fc.array(fc.constantFrom(...allFramings), { minLength: 5, maxLength: 5 })
  const property = fc.property(logs, codecs, fc.nat(), ({ end, batches }, codec, pick) => {
    const start = batches[0]![pick % batches[0]!.length]!.offset
    const encoded = batches.map((records, i) => encodeBatch(records, { codec: codec[i] }))
    const { records, error } = readAll(openChunk(encoded, start, end))
    expect(error).toBeUndefined()
    expect(records.map(contents)).toEqual(
      batches
        .flat()
        .filter(({ offset }) => offset >= start)
        .map(contents),
    )
  })
  await fc.assert(property, seeded)
})

test('small compressed batches share a segment, whatever size is asked for', () => {
  const batches = numbered(0, 10, String).map((record) => encodeBatch([record], { codec: 'gzip' }))
  expect(openChunk(batches, 0n, 10n, { segmentBytes: 1001.5 }).next()!.count).toBe(10)
})

test('records that are copied out of a segment keep their contents', async () => {
  const property = fc.property(logs, fc.nat(255), ({ start, end, batches }, mask) => {
    const segment = openChunk(
      batches.map((records) => encodeBatch(records)),
      start,
      end,
    ).next()!
    const chosen = [...segment.timestamps.keys()].filter((i) => mask & (1 << (i % 8)))
    const copy = new Segment(structuredClone(repack(segment, Int32Array.from(chosen), 16)))
    expect(recordsIn(copy).map(contents)).toEqual(chosen.map((i) => contents(batches.flat()[i]!)))
  })
  await fc.assert(property, seeded)
})

describe.each(allFramings)('with codec %s', (codec) => {
  test('large and small batches span several segments, which stay valid while later ones are read', () => {
    const written = numbered(0, 3600, (n) => `${n} `.repeat(12))
    const batches = [written.slice(0, 2000), ...Map.groupBy(written.slice(2000), (_, i) => i >> 3).values()]
    const { records } = readAll(
      openChunk(
        batches.map((each) => encodeBatch(each, { codec })),
        0n,
        3600n,
      ),
    )
    expect(records.map(({ offset, value }) => ({ offset, value: String(value) }))).toEqual(written)
  })

  test('a batch that compaction has emptied or cut short is passed', () => {
    const batches = [
      encodeBatch(numbered(2, 2), { codec, baseOffset: 0n, lastOffset: 9n }),
      encodeBatch([], { codec, baseOffset: 10n, lastOffset: 19n }),
      encodeBatch(numbered(30, 1), { codec }),
    ]
    expect(readAll(openChunk(batches, 0n, 40n))).toMatchObject({
      error: undefined,
      records: [{ offset: 2n }, { offset: 3n }, { offset: 30n }],
    })
    expect(offsetsOf(readAll(openChunk(batches, 7n, 40n)).records)).toEqual([30])
  })

  test('a damaged batch is named after those before it are read, with the offset that passes it', () => {
    const batches = [0, 5, 10].map((from) => encodeBatch(numbered(from, 5), { codec }))
    batches[1]![70]! ^= 1
    const { records, error } = readAll(openChunk(batches, 0n, 15n))
    expect(offsetsOf(records)).toEqual([0, 1, 2, 3, 4])
    expect(error).toMatchObject({ code: 'HEDDLE_CORRUPT_BATCH', offset: 5n, nextOffset: 10n })
    expect(String(error)).toMatch(/offset 5 of orders-3.*CRC/)
  })

  test.skipIf(codec === 'none')('a batch that inflates past the limit is refused, naming the setting', () => {
    const bomb = encodeBatch([{ offset: 1n, value: Buffer.alloc(300_000) }], { codec })
    const read = (maxInflatedBatchBytes: number) =>
      readAll(openChunk([encodeBatch(numbered(0, 1), { codec }), bomb], 0n, 2n, { maxInflatedBatchBytes }))
    const { records, error } = read(299_000)
    expect(offsetsOf(records)).toEqual([0])
    expect(error).toMatchObject({ code: 'HEDDLE_BATCH_TOO_LARGE', offset: 1n, nextOffset: 2n })
    expect(String(error)).toContain('maxInflatedBatchBytes')
    expect(offsetsOf(read(600_000).records)).toEqual([0, 1])
  })
})

test('an LZ4 batch is held to its true size, however large its blocks may be', async () => {
  const values = fc.array(fc.tuple(fc.string(), fc.nat(3000)), { minLength: 1 })
  const property = fc.property(values, (runs) => {
    const written = [{ offset: 0n, value: runs.map(([text, times]) => text.repeat(times)).join() }]
    const size = encodeBatch(written).length - 61
    const read = (maxInflatedBatchBytes: number) =>
      readAll(openChunk([encodeBatch(written, { codec: 'lz4' })], 0n, 1n, { maxInflatedBatchBytes }))
    expect(read(size)).toMatchObject({ error: undefined, records: [{ offset: 0n }] })
    expect(read(size - 1).error).toMatchObject({ code: 'HEDDLE_BATCH_TOO_LARGE' })
  })
  await fc.assert(property, seeded)
})

test("under LogAppendTime every record has the broker's time", () => {
  const written = [
    { offset: 0n, timestamp: 5 },
    { offset: 1n, timestamp: 9 },
  ]
  const batches = [
    encodeBatch(written, { logAppendTime: 1_800_000_000_000 }),
    encodeBatch([{ offset: 2n, timestamp: 7 }]),
  ]
  const segment = openChunk(batches, 0n, 3n).next()!
  expect([...segment.timestamps]).toEqual([1_800_000_000_000, 1_800_000_000_000, 7])
  expect([0, 1, 2].map((i) => segment.hasLogAppendTime(i))).toEqual([true, true, false])
})

test('a wrong CRC passes only when the check is turned off', () => {
  const batch = encodeBatch(numbered(0, 1))
  batch[17]! ^= 1
  expect(readAll(openChunk([batch], 0n, 1n)).error).toMatchObject({ code: 'HEDDLE_CORRUPT_BATCH' })
  expect(offsetsOf(readAll(openChunk([batch], 0n, 1n, { checkCrcs: false })).records)).toEqual([0])
})

test.each([
  { byte: 16, value: 1, says: 'message format 1' },
  { byte: 22, value: 6, says: 'codec, 6, is unknown' },
  { byte: 7, value: 9, says: 'offsets are out of order' },
  { byte: 60, value: 9, says: 'record count is wrong' },
  { byte: 11, value: 255, says: 'length is wrong' },
])('a header that cannot be right is refused: $says', ({ byte, value, says }) => {
  const batch = encodeBatch(numbered(0, 1))
  batch[byte] = value
  expect(String(readAll(openChunk([batch], 0n, 1n, { checkCrcs: false })).error)).toContain(says)
})
