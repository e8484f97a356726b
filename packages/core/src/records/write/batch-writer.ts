import { crc32c } from '@node-rs/crc32'
import type { TopicPartition } from '../../topic-partition.ts'
import {
  BATCH_HEADER_BYTES,
  BATCH_PREFIX_BYTES,
  BatchAttribute,
  BatchField,
  type CodecName,
  codecNames,
  MAGIC,
} from '../batch-layout.ts'
import { compress } from '../codecs.ts'
import type { EncodedOutput } from './output-encoder.ts'
import { MAX_VARINT_BYTES, MAX_VARLONG_BYTES, varintBytes, writeVarint, writeVarlong } from './varint.ts'

/** Plain data, so it can be posted from a thread. */
export interface OutputBatch extends TopicPartition {
  /** A whole batch, not yet stamped. Its ArrayBuffer may be transferred; it holds nothing else. */
  readonly bytes: Uint8Array
  readonly recordCount: number
  /** If given, a flag for each record, set once it is acknowledged. A batch that is split can be written in part. */
  readonly written?: Uint8Array | undefined
}

export interface BatchStamp {
  readonly producerId: bigint
  readonly producerEpoch: number
  readonly baseSequence: number
  readonly transactional: boolean
}

/** The most that a batch adds to a record: its length, attributes, timestamp delta and offset delta. */
export const MAX_RECORD_OVERHEAD = MAX_VARINT_BYTES + 1 + MAX_VARLONG_BYTES + MAX_VARINT_BYTES

const deltaBytes = new Uint8Array(MAX_VARLONG_BYTES)

const FIRST_BYTES = 4096

/** Writes one batch after another in the same memory. A record is copied in at once, so no object waits for the batch. */
export class BatchWriter {
  /** Uncompressed, with the header. */
  size: number = BATCH_HEADER_BYTES
  count = 0
  #bytes = Buffer.allocUnsafeSlow(FIRST_BYTES)
  #now = 0
  #baseTimestamp = 0
  #maxTimestamp = 0

  get capacity(): number {
    return this.#bytes.length
  }

  add(output: EncodedOutput): void {
    const { slab, start, size } = output
    if (this.count === 0) {
      this.#now = Date.now()
      this.#baseTimestamp = this.#maxTimestamp = output.timestamp ?? this.#now
    }
    const needed = this.size + size + MAX_RECORD_OVERHEAD
    if (needed > this.#bytes.length) this.#grow(needed)
    const target = this.#bytes
    const timestamp = output.timestamp ?? this.#now
    if (timestamp > this.#maxTimestamp) this.#maxTimestamp = timestamp
    const delta = timestamp - this.#baseTimestamp
    let end = writeVarint(target, this.size, 1 + writeVarlong(deltaBytes, 0, delta) + varintBytes(this.count) + size)
    target[end] = 0
    end = writeVarint(target, writeVarlong(target, end + 1, delta), this.count++)
    this.size = end + slab.copy(target, end, start, start + size)
  }

  /** The batch, on memory of its own. The writer is then empty again. */
  finish(codec: CodecName): Buffer {
    const plain = this.#bytes.subarray(BATCH_HEADER_BYTES, this.size)
    const compressed = compress(codec, plain)
    // Data that compression would enlarge goes as it is, so that a batch never outgrows the size it was planned at.
    const shrank = compressed.length < plain.length
    const body = shrank ? compressed : plain
    const batch = Buffer.allocUnsafeSlow(BATCH_HEADER_BYTES + body.length).fill(0, 0, BATCH_HEADER_BYTES)
    batch.set(body, BATCH_HEADER_BYTES)
    batch.writeInt32BE(batch.length - BATCH_PREFIX_BYTES, BatchField.length)
    batch.writeInt32BE(-1, BatchField.leaderEpoch)
    batch.writeInt8(MAGIC, BatchField.magic)
    batch.writeInt16BE(shrank ? codecNames.indexOf(codec) : 0, BatchField.attributes)
    batch.writeInt32BE(this.count - 1, BatchField.lastOffsetDelta)
    batch.writeBigInt64BE(BigInt(this.#baseTimestamp), BatchField.baseTimestamp)
    batch.writeBigInt64BE(BigInt(this.#maxTimestamp), BatchField.maxTimestamp)
    batch.writeInt32BE(this.count, BatchField.recordCount)
    this.size = BATCH_HEADER_BYTES
    this.count = 0
    return batch
  }

  #grow(needed: number): void {
    const written = this.#bytes.subarray(0, this.size)
    this.#bytes = Buffer.allocUnsafeSlow(Math.max(needed, this.#bytes.length * 2))
    this.#bytes.set(written)
  }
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
