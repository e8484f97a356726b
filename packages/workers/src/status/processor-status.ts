import type { HeddleError } from '@heddle/core/errors'
import type { PartitionOffset, TopicPartition } from '@heddle/core/topic-partition'
import type { ErrorReport } from '../protocol/error-report.ts'
import type { Delivery, FailureOutcome, Ordering } from '../protocol/settings.ts'

export type ProcessorState = 'created' | 'starting' | 'running' | 'stopping' | 'stopped' | 'failed'

/**
 * - `idle`: nothing to do.
 * - `working`: its lowest unfinished offset moved in the last 10 seconds.
 * - `slow`: there is work, yet that offset has not moved for 10 seconds, and nothing has failed.
 * - `retrying`: the record at that offset failed, and has attempts left.
 * - `blocked`: a record has used up its attempts, or the partition cannot be read. It needs a person.
 */
export type PartitionActivity = 'idle' | 'working' | 'slow' | 'retrying' | 'blocked' | 'paused'

/** The record that holds a partition's commit back. Never its key or value. */
export interface BlockingRecord {
  readonly offset: bigint
  /** Failed attempts so far; 0 for a record that is only slow. */
  readonly attempts: number
  /** When it became the lowest unfinished record, or first failed, in ms since the epoch. */
  readonly since: number
  readonly error: ErrorReport | undefined
}

export interface PartitionStatus extends TopicPartition {
  readonly activity: PartitionActivity
  /** Why it is not moving, in words for an operator. */
  readonly waitingFor: string | undefined
  readonly committed: bigint | undefined
  /** The lowest unfinished offset. */
  readonly finished: bigint | undefined
  readonly end: bigint | undefined
  /** `end` less `finished`. */
  readonly lag: number | undefined
  readonly bufferedBytes: number
  readonly blocking: BlockingRecord | undefined
}

export interface ThreadStatus {
  readonly thread: number
  readonly state: 'starting' | 'running' | 'unresponsive'
  /** Handler calls in flight. */
  readonly inFlight: number
  /** The share of the last second in which its event loop was busy, from 0 to 1. */
  readonly utilization: number
  readonly handled: number
  readonly restarts: number
}

export interface Rebalance {
  readonly at: number
  readonly kind: 'assigned' | 'revoked' | 'lost'
  readonly generation: number
  readonly partitions: readonly TopicPartition[]
  readonly durationMs: number
  /** At most this many records were started here and will be handled again by the next owner. */
  readonly repeats: number
}

/** Counts since the start, over all threads. */
export interface Totals {
  /** Records whose handler succeeded. */
  handled: number
  emitted: number
  retries: number
  deadLetters: number
  skipped: number
  /** Records that at-most-once delivery gave up on. */
  lost: number
  commits: number
  commitFailures: number
  rebalances: number
  threadRestarts: number
}

/** A cumulative histogram of a sample of handler calls, failed ones too: as few as 1 in 128 when they start in quick succession. */
export interface HandlerTime {
  readonly buckets: readonly { readonly upToSeconds: number; readonly count: number }[]
  readonly count: number
  readonly sumSeconds: number
}

export interface ProcessorStatus {
  readonly state: ProcessorState
  readonly groupId: string
  readonly group: {
    readonly state: 'connecting' | 'joining' | 'stable' | 'closed'
    readonly generation: number
    readonly memberId: string
    readonly protocol: string | undefined
  }
  /** What the whole processor waits for, such as a broker or an output topic. */
  readonly waitingFor: string | undefined
  readonly ordering: Ordering
  readonly delivery: Delivery
  readonly concurrency: number
  readonly uptimeMs: number
  readonly totals: Readonly<Totals>
  /** The sum over this member's partitions. */
  readonly lag: number
  /** Under `untilEnd`, the offsets still to be finished; undefined otherwise, and until the ends are known. */
  readonly remaining: number | undefined
  readonly bufferedBytes: number
  readonly maxBufferedBytes: number
  readonly handlerTime: HandlerTime
  readonly partitions: readonly PartitionStatus[]
  /** One entry in the inline mode, for the main thread. */
  readonly threads: readonly ThreadStatus[]
  /** The last 20, oldest first. */
  readonly rebalances: readonly Rebalance[]
}

export interface Health {
  /** False only once the processor has stopped or failed. A blocked record is no reason to restart. */
  readonly live: boolean
  /** Running and in touch with its group, even with no partitions. */
  readonly ready: boolean
  /** The worst of the partitions' activities, with `paused` as idle. Never `idle` or `working` while lag sits unworked. */
  readonly activity: Exclude<PartitionActivity, 'paused'>
  readonly problems: readonly string[]
}

export interface RecordFailure extends TopicPartition {
  readonly offset: bigint
  readonly attempt: number
  readonly error: ErrorReport
  readonly outcome: FailureOutcome
}

export interface ProcessorEvents {
  state: [state: ProcessorState]
  /** Why the state became `failed`. Unlike Node's own `error` events, it needs no listener. */
  error: [error: HeddleError]
  rebalance: [rebalance: Rebalance]
  commit: [offsets: readonly PartitionOffset[]]
  commitFailed: [error: HeddleError]
  /** Each failed attempt, with what follows from it. */
  failure: [failure: RecordFailure]
  threadRestart: [event: { readonly thread: number; readonly error: ErrorReport }]
}
