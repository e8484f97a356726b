import type { HeddleError } from '../errors.ts'
import type { Chunk } from '../records/chunk.ts'
import type { PartitionOffset, TopicPartition } from '../topic-partition.ts'

export type SeekTarget = bigint | 'earliest' | 'latest' | Date

/** One assignment of one partition. Each assignment gets a fresh object, and a released one yields nothing. */
export interface OwnedPartition extends TopicPartition {
  /** The group's offset: loaded before `assigned` is called, and updated by each acknowledged commit. */
  readonly committed: PartitionOffset | undefined
  /** Where the next `take` continues. Undefined while a reset or a seek is being looked up. */
  readonly position: bigint | undefined
  /** The end of the readable log as last seen: the last stable offset under `read_committed`. */
  readonly endOffset: bigint | undefined
  /** This partition's present share of the byte budget. */
  readonly share: number
  /** Bytes of its chunks that are not yet released, plus what `hold` added. */
  readonly bufferedBytes: number
  /** Why fetching makes no headway, in words for an operator. Undefined when all is well. */
  readonly waitingFor: string | undefined
  /** Why fetching has stopped. A seek clears it, and `HEDDLE_AUTHORIZATION` also clears once a fetch is allowed. */
  readonly error: HeddleError | undefined
  /** Set with an `error` that reports a truncation: records taken from this offset on must not be delivered. */
  readonly truncatedAt: bigint | undefined
  /** The highest leader epoch of any record fetched so far, or −1. */
  readonly latestEpoch: number

  /** The next fetched chunk, if any. Its bytes count against the budget until `release`. */
  take(): Chunk | undefined
  /** Returns a taken chunk's memory to the pool. Call it once per chunk, even after a seek or a revocation. */
  release(chunk: Chunk): void
  /** Charges bytes kept elsewhere, such as inflated records, to this partition's share. Negative to refund. */
  hold(bytes: number): void
  /** Drops chunks not yet taken and replies in flight, and continues from `target`. */
  seek(target: SeekTarget): void
  /** Withholds further fetches. What is already fetched stays, and can be taken. */
  pause(): void
  resume(): void
  /** The leader epoch of the record before `offset`, or −1 if unknown. Committed, it lets the next owner see a truncation. */
  epochBefore(offset: bigint): number
  /** Where the records of later leader epochs begin, if any have been fetched. */
  endOfEpoch(epoch: number): bigint | undefined
}

/** What the chunk source tells its one user: `Consumer` or the processor. */
export interface SourceListener {
  /**
   * Fetching for these starts when the promise settles, so that a seek made here wastes nothing. `interrupted` has the
   * lost assignments of those whose topic only seemed deleted: their offsets still hold.
   */
  assigned(partitions: readonly OwnedPartition[], interrupted?: readonly OwnedPartition[]): Promise<void>
  /**
   * Commits are still accepted, and heartbeats go on. `deadline` aborts shortly before the group would evict this
   * member; the source then moves on without waiting.
   */
  revoked(partitions: readonly OwnedPartition[], deadline: AbortSignal): Promise<void>
  /** Others may own these already, or their topic was `deleted`. Commits for them are no longer sent. */
  lost(partitions: readonly OwnedPartition[], deleted?: boolean): Promise<void>
  /** A chunk can be taken, or `position`, `endOffset` or `error` changed. Never called from inside a partition's method. */
  changed(partition: OwnedPartition): void
  /** The log was truncated below the position: chunks taken so far are void, and reading goes on from `position`. */
  rewound(partition: OwnedPartition): void
  /** The source cannot go on. Called once; `close` must still be called. */
  failed(error: HeddleError): void
}
