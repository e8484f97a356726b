import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { BatchError } from '../../src/records/chunk-reader.ts'
import { allFramings, encodeBatch, withBody } from './batches.ts'
import { contents, logs, openChunk, readAll } from './read.ts'

// Seconds of pure computing, and many times that on a busy machine.
vi.setConfig({ testTimeout: 120_000 })

// The cap on time is the test's timeout; the cap on memory is checked after each input.
const runs = { seed: Number(process.env.HEDDLE_SEED ?? 1), numRuns: Number(process.env.HEDDLE_RUNS ?? 500) }
const MAX_GROWTH_BYTES = 256 * 2 ** 20
const limits = { maxInflatedBatchBytes: 2 ** 20 }

const edit = fc.record({
  at: fc.noBias(fc.nat(2 ** 20)),
  kind: fc.constantFrom('overwrite', 'overwrite', 'insert', 'remove', 'cut'),
  bytes: fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 4 }),
    fc
      .constantFrom('00', '01', '80', 'ff', '7fffffff', 'ffffffff', 'feffffff0f', 'ff'.repeat(12))
      .map((hex) => Buffer.from(hex, 'hex')),
  ),
})
const edits = fc.array(edit, { minLength: 1, maxLength: 3 })
type Edits = typeof edits extends fc.Arbitrary<infer T> ? T : never
const codecs = fc.constantFrom(...allFramings)

function damage(original: Buffer, changes: Edits) {
  return changes.reduce((bytes, change) => {
    const at = change.at % (bytes.length + 1)
    const added = change.kind === 'overwrite' || change.kind === 'insert' ? [change.bytes] : []
    const removed = { overwrite: change.bytes.length, insert: 0, remove: change.bytes.length, cut: Infinity }[
      change.kind
    ]
    return Buffer.concat([bytes.subarray(0, at), ...added, bytes.subarray(at + removed)])
  }, original)
}

/** Reads within the cap, and checks what must hold of any input. */
function readHostile(bytes: Uint8Array[], start: bigint, end: bigint, checkCrcs: boolean) {
  const before = process.memoryUsage.rss()
  const { records, error } = readAll(openChunk(bytes, start, end, { ...limits, checkCrcs }))
  expect(process.memoryUsage.rss() - before).toBeLessThan(MAX_GROWTH_BYTES)
  if (error !== undefined) expect(error).toBeInstanceOf(BatchError)
  const stop = error instanceof BatchError ? error.offset : end
  expect(records.every(({ offset }, i) => offset > (records[i - 1]?.offset ?? start - 1n) && offset < stop)).toBe(true)
  return { records, error }
}

test('damage anywhere in a chunk gives the records before it, unchanged', async () => {
  const property = fc.property(logs, codecs, edits, ({ start, end, batches }, codec, changes) => {
    const whole = Buffer.concat(batches.map((records) => encodeBatch(records, { codec })))
    const { records } = readHostile([damage(whole, changes)], start, end, true)
    // No CRC covers a batch's base offset, so a shift into a gap cannot be seen.
    const payload = (record: Parameters<typeof contents>[0]) => ({ ...contents(record), offset: undefined })
    const written = batches.flat().map(payload)
    for (const record of records) expect(written).toContainEqual(payload(record))
  })
  await fc.assert(property, runs)
})

test('damage that no CRC stops gives a coded error, or records in order and within the chunk', async () => {
  const property = fc.property(logs, codecs, edits, ({ start, end, batches }, codec, changes) => {
    const whole = Buffer.concat(batches.map((records) => encodeBatch(records, { codec })))
    readHostile([damage(whole, changes)], start, end, false)
  })
  await fc.assert(property, runs)
})

test('a malformed batch with a valid CRC shows no byte of its neighbours', async () => {
  const neighbour = (offset: bigint) => encodeBatch([{ offset, value: 'SECRET'.repeat(50) }])
  const property = fc.property(logs, edits, ({ start, end, batches }, changes) => {
    const batch = encodeBatch(batches[0]!)
    const forged = withBody(batch, damage(batch.subarray(61), changes))
    const { records, error } = readHostile([forged, neighbour(end)], start, end + 1n, true)
    if (error !== undefined) expect(records).toEqual([])
    for (const { key, value, headers } of records.slice(0, -1))
      expect([key, value, ...headers].join()).not.toContain('SECRET')
  })
  await fc.assert(property, runs)
})

describe.each(allFramings.filter((codec) => codec !== 'none'))('with codec %s', (codec) => {
  const written = Array.from({ length: 20 }, (_, i) => ({
    offset: BigInt(i),
    key: `key ${i}`,
    value: `value ${i} `.repeat(i),
  }))
  const batch = encodeBatch(written, { codec })

  test('thousands of malformed bodies leave the decompressor working, and its memory level', async () => {
    const before = process.memoryUsage.rss()
    let refused = 0
    const numRuns = runs.numRuns * (codec === 'gzip' || codec === 'zstd' ? 1 : 10)
    const property = fc.property(edits, (changes) => {
      if (readHostile([withBody(batch, damage(batch.subarray(61), changes))], 0n, 20n, true).error) refused++
    })
    await fc.assert(property, { ...runs, numRuns })
    expect(refused).toBeGreaterThan(numRuns / 2)
    expect(readAll(openChunk([batch], 0n, 20n)).records.map(contents)).toEqual(written.map(contents))
    expect(process.memoryUsage.rss() - before).toBeLessThan(MAX_GROWTH_BYTES)
  })
})

test.each(['lz4', 'zstd', 'gzip'] as const)(
  '%s frames that follow the first cannot get past the inflate limit',
  (codec) => {
    const small = encodeBatch([{ offset: 0n }], { codec })
    const bomb = encodeBatch([{ offset: 0n, value: Buffer.alloc(8 * 2 ** 20) }], { codec }).subarray(61)
    const forged = withBody(small, Buffer.concat([small.subarray(61), ...Array(64).fill(bomb)]))
    const { records } = readHostile([forged], 0n, 1n, true)
    expect(records.filter(({ value }) => value !== null)).toEqual([])
  },
)

test('a tiny snappy body that claims a size just under the limit takes no such memory, however often it comes', () => {
  const claim = Buffer.from('ffffff7f00', 'hex')
  const forged = withBody(encodeBatch([{ offset: 0n }], { codec: 'snappy' }), claim)
  const before = process.memoryUsage().external
  for (let i = 0; i < 20; i++)
    expect(readAll(openChunk([forged], 0n, 1n)).error).toMatchObject({ code: 'HEDDLE_CORRUPT_BATCH' })
  expect(process.memoryUsage().external - before).toBeLessThan(MAX_GROWTH_BYTES / 4)
})
