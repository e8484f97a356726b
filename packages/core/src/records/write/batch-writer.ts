import { crc32c } from '@node-rs/crc32'
import type { TopicPartition } from '../../topic-partition.ts'
import {
  BATCH_HEADER_BYTES,
  BATCH_PREFIX_BYTES,
  BatchAttribute,
  BatchField,
  type CodecName,
  codecNames,
} from '../batch-layout.ts'
import { compress } from '../codecs.ts'
import type { EncodedOutput } from './output-encoder.ts'
import { MAX_VARINT_BYTES, MAX_VARLONG_BYTES, varintBytes, writeVarint, writeVarlong } from './varint.ts'

/** Plain data, so it can be posted from a thread. */
export interface OutputBatch extends TopicPartition {
  /** A whole batch, not yet stamped. Its ArrayBuffer may be transferred; the batches of one drain share it. */
  readonly bytes: Uint8Array
  readonly recordCount: number
}

export interface BatchStamp {
  readonly producerId: bigint
  readonly producerEpoch: number
  readonly baseSequence: number
  readonly transactional: boolean
}

/** What the writer needs of a record. */
export type RecordBody = Pick<EncodedOutput, 'slab' | 'start' | 'size' | 'timestamp'>

/** The most that a batch adds to a record: its length, attributes, timestamp delta and offset delta. */
export const MAX_RECORD_OVERHEAD = MAX_VARINT_BYTES + 1 + MAX_VARLONG_BYTES + MAX_VARINT_BYTES

const deltaBytes = new Uint8Array(MAX_VARLONG_BYTES)

/**
 * Writes one batch at the start of `target` and returns its length. `target` has room for the header and for each
 * record with its overhead. `now` is the timestamp of records that have none.
 */
export function writeBatch(target: Buffer, records: readonly RecordBody[], codec: CodecName, now: number): number {
  const baseTimestamp = records[0]!.timestamp ?? now
  let maxTimestamp = baseTimestamp
  let end = BATCH_HEADER_BYTES
  for (let i = 0; i < records.length; i++) {
    const { slab, start, size, timestamp = now } = records[i]!
    if (timestamp > maxTimestamp) maxTimestamp = timestamp
    const delta = timestamp - baseTimestamp
    end = writeVarint(target, end, 1 + writeVarlong(deltaBytes, 0, delta) + varintBytes(i) + size)
    target[end] = 0
    end = writeVarint(target, writeVarlong(target, end + 1, delta), i)
    end += slab.copy(target, end, start, start + size)
  }

  // Data that compression would enlarge goes as it is, so that a batch never outgrows the size it was planned at.
  const compressed = compress(codec, target.subarray(BATCH_HEADER_BYTES, end))
  const shrank = BATCH_HEADER_BYTES + compressed.length < end
  if (shrank) {
    target.set(compressed, BATCH_HEADER_BYTES)
    end = BATCH_HEADER_BYTES + compressed.length
  }

  target.fill(0, 0, BATCH_HEADER_BYTES)
  target.writeInt32BE(end - BATCH_PREFIX_BYTES, BatchField.length)
  target.writeInt32BE(-1, BatchField.leaderEpoch)
  target.writeInt8(2, BatchField.magic)
  target.writeInt16BE(shrank ? codecNames.indexOf(codec) : 0, BatchField.attributes)
  target.writeInt32BE(records.length - 1, BatchField.lastOffsetDelta)
  target.writeBigInt64BE(BigInt(baseTimestamp), BatchField.baseTimestamp)
  target.writeBigInt64BE(BigInt(maxTimestamp), BatchField.maxTimestamp)
  target.writeInt32BE(records.length, BatchField.recordCount)
  return end
}

/** Completes a batch in place. It may be stamped again, as when a retry comes under a new producer id. */
export function stampBatch(bytes: Uint8Array, stamp: BatchStamp): void {
  const header = new DataView(bytes.buffer, bytes.byteOffset, BATCH_HEADER_BYTES)
  const attributes = header.getInt16(BatchField.attributes) & ~BatchAttribute.transactional
  header.setInt16(BatchField.attributes, attributes | (stamp.transactional ? BatchAttribute.transactional : 0))
  header.setBigInt64(BatchField.producerId, stamp.producerId)
  header.setInt16(BatchField.producerEpoch, stamp.producerEpoch)
  header.setInt32(BatchField.baseSequence, stamp.baseSequence)
  header.setUint32(BatchField.crc, crc32c(bytes.subarray(BatchField.attributes)))
}
