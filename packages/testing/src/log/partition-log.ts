import type { Segment } from '@heddle/core/records/segment'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { Batch } from './batch.ts'
import { ProducerSequences } from './producer-sequences.ts'

export interface TimedOffset {
  readonly offset: bigint
  readonly timestamp: bigint
}

/** One partition: its batches, its leader, and the offset at which each leader epoch began. */
export class PartitionLog implements TopicPartition {
  readonly topic: string
  readonly partition: number
  /** -1 while it has none. */
  leader: number
  startOffset: bigint
  endOffset: bigint
  sequences = new ProducerSequences()
  /** Called when a waiting fetch should look again. */
  readonly watchers = new Set<() => void>()
  #epochStarts: bigint[]
  readonly #batches: Batch[] = []
  /** The data records in `#batches`, with those that retention has cut from the first. */
  #heldCount = 0

  constructor({ topic, partition }: TopicPartition, leader: number, startOffset: bigint) {
    this.topic = topic
    this.partition = partition
    this.leader = leader
    this.startOffset = this.endOffset = startOffset
    this.#epochStarts = [startOffset]
  }

  get leaderEpoch(): number {
    return this.#epochStarts.length - 1
  }

  /** How many records `segments` gives. Only a batch that retention has cut into is opened for this. */
  get recordCount(): number {
    const [first] = this.#batches
    if (!first || first.isControl || first.baseOffset >= this.startOffset) return this.#heldCount
    return this.#heldCount - first.recordCount + (first.open(this, this.startOffset)?.count ?? 0)
  }

  /** Returns the batch's base offset. */
  append(batch: Batch, baseOffset = this.endOffset): bigint {
    batch.place(baseOffset, this.leaderEpoch)
    this.#batches.push(batch)
    this.#heldCount += dataRecordsIn(batch)
    this.sequences.remember(batch)
    this.endOffset = batch.nextOffset
    this.wake()
    return baseOffset
  }

  elect(leader: number): void {
    this.leader = leader
    this.#epochStarts.push(this.endOffset)
    this.wake()
  }

  /** Retention. A batch that straddles `offset` stays whole, as in Kafka. */
  deleteBefore(offset: bigint): void {
    if (offset <= this.startOffset) return
    this.#remove(0, this.#indexOf(offset))
    this.startOffset = offset
    this.wake()
  }

  /** An unclean election: the new leader lacks the batch that holds `offset`, and all after it. */
  truncate(offset: bigint, leader: number): void {
    const [firstLost] = this.#remove(this.#indexOf(offset), this.#batches.length)
    const end = firstLost && firstLost.baseOffset < offset ? firstLost.baseOffset : offset
    this.endOffset = end
    if (this.startOffset > end) this.startOffset = end
    for (const [epoch, start] of this.#epochStarts.entries()) if (start > end) this.#epochStarts[epoch] = end
    this.sequences = new ProducerSequences()
    for (const batch of this.#batches) this.sequences.remember(batch)
    this.elect(leader)
  }

  /** Where the epoch after `epoch` began; undefined for an epoch that there has not been. */
  endOfEpoch(epoch: number): bigint | undefined {
    return epoch === this.leaderEpoch ? this.endOffset : epoch < 0 ? undefined : this.#epochStarts[epoch + 1]
  }

  epochAt(offset: bigint): number {
    return this.#epochStarts.findLastIndex((start) => start <= offset)
  }

  /** Up to `maxBytes` from the batch that holds `offset`. As in Kafka, the limit may cut any batch but that first one. */
  read(offset: bigint, maxBytes: number, atLeastOneBatch: boolean): Buffer {
    const first = this.#indexOf(offset)
    const firstSize = this.#batches[first]?.bytes.length ?? 0
    if (firstSize > maxBytes && !atLeastOneBatch) return Buffer.alloc(0)
    const limit = Math.max(maxBytes, firstSize)
    const parts: Buffer[] = []
    let size = 0
    for (let i = first; i < this.#batches.length && size < limit; i++) {
      parts.push(this.#batches[i]!.bytes)
      size += this.#batches[i]!.bytes.length
    }
    return Buffer.concat(parts, Math.min(size, limit))
  }

  /** The data records, opened. */
  *segments(minTimestamp = Number.NEGATIVE_INFINITY): Generator<Segment> {
    for (const batch of this.#batches) {
      if (batch.isControl || batch.maxTimestamp < minTimestamp) continue
      const segment = batch.open(this, this.startOffset)
      if (segment) yield segment
    }
  }

  firstAtOrAfter(timestamp: number): TimedOffset | undefined {
    for (const segment of this.segments(timestamp)) {
      const i = segment.timestamps.findIndex((each) => each >= timestamp)
      if (i >= 0) return { offset: segment.offset(i), timestamp: BigInt(segment.timestamps[i]!) }
    }
    return undefined
  }

  newest(): TimedOffset | undefined {
    return this.firstAtOrAfter(this.#batches.reduce((max, batch) => Math.max(max, batch.maxTimestamp), -1))
  }

  wake(): void {
    for (const watcher of this.watchers) watcher()
  }

  #remove(start: number, end: number): Batch[] {
    const removed = this.#batches.splice(start, end - start)
    for (const batch of removed) this.#heldCount -= dataRecordsIn(batch)
    return removed
  }

  /** The first batch that ends after `offset`. */
  #indexOf(offset: bigint): number {
    let low = 0
    for (let high = this.#batches.length; low < high;) {
      const middle = (low + high) >>> 1
      if (this.#batches[middle]!.nextOffset > offset) high = middle
      else low = middle + 1
    }
    return low
  }
}

function dataRecordsIn(batch: Batch): number {
  return batch.isControl ? 0 : batch.recordCount
}
