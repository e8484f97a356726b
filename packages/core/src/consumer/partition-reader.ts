import type { HeddleError } from '../errors.ts'
import { Refetches } from '../fetch/refetches.ts'
import { lower } from '../offsets.ts'
import type { Chunk } from '../records/chunk.ts'
import { BatchError, ChunkReader, type ReadLimits } from '../records/chunk-reader.ts'
import type { KafkaRecord } from '../records/record.ts'
import type { RecordDecoder } from '../records/record-decoder.ts'
import type { Segment } from '../records/segment.ts'
import type { OwnedPartition, SeekTarget } from '../source/owned-partition.ts'

export interface ReaderHost<Key, Value> {
  readonly decoder: RecordDecoder<Key, Value>
  readonly limits: ReadLimits
  /** The most records that async deserializers work on at once, for one partition. */
  readonly lookahead: number
  /** The reader may have something to return now. */
  offer(reader: PartitionReader<Key, Value>): void
}

type Decoded<Key, Value> = KafkaRecord<Key, Value> | Promise<KafkaRecord<Key, Value>>

/** Records that async deserializers are working on, from the segment's index `from` on. */
interface Lookahead<Key, Value> {
  readonly from: number
  results: PromiseSettledResult<KafkaRecord<Key, Value>>[] | undefined
  /** The index of the last record whose error the caller was given. */
  raisedAt?: number
}

/** Turns one partition's chunks into records, just before they are returned. */
export class PartitionReader<Key, Value> {
  readonly owned: OwnedPartition
  paused = false
  /** It was taken away, not given up. */
  isLost = false
  /** The first uncommitted record that the last poll returned, until the caller comes back for more. */
  inHandFrom: bigint | undefined
  /** An offset was committed by hand, and reading has not moved since: auto-commit must not overwrite it. */
  isCommittedByHand = false
  readonly #host: ReaderHost<Key, Value>
  #chunk: Chunk | undefined
  #chunkReader: ChunkReader | undefined
  /** Always has a record left at `#index`. */
  #segment: Segment | undefined
  #index = 0
  /** The position within an open chunk, between two segments. */
  #resumeAt = 0n
  #lookahead: Lookahead<Key, Value> | undefined
  #halt: HeddleError | undefined
  #sought: SeekTarget | undefined
  #refetches = new Refetches()

  constructor(owned: OwnedPartition, host: ReaderHost<Key, Value>) {
    this.owned = owned
    this.#host = host
  }

  /** The offset of the next record to return. */
  get position(): bigint | undefined {
    if (this.#segment) return this.#segment.offset(this.#index)
    return this.#chunk ? this.#resumeAt : this.owned.position
  }

  /** The position, or the seek that is still being looked up. */
  get place(): SeekTarget | undefined {
    return this.position ?? this.#sought
  }

  /** The position without the records that the caller may still be working on. */
  get processed(): bigint | undefined {
    const { position, inHandFrom } = this
    return position === undefined ? undefined : lower(position, inHandFrom ?? position)
  }

  /**
   * Appends records until there are `max`, or its chunk ends. Returns whether it may have more right away.
   * Throws at a record or batch that cannot be read, and does so again each time until a seek.
   */
  read(records: KafkaRecord<Key, Value>[], max: number): boolean {
    while (records.length < max) {
      const segment = this.#segment ?? this.#nextSegment()
      if (!segment) return false
      const end = this.#index + Math.min(this.#readable(segment), max - records.length)
      const isWaiting = this.#lookahead ? this.#collect(segment, records, end) : this.#decode(segment, records, end)
      if (isWaiting) return false
      if (this.#index === segment.count && this.#endSegment(segment)) break
    }
    return true
  }

  get isBetweenChunks(): boolean {
    return this.#chunk === undefined
  }

  seek(target: SeekTarget): void {
    this.#sought = target
    this.isCommittedByHand = false
    if (this.#lookahead?.raisedAt !== this.#index) this.#lookahead = undefined
    const segment = this.#segment
    // Stepping over a record needs no new fetch, and those after a bad one need no new decoding.
    if (segment && this.owned.truncatedAt === undefined && target === segment.offset(this.#index) + 1n) {
      if (++this.#index === segment.count) this.#endSegment(segment)
      return
    }
    this.drop()
    this.#refetches = new Refetches()
    this.owned.seek(target)
  }

  /** The caller has committed `offset`, so it is done with the records in hand below it. */
  doneBelow(offset: bigint): void {
    if (this.inHandFrom !== undefined && this.inHandFrom < offset) this.inHandFrom = offset
  }

  /** The log was truncated. Records of the open chunk that lie below the cut are fetched again. */
  rewound(): void {
    const { position, owned } = this
    this.drop()
    if (position !== undefined && owned.position !== undefined && position < owned.position) owned.seek(position)
  }

  /** Forgets the open chunk. */
  drop(): void {
    if (this.#chunk) this.owned.release(this.#chunk)
    this.#chunk = this.#chunkReader = this.#segment = this.#lookahead = this.#halt = undefined
  }

  /** How many records may be read now. After a truncation they go one by one, up to the cut, where it throws. */
  #readable(segment: Segment): number {
    const { truncatedAt, error } = this.owned
    if (truncatedAt === undefined) return segment.count - this.#index
    if (segment.offset(this.#index) >= truncatedAt) throw error
    return 1
  }

  /** Returns whether it has to wait for an async deserializer. */
  #decode(segment: Segment, records: KafkaRecord<Key, Value>[], end: number): boolean {
    const { decoder } = this.#host
    let i = this.#index
    try {
      for (; i < end; i++) {
        const record = decoder.decode(segment, i)
        if (record instanceof Promise) {
          this.#decodeAhead(segment, i, Math.min(segment.count - i, this.#host.lookahead), [record])
          return true
        }
        records.push(record)
      }
      return false
    } finally {
      this.#index = i
    }
  }

  /**
   * Decodes `length` records, apart from those that are `known`. Waits outside `read`, so that a slow deserializer holds
   * up neither other partitions nor a poll's timeout.
   */
  #decodeAhead(segment: Segment, from: number, length: number, known: (Decoded<Key, Value> | undefined)[]): void {
    const lookahead: Lookahead<Key, Value> = { from, results: undefined }
    const pending = Array.from({ length }, async (_, i) => known[i] ?? this.#host.decoder.decode(segment, from + i))
    this.#lookahead = lookahead
    void Promise.allSettled(pending).then((results) => {
      lookahead.results = results
      if (this.#lookahead === lookahead) this.#host.offer(this)
    })
  }

  #collect(segment: Segment, records: KafkaRecord<Key, Value>[], end: number): boolean {
    const lookahead = this.#lookahead!
    const { from, results, raisedAt } = lookahead
    if (!results) return true
    if (raisedAt === this.#index) {
      // The caller tries the record again. Whatever made it fail may have failed later ones too.
      const rest = results.slice(raisedAt - from).map((each) => (each.status === 'fulfilled' ? each.value : undefined))
      this.#decodeAhead(segment, raisedAt, rest.length, rest)
      return true
    }
    for (; this.#index < Math.min(end, from + results.length); this.#index++) {
      const result = results[this.#index - from]!
      if (result.status === 'fulfilled') records.push(result.value)
      else {
        // Behind other records, the error is left for the next poll to raise.
        if (records.length === 0) lookahead.raisedAt = this.#index
        throw result.reason
      }
    }
    if (this.#index === from + results.length) this.#lookahead = undefined
    return false
  }

  /** Returns whether the chunk ended with it. */
  #endSegment(segment: Segment): boolean {
    this.#segment = this.#lookahead = undefined
    this.#resumeAt = segment.offset(segment.count - 1) + 1n
    if (this.#chunkReader!.done) this.drop()
    return this.isBetweenChunks
  }

  #nextSegment(): Segment | undefined {
    if (this.#halt) throw this.#halt
    for (;;) {
      if (!this.#chunk && !this.#openChunk()) return undefined
      try {
        this.#segment = this.#chunkReader!.next()
      } catch (error) {
        if (!(error instanceof BatchError)) throw error
        this.#refetchOrHalt(error)
        return undefined
      }
      this.#index = 0
      if (this.#segment) return this.#segment
      this.drop()
    }
  }

  #openChunk(): boolean {
    this.#chunk = this.owned.take()
    if (!this.#chunk) {
      if (this.owned.error) throw this.owned.error
      return false
    }
    this.#chunkReader = new ChunkReader(this.#chunk, this.#host.limits)
    this.#resumeAt = this.#chunk.baseOffset
    return true
  }

  #refetchOrHalt(error: BatchError): void {
    const offset = this.#resumeAt
    if (!this.#refetches.allow(error.code, offset)) {
      this.#halt = error
      throw error
    }
    this.drop()
    this.owned.seek(offset)
  }
}
