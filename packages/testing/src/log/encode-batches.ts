import { type CodecName, codecNames } from '@heddle/core/records/batch-layout'
import type { OutputBatch, OutputRecord } from '@heddle/core/records/write/index'
import { plainBatches } from '@heddle/core/records/write/plain-batches'
import { checkOptions, invalidOption, oneOf, whole } from '../option-rules.ts'

export type TestRecord = Omit<OutputRecord, 'topic'>

export interface ProduceOptions {
  /** Default 'none'. */
  readonly codec?: CodecName
  /** Default 16 KiB, as in Java's producer. 1 gives each record its own batch. */
  readonly maxBatchBytes?: number
}

/** With `topic` and `offset`, which are ignored, so that what was read can be produced again. */
const recordFields = new Set(['key', 'value', 'headers', 'partition', 'timestamp', 'topic', 'offset'])

/** A bare value, or one with a misspelt field, would otherwise become a tombstone without a word. */
export function checkRecord(record: unknown): void {
  if (typeof record === 'object' && record !== null && Object.keys(record).every((name) => recordFields.has(name)))
    return
  throw invalidOption(`A record must be an object with no fields but ${[...recordFields].join(', ')}.`)
}

/** Finished batches, encoded and partitioned as `emit` does it. */
export function encodeBatches(
  topic: string,
  partitionCount: number,
  records: Iterable<TestRecord>,
  options: ProduceOptions,
): OutputBatch[] {
  checkOptions(options, { codec: oneOf(...codecNames), maxBatchBytes: whole(1) }, 'produce')
  const { codec = 'none', maxBatchBytes = 16_384 } = options
  return plainBatches(checked(topic, records), partitionCount, { codec, maxBatchBytes })
}

function* checked(topic: string, records: Iterable<TestRecord>): Generator<OutputRecord> {
  for (const record of records) {
    checkRecord(record)
    yield { ...record, topic }
  }
}
