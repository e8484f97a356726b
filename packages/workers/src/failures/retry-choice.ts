import { MAX_TIMER_MS } from '@heddle/core/waits'
import type { ErrorChoice } from '../handler/handler.ts'
import { isNonRetryable } from '../handler/handler-errors.ts'
import type { FailureOutcome, RetrySettings, WorkerSettings } from '../protocol/settings.ts'

export interface Failure {
  readonly error: unknown
  /** When it happened, in ms since the epoch. Backoff counts from here. */
  readonly at: number
  /** The record's thread died or had to be replaced. */
  readonly killedThread?: boolean
  /** It befell a batch of several records, any of which may be at fault. */
  readonly shared?: boolean
}

export interface Verdict {
  readonly outcome: FailureOutcome
  /** Whether the record runs again. A blocked one does, unless that is known to be useless or harmful. */
  readonly again: boolean
}

type Policy = Pick<WorkerSettings, 'retry' | 'delivery' | 'deadLetterTopic'>

/** What follows a record's `attempt`th failure, given what `onError` chose. */
export function judge(failure: Failure, attempt: number, choice: ErrorChoice | undefined, policy: Policy): Verdict {
  const { code } = Object(failure.error) as { code?: unknown }
  const transient = isTransient(failure.error)
  const canDeadLetter = policy.deadLetterTopic !== undefined
  if (choice === 'stop' || choice === 'skip') return { outcome: choice, again: false }
  if (choice === 'dead-letter' && canDeadLetter) return { outcome: choice, again: false }
  // Trouble in a deserializer's own service says nothing about the record, and its handler has not run.
  if (transient && code === 'HEDDLE_DESERIALIZATION') return { outcome: 'retry', again: true }
  if (policy.delivery === 'at-most-once') return { outcome: canDeadLetter ? 'dead-letter' : 'lost', again: false }
  if (choice === 'retry') return { outcome: 'retry', again: true }
  const exhausted = attempt >= policy.retry.maxAttempts
  if (transient) return { outcome: exhausted ? 'blocked' : 'retry', again: true }
  const hopeless = isNonRetryable(failure.error) || code === 'HEDDLE_DESERIALIZATION'
  if (!hopeless && !exhausted && choice === undefined) return { outcome: 'retry', again: true }
  if (canDeadLetter) return { outcome: 'dead-letter', again: false }
  return { outcome: 'blocked', again: !hopeless && failure.killedThread !== true }
}

/** The error says that the record is not at fault. */
export function isTransient(error: unknown): boolean {
  return (Object(error) as { transient?: unknown }).transient === true
}

/** It would meet any record. A missing topic or partition to write to may concern just one. */
export function isOutage(error: unknown): boolean {
  const { code } = Object(error) as { code?: unknown }
  return isTransient(error) && code !== 'HEDDLE_UNKNOWN_TOPIC' && code !== 'HEDDLE_INVALID_OUTPUT'
}

/** The delay after the `attempt`th failure: what the error asks for, or else doubling, less up to a quarter of jitter. */
export function backoffMs(error: unknown, attempt: number, retry: RetrySettings, random: number): number {
  const asked = (Object(error) as { retryAfterMs?: unknown }).retryAfterMs
  if (typeof asked === 'number' && asked >= 0) return Math.min(asked, MAX_TIMER_MS)
  const doublings = Math.min(Math.max(attempt - 1, 0), 40)
  return Math.min(retry.initialDelayMs * 2 ** doublings, retry.maxDelayMs) * (1 - random / 4)
}
