import { type CodecName, codecNames } from '@heddle/core/records/batch-layout'
import type { OutputBatch, OutputRecord, SampleRecord } from '@heddle/core/records/write/index'
import { plainBatches } from '@heddle/core/records/write/plain-batches'
import { checkOptions, checkRecord, checkRecordList, oneOf, whole } from '../option-rules.ts'

export type TestRecord = SampleRecord

export interface ProduceOptions {
  /** Default 'none'. */
  readonly codec?: CodecName
  /** Default 16 KiB, as in Java's producer. 1 gives each record its own batch. */
  readonly maxBatchBytes?: number
}

/** Finished batches, encoded and partitioned as `emit` does it. */
export function encodeBatches(
  topic: string,
  partitionCount: number,
  records: Iterable<TestRecord>,
  options: ProduceOptions,
): OutputBatch[] {
  checkOptions(options, { codec: oneOf(...codecNames), maxBatchBytes: whole(1) }, 'produce')
  checkRecordList(records)
  const { codec = 'none', maxBatchBytes = 16_384 } = options
  return plainBatches(checked(topic, records), partitionCount, { codec, maxBatchBytes })
}

function* checked(topic: string, records: Iterable<TestRecord>): Generator<OutputRecord> {
  for (const record of records) {
    checkRecord(record)
    yield { ...record, topic, value: record.value }
  }
}
