import { BatchAccumulator } from './batch-accumulator.ts'
import { type OutputBatch, stampBatch } from './batch-writer.ts'
import { OutputEncoder } from './output-encoder.ts'
import type { OutputRecord } from './output-record.ts'

const NOT_IDEMPOTENT = { producerId: -1n, producerEpoch: -1, baseSequence: -1, transactional: false }

/** Finished batches that name no producer, encoded and partitioned as `emit` does it. */
export function plainBatches(
  records: Iterable<OutputRecord>,
  partitionCount: number,
  options: ConstructorParameters<typeof BatchAccumulator>[0],
): OutputBatch[] {
  const encoder = new OutputEncoder({ maxRecordBytes: Number.POSITIVE_INFINITY })
  const accumulator = new BatchAccumulator(options)
  for (const record of records) accumulator.add(encoder.encode(record), partitionCount)
  const batches = accumulator.drain()
  for (const { bytes } of batches) stampBatch(bytes, NOT_IDEMPOTENT)
  return batches
}
