import { setTimeout as sleep } from 'node:timers/promises'
import { HeddleError } from '@heddle/core/errors'
import { duration, type Rule, whole } from '../option-rules.ts'

export interface WaitOptions {
  /** Default 10 seconds. */
  readonly timeoutMs?: number
  readonly signal?: AbortSignal
}

export const waitRules: Record<keyof WaitOptions, Rule> = {
  timeoutMs: duration,
  signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
}

/** For a wait that also takes a `count`. */
export const countRules: Record<keyof WaitOptions | 'count', Rule> = { ...waitRules, count: whole(0) }

const POLL_MS = 5

/** Waits until `obstacle` names none. The last one that it named goes into the error. */
export async function waitFor(
  obstacle: () => string | undefined,
  { timeoutMs = 10_000, signal }: WaitOptions,
  closed: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + timeoutMs
  for (let reason = obstacle(); reason !== undefined; reason = obstacle()) {
    signal?.throwIfAborted()
    if (closed.aborted) throw new HeddleError('HEDDLE_INVALID_STATE', `The embedded broker was closed while ${reason}.`)
    if (performance.now() >= deadline) throw new HeddleError('HEDDLE_WAIT_TIMEOUT', `After ${timeoutMs} ms, ${reason}.`)
    await sleep(POLL_MS)
  }
}
