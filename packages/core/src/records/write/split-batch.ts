import { BatchAttribute, BatchField, codecNames } from '../batch-layout.ts'
import { ChunkReader } from '../chunk-reader.ts'
import { rawRecord } from '../record-decoder.ts'
import { BatchAccumulator } from './batch-accumulator.ts'
import type { OutputBatch } from './batch-writer.ts'
import { OutputEncoder } from './output-encoder.ts'

const NO_LIMIT = 2 ** 31 - 1

/** The same records in two batches, for a topic whose `max.message.bytes` is below the default. */
export function splitBatch({ topic, partition, bytes, recordCount, written }: OutputBatch): OutputBatch[] {
  const chunk = { topic, partition, bytes, baseOffset: 0n, nextOffset: BigInt(recordCount) }
  const segment = new ChunkReader(chunk, { checkCrcs: false, maxInflatedBatchBytes: NO_LIMIT }).next()!
  const codec = codecNames[bytes[BatchField.attributes + 1]! & BatchAttribute.codec]!
  const encoder = new OutputEncoder({ maxRecordBytes: NO_LIMIT })
  const accumulator = new BatchAccumulator({ codec, maxBatchBytes: NO_LIMIT })
  const rewrite = (start: number, end: number): OutputBatch[] => {
    for (let i = start; i < end; i++) {
      const { key, value, headers, timestamp } = rawRecord(segment, i)
      accumulator.add(encoder.encode({ topic, partition, key, value, headers, timestamp }), partition + 1)
    }
    return accumulator.drain()
  }
  let end = 0
  return [...rewrite(0, recordCount >> 1), ...rewrite(recordCount >> 1, recordCount)].map((part) => {
    end += part.recordCount
    return { ...part, written: written?.subarray(end - part.recordCount, end) }
  })
}
