import { randomBytes } from 'node:crypto'
import { murmur2 } from '@platformatic/kafka'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { CodecName } from '../../../src/records/batch-layout.ts'
import { codecNames } from '../../../src/records/batch-layout.ts'
import { ChunkReader } from '../../../src/records/chunk-reader.ts'
import { rawRecord } from '../../../src/records/record-decoder.ts'
import type { OutputBatch, OutputRecord } from '../../../src/records/write/index.ts'
import { BatchAccumulator, OutputEncoder, stampBatch } from '../../../src/records/write/index.ts'
import { splitBatch } from '../../../src/records/write/split-batch.ts'

const seeded = { seed: 1, numRuns: 150 }
const encoder = new OutputEncoder({ maxRecordBytes: 2 ** 20 })

function batchesOf(
  records: Omit<OutputRecord, 'topic'>[],
  { codec = 'none' as CodecName, maxBatchBytes = 2 ** 30, partitions = 1 } = {},
) {
  const accumulator = new BatchAccumulator({ codec, maxBatchBytes })
  for (const record of records) accumulator.add(encoder.encode({ topic: 't', ...record }), partitions)
  return accumulator.drain()
}

function read(batch: OutputBatch) {
  stampBatch(batch.bytes, { producerId: 7n, producerEpoch: 1, baseSequence: 0, transactional: false })
  const chunk = { ...batch, baseOffset: 0n, nextOffset: BigInt(batch.recordCount) }
  const segment = new ChunkReader(chunk, { checkCrcs: true, maxInflatedBatchBytes: 2 ** 30 }).next()!
  return Array.from({ length: segment.count }, (_, i) => {
    const { key, value, headers, timestamp } = rawRecord(segment, i)
    return { key, value, headers: [...headers], timestamp }
  })
}

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 80, size: 'max' }),
  fc.tuple(fc.constantFrom('a', 'é', '€', '🙂'), fc.nat(9000)).map(([unit, times]) => unit.repeat(times)),
)
const field = fc.oneof(fc.constant(null), text, fc.uint8Array({ maxLength: 200, size: 'max' }))
const record = fc.record({
  key: field,
  value: field,
  headers: fc.array(fc.tuple(fc.string({ unit: 'binary' }), field), { maxLength: 3 }),
  timestamp: fc.oneof(fc.nat(1000), fc.nat(2 ** 31 - 1), fc.maxSafeNat()),
})
const asBytes = (data: string | Uint8Array | null) => (data === null ? null : Buffer.from(data))

test('any records read back as they were written, in order, under every codec and batch size', async () => {
  const options = fc.record({
    codec: fc.constantFrom(...codecNames),
    maxBatchBytes: fc.integer({ min: 1, max: 99_999 }),
  })
  const property = fc.property(fc.array(record), options, (records, { codec, maxBatchBytes }) => {
    const batches = batchesOf(records, { codec, maxBatchBytes })
    const expected = records.map(({ key, value, headers, timestamp }) => ({
      key: asBytes(key),
      value: asBytes(value),
      headers: headers.map(([name, header]) => [name, asBytes(header)]),
      timestamp,
    }))
    expect(JSON.stringify(batches.flatMap(read))).toBe(JSON.stringify(expected))
    expect(batches.filter(({ bytes, recordCount }) => bytes.length > maxBatchBytes && recordCount > 1)).toEqual([])
  })
  await fc.assert(property, seeded)
})

test('a key goes to the partition that another murmur2 picks', async () => {
  const property = fc.property(
    fc.uint8Array({ maxLength: 100 }),
    fc.integer({ min: 1, max: 999 }),
    (key, partitions) => {
      const expected = (murmur2(Buffer.from(key)) & 0x7fffffff) % partitions
      expect(batchesOf([{ key }], { partitions })[0]!.partition).toBe(expected)
    },
  )
  await fc.assert(property, seeded)
})

test('records with no key fill one partition at a time, and reach them all over several drains', () => {
  const accumulator = new BatchAccumulator({ codec: 'none', maxBatchBytes: 1000 })
  const drain = (count: number) => {
    for (let i = 0; i < count; i++) accumulator.add(encoder.encode({ topic: 't', value: 'x' }), 4)
    return accumulator.drain().map(({ partition }) => partition)
  }
  expect([drain(9), drain(9), drain(9), drain(9)].sort()).toEqual([[0], [1], [2], [3]])
  expect(new Set(drain(600)).size).toBe(4)
})

test('objects become JSON, other views stay bytes, and all are copied at once', () => {
  const key = new Uint16Array([0x0201])
  const value = { n: 1 }
  const output = encoder.encode({ topic: 't', key, value, headers: { a: 'b' } })
  key[0] = 0
  value.n = 2
  const accumulator = new BatchAccumulator({ codec: 'lz4', maxBatchBytes: 1000 })
  accumulator.add(output, 1)
  const [written] = read(accumulator.drain()[0]!)
  expect(written).toMatchObject({
    key: Buffer.of(1, 2),
    value: Buffer.from('{"n":1}'),
    headers: [['a', Buffer.from('b')]],
  })
  expect(Math.abs(written!.timestamp - Date.now())).toBeLessThan(60_000)
})

test("batches of incompressible data stay under a topic's default limit", () => {
  const records = Array.from({ length: 3000 }, () => ({ value: randomBytes(1000) }))
  for (const codec of codecNames) {
    const sizes = batchesOf(records, { codec }).map(({ bytes }) => bytes.length)
    expect(sizes).toHaveLength(3)
    expect(Math.max(...sizes)).toBeLessThanOrEqual(1_048_588)
  }
})

test('the largest record that the encoder takes fits its limit in a batch of its own', () => {
  const largest = Buffer.alloc(2 ** 20 - 74)
  const batches = batchesOf([{ value: 'before' }, { value: largest }, { value: 'after' }])
  expect(batches.map(({ recordCount }) => recordCount)).toEqual([1, 1, 1])
  expect(batches[1]!.bytes.length).toBeLessThanOrEqual(2 ** 20)
  expect(() => encoder.encode({ topic: 't', value: Buffer.alloc(largest.length + 1) })).toThrow(
    expect.objectContaining({ code: 'HEDDLE_OUTPUT_TOO_LARGE' }),
  )
})

test("a drain's buffer can be transferred without harm to outputs that still wait", () => {
  const held = encoder.encode({ topic: 't', value: 'held' })
  const [batch] = batchesOf([{ value: 'sent' }])
  const moved = structuredClone(batch!, { transfer: [batch!.bytes.buffer as ArrayBuffer] })
  expect(String(read(moved)[0]!.value)).toBe('sent')
  expect(held.slab.toString('utf8', held.start, held.start + held.size)).toContain('held')
  expect(held.slab.buffer.byteLength).toBeLessThanOrEqual(16 * 1024)
})

test('a split batch keeps its records', () => {
  const records = Array.from({ length: 301 }, (_, i) => ({
    key: `${i}`,
    value: 'é'.repeat(i),
    headers: { h: null },
    timestamp: i,
  }))
  const [batch] = batchesOf(records, { codec: 'zstd' })
  const parts = splitBatch(batch!)
  expect(parts.map(({ recordCount }) => recordCount)).toEqual([150, 151])
  expect(parts.flatMap(read)).toEqual(read(batch!))
})

test.each([
  ['no topic', { topic: undefined }, 'topic'],
  ['a topic with a space', { topic: 'a b' }, 'topic'],
  ['a negative partition', { partition: -1 }, 'partition'],
  ['a partition that the topic lacks', { partition: 1 }, 'no partition 1'],
  ['a timestamp that is no number', { timestamp: Number.NaN }, 'timestamp'],
  ['a bigint in its value', { value: { n: 1n } }, 'value has no JSON form'],
  ['a function as its key', { key: () => {} }, 'key has no JSON form'],
  ['a promise as its value', { value: Promise.resolve() }, 'promise'],
  ['headers that are text', { headers: 'a=b' }, 'headers'],
  ['headers that are not pairs', { headers: ['ab'] }, 'pair'],
])('an output with %s gets a coded error', (_, output, cause) => {
  expect(() => batchesOf([output as never])).toThrow(
    expect.objectContaining({ code: 'HEDDLE_INVALID_OUTPUT', message: expect.stringContaining(cause) }),
  )
})
