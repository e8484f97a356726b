import * as fc from 'fast-check'
import { ChunkReader, type ReadLimits } from '../../src/records/chunk-reader.ts'
import type { KafkaRecord } from '../../src/records/record.ts'
import { rawRecord } from '../../src/records/record-decoder.ts'
import type { Segment } from '../../src/records/segment.ts'
import { inSharedMemory, type TestRecord } from './batches.ts'

export function openChunk(batches: Uint8Array[], baseOffset: bigint, nextOffset: bigint, limits?: Partial<ReadLimits>) {
  const chunk = { topic: 'orders', partition: 3, bytes: inSharedMemory(batches), baseOffset, nextOffset }
  return new ChunkReader(chunk, { checkCrcs: true, maxInflatedBatchBytes: 2 ** 28, ...limits })
}

export function recordsIn(segment: Segment) {
  return Array.from({ length: segment.count }, (_, i) => rawRecord(segment, i))
}

/** The records up to the first error, and that error. */
export function readAll(reader: ChunkReader) {
  const records: KafkaRecord[] = []
  try {
    for (let segment = reader.next(); segment; segment = reader.next()) records.push(...recordsIn(segment))
    return { records, error: undefined }
  } catch (error) {
    return { records, error }
  }
}

/** A form in which written and read records can be compared. */
export function contents({ offset, timestamp = 0, key, value, headers = [] }: TestRecord | KafkaRecord) {
  const hex = (field?: Uint8Array | string | null) =>
    field === null || field === undefined ? null : Buffer.from(field).toString('hex')
  return {
    offset,
    timestamp,
    key: hex(key),
    value: hex(value),
    headers: [...headers].map(([name, bytes]) => [name, hex(bytes)]),
  }
}

const field = fc.option(
  fc.oneof(fc.uint8Array({ maxLength: 200, size: 'max' }), fc.string(), fc.constant('again '.repeat(60))),
)
const record = fc.record({
  gapBefore: fc.constantFrom(0n, 0n, 1n, 100n, 20_000n),
  timestamp: fc.oneof(fc.integer({ min: -1, max: 200 }), fc.integer({ min: 0, max: 2 ** 45 })),
  key: field,
  value: field,
  headers: fc.array(fc.tuple(fc.oneof(fc.constantFrom('id', 'ie', 'é'), fc.string({ unit: 'grapheme' })), field), {
    maxLength: 3,
  }),
})

/** The records of a few batches, with gaps, at offsets around the limits of 32-bit integers and of doubles. */
export const logs = fc
  .tuple(
    fc.constantFrom(0n, 2n ** 31n - 2n, 2n ** 32n - 2n, 2n ** 53n - 2n, 2n ** 63n - 2n ** 24n),
    fc.array(fc.array(record, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 5 }),
  )
  .map(([start, plans]) => {
    let end = start
    const batches = plans.map((plan) =>
      plan.map(({ gapBefore, ...fields }): TestRecord => {
        end += gapBefore + 1n
        return { ...fields, offset: end - 1n }
      }),
    )
    return { start, end, batches }
  })
