import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import type { ReadLimits } from '../records/chunk-reader.ts'
import type { KafkaRecord } from '../records/record.ts'
import type { RecordDecoder } from '../records/record-decoder.ts'
import type { OwnedPartition, SeekTarget } from '../source/owned-partition.ts'
import { partitionName, type TopicPartition } from '../topic-partition.ts'
import { abortable, MAX_TIMER_MS } from '../waits.ts'
import { PartitionReader, type ReaderHost } from './partition-reader.ts'

interface Bookmark<Key, Value> {
  readonly reader: PartitionReader<Key, Value>
  /** Noted beforehand, since a removed reader forgets how far it was in its chunk. */
  readonly place: SeekTarget | undefined
}

/** The records of all assigned partitions, in turns of a chunk, and which of them the caller has in hand. */
export class RecordFeed<Key, Value> implements ReaderHost<Key, Value> {
  readonly decoder: RecordDecoder<Key, Value>
  readonly limits: ReadLimits
  readonly lookahead: number
  /** Records that an interceptor made of the one in hand, and that iteration has yet to return. */
  undelivered: KafkaRecord<Key, Value>[] = []
  readonly #isDeleted: (partition: TopicPartition) => boolean
  readonly #readers = new Map<string, PartitionReader<Key, Value>>()
  /** Those that may have something to return, in the order of their turns. */
  readonly #ready = new Set<PartitionReader<Key, Value>>()
  readonly #inHand: PartitionReader<Key, Value>[] = []
  readonly #waiters = new Set<() => void>()
  readonly #bookmarks = new WeakMap<OwnedPartition, Bookmark<Key, Value>>()

  constructor(
    { kafka, maxInflatedBatchBytes }: ClientConfig,
    decoder: RecordDecoder<Key, Value>,
    isDeleted: (partition: TopicPartition) => boolean,
  ) {
    this.#isDeleted = isDeleted
    this.decoder = decoder
    this.limits = { checkCrcs: kafka['check.crcs'], maxInflatedBatchBytes }
    this.lookahead = kafka['max.poll.records']
  }

  /** Those that were removed while the caller had records of theirs in hand. */
  get goneInHand(): PartitionReader<Key, Value>[] {
    return this.#inHand.filter((reader) => reader.inHandFrom !== undefined && this.find(reader.owned) !== reader)
  }

  get readers(): PartitionReader<Key, Value>[] {
    return [...this.#readers.values()]
  }

  find(partition: TopicPartition): PartitionReader<Key, Value> | undefined {
    return this.#readers.get(partitionName(partition))
  }

  /** Those of `partitions` whose very assignment is still being read. */
  held(partitions: readonly OwnedPartition[]): OwnedPartition[] {
    return partitions.filter((owned) => this.find(owned)?.owned === owned)
  }

  need(partition: TopicPartition): PartitionReader<Key, Value> {
    const reader = this.find(partition)
    if (reader) return reader
    const name = partitionName(partition)
    if (this.#isDeleted(partition)) {
      throw new HeddleError(
        'HEDDLE_UNKNOWN_TOPIC',
        `The topic of ${name} was deleted. Reading resumes if it is made again`,
      )
    }
    throw new HeddleError('HEDDLE_INVALID_STATE', `${name} is not assigned to this consumer`)
  }

  add(partitions: readonly OwnedPartition[]): void {
    for (const owned of partitions) this.#readers.set(partitionName(owned), new PartitionReader(owned, this))
  }

  remove(partitions: readonly OwnedPartition[], isLost = false): void {
    for (const owned of this.held(partitions)) {
      const reader = this.need(owned)
      this.#readers.delete(partitionName(owned))
      this.#ready.delete(reader)
      reader.isLost = isLost
      reader.drop()
    }
    this.notify()
  }

  /** Notes where these are, before they are removed. */
  bookmark(partitions: readonly OwnedPartition[]): void {
    for (const owned of partitions) {
      const reader = this.need(owned)
      this.#bookmarks.set(owned, { reader, place: reader.place })
    }
  }

  /** Makes the present readers of these partitions go on from the bookmarks of their `earlier` assignments. */
  restore(earlier: readonly OwnedPartition[]): void {
    for (const { reader: former, place } of earlier.flatMap((owned) => this.#bookmarks.get(owned) ?? [])) {
      const reader = this.need(former.owned)
      if (place !== undefined) reader.seek(place)
      // Or auto-commit would cover records that the caller is still working on.
      reader.inHandFrom = former.inHandFrom
      former.inHandFrom = undefined
      if (reader.inHandFrom !== undefined) this.#inHand.push(reader)
      reader.isCommittedByHand = former.isCommittedByHand
      this.setPaused(reader, former.paused)
    }
  }

  offer(reader: PartitionReader<Key, Value>): void {
    if (!reader.paused) this.#ready.add(reader)
    this.notify()
  }

  setPaused(reader: PartitionReader<Key, Value>, paused: boolean): void {
    reader.paused = paused
    this.#ready.delete(reader)
    if (paused) reader.owned.pause()
    else reader.owned.resume()
    this.offer(reader)
  }

  /** Up to `max` records, which are then in hand. A partition's error is thrown only when no record precedes it. */
  take(max: number): KafkaRecord<Key, Value>[] {
    const records: KafkaRecord<Key, Value>[] = []
    for (const reader of this.#ready) {
      const first = records.length
      try {
        const hasMore = reader.read(records, max)
        if (!hasMore || reader.isBetweenChunks) this.#ready.delete(reader)
        if (hasMore) this.#ready.add(reader)
      } catch (error) {
        if (records.length > 0) break
        // To the back of the line, so that a caller who polls on still gets the other partitions.
        this.#ready.delete(reader)
        this.#ready.add(reader)
        throw error
      } finally {
        if (records.length > first && reader.inHandFrom === undefined) {
          reader.inHandFrom = records[first]!.offset
          this.#inHand.push(reader)
        }
      }
      if (records.length >= max) break
    }
    return records
  }

  /** The caller is done with what it had in hand. */
  handBack(): void {
    if (this.undelivered.length > 0) this.#putBack()
    for (let reader = this.#inHand.pop(); reader; reader = this.#inHand.pop()) {
      reader.inHandFrom = undefined
      reader.isCommittedByHand = false
    }
  }

  /** The record in hand was returned only in part, so it is read again. */
  #putBack(): void {
    this.undelivered = []
    for (const reader of this.#inHand) {
      if (this.find(reader.owned) === reader && reader.processed !== reader.position) reader.seek(reader.processed!)
    }
  }

  /** Resolves at the next `notify`, or after `ms`. */
  news(ms: number, signal?: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const timer = ms <= MAX_TIMER_MS ? setTimeout(resolve, ms) : undefined
    this.#waiters.add(resolve)
    return abortable(promise, signal).finally(() => {
      clearTimeout(timer)
      this.#waiters.delete(resolve)
    })
  }

  notify(): void {
    for (const waiter of this.#waiters) waiter()
  }
}
