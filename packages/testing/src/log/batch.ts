import { BATCH_HEADER_BYTES, BATCH_PREFIX_BYTES, BatchAttribute, BatchField } from '@heddle/core/records/batch-layout'
import { ChunkReader } from '@heddle/core/records/chunk-reader'
import type { Segment } from '@heddle/core/records/segment'
import type { TopicPartition } from '@heddle/core/topic-partition'

const limits = { checkCrcs: true, maxInflatedBatchBytes: 256 * 2 ** 20 }

/** A whole record batch, with the header fields that the broker needs. */
export class Batch {
  readonly bytes: Buffer

  constructor(bytes: Buffer) {
    this.bytes = bytes
  }

  /** Copies of the batches in `bytes`, or undefined unless it is one or more whole batches. */
  static split(bytes: Uint8Array): Batch[] | undefined {
    const batches: Batch[] = []
    let rest = Buffer.from(bytes)
    do {
      if (rest.length < BATCH_HEADER_BYTES) return undefined
      const size = BATCH_PREFIX_BYTES + rest.readInt32BE(BatchField.length)
      if (size < BATCH_HEADER_BYTES || size > rest.length) return undefined
      batches.push(new Batch(rest.subarray(0, size)))
      rest = rest.subarray(size)
    } while (rest.length > 0)
    return batches
  }

  get baseOffset(): bigint {
    return this.bytes.readBigInt64BE(BatchField.baseOffset)
  }

  get span(): number {
    return this.bytes.readInt32BE(BatchField.lastOffsetDelta) + 1
  }

  get nextOffset(): bigint {
    return this.baseOffset + BigInt(this.span)
  }

  get leaderEpoch(): number {
    return this.bytes.readInt32BE(BatchField.leaderEpoch)
  }

  get attributes(): number {
    return this.bytes.readInt16BE(BatchField.attributes)
  }

  get isControl(): boolean {
    return (this.attributes & BatchAttribute.control) !== 0
  }

  get recordCount(): number {
    return this.bytes.readInt32BE(BatchField.recordCount)
  }

  get maxTimestamp(): number {
    return Number(this.bytes.readBigInt64BE(BatchField.maxTimestamp))
  }

  get producer(): { id: bigint; epoch: number; sequence: number } {
    return {
      id: this.bytes.readBigInt64BE(BatchField.producerId),
      epoch: this.bytes.readInt16BE(BatchField.producerEpoch),
      sequence: this.bytes.readInt32BE(BatchField.baseSequence),
    }
  }

  /** The CRC covers neither field. */
  place(baseOffset: bigint, leaderEpoch: number): void {
    this.bytes.writeBigInt64BE(baseOffset, BatchField.baseOffset)
    this.bytes.writeInt32BE(leaderEpoch, BatchField.leaderEpoch)
  }

  /** Its records from `from` on, if it has any. Throws a coded error if the batch is damaged. */
  open({ topic, partition }: TopicPartition, from = this.baseOffset): Segment | undefined {
    let { baseOffset } = this
    if (from > baseOffset) baseOffset = from
    return new ChunkReader(
      { topic, partition, bytes: this.bytes, baseOffset, nextOffset: this.nextOffset },
      limits,
    ).next()
  }
}
