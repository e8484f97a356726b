import type { CodecName } from '@heddle/core/records/batch-layout'
import type { ReadLimits } from '@heddle/core/records/chunk-reader'

export type Ordering = 'partition' | 'key' | 'none'
export type Delivery = 'at-least-once' | 'at-most-once' | 'exactly-once'

/** What follows from a failed attempt. `blocked` is a record with no attempts left and nowhere to go. */
export type FailureOutcome = 'retry' | 'blocked' | 'dead-letter' | 'skip' | 'lost' | 'stop'

export interface RetrySettings {
  readonly maxAttempts: number
  readonly initialDelayMs: number
  readonly maxDelayMs: number
}

export interface BatchLimits {
  readonly maxRecords: number
  readonly maxBytes: number
  readonly maxWaitMs: number
}

/** What can be changed while running. */
export interface Tuning {
  readonly concurrency: number
  readonly maxRecordsPerSecond: number
  readonly batch: BatchLimits
}

/** All that a thread knows of the processor's options. Plain data. */
export interface WorkerSettings {
  readonly groupId: string
  readonly threads: number
  readonly ordering: Ordering
  readonly delivery: Delivery
  readonly retry: RetrySettings
  readonly deadLetterTopic: string | undefined
  /** The source cluster's, since letters stay there wherever outputs go. */
  readonly deadLetterCodec: CodecName
  readonly timeoutMs: number
  readonly maxBufferedBytes: number
  readonly read: ReadLimits
  readonly output: { readonly codec: CodecName; readonly maxRecordBytes: number }
  /** Makes key hashes differ between processes, so that no fixed pair of keys always shares a lane. */
  readonly hashSeed: number
}

/** How long a handler has to obey its aborted signal before its thread is replaced. */
export function abortGraceMs(timeoutMs: number): number {
  return Math.min(Math.max(timeoutMs, 250), 5000)
}

/** How often threads and the watchdog look at the clock for timeouts. */
export function sweepIntervalMs(timeoutMs: number): number {
  return Math.min(Math.max(timeoutMs / 10, 5), 200)
}
