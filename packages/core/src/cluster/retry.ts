import { setTimeout as delay } from 'node:timers/promises'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { isTransient } from './kafka-error.ts'

/** Rejects with the signal's own reason, which keeps a coded error coded. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await delay(ms, undefined, { signal }).catch(() => signal?.throwIfAborted())
}

/** Stops waiting for `promise` when `signal` aborts. The work behind it goes on. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort, { once: true })
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/** Runs `work` with a signal that aborts when any of `signals` does, or with `expired()` after `ms`. */
export async function withDeadline<T>(
  ms: number,
  expired: () => Error,
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const timer = Number.isFinite(ms) ? setTimeout(() => controller.abort(expired()), ms) : undefined
  // Listeners rather than AbortSignal.any, which leaves a trace on a long-lived signal for each call.
  const follow = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason)
  for (const signal of signals) signal?.addEventListener('abort', follow)
  if (signals.some((signal) => signal?.aborted)) follow()
  try {
    return await work(controller.signal)
  } finally {
    clearTimeout(timer)
    for (const signal of signals) signal?.removeEventListener('abort', follow)
  }
}

/** Waits for `promise` for at most `ms`, or until `signal` aborts, and says whether it settled. Never rejects. */
export function settlesWithin(ms: number, promise: Promise<unknown>, signal?: AbortSignal): Promise<boolean> {
  return withDeadline(ms, Error, [signal], (deadline) => abortable(Promise.allSettled([promise]), deadline)).then(
    () => true,
    () => false,
  )
}

/**
 * Resolves with the first attempt to succeed. The next one starts when one fails in a way that `mayGoOn`, or takes
 * over `patienceMs`; a slow one can still win.
 */
export function firstSuccess<T>(
  attempts: readonly (() => Promise<T>)[],
  mayGoOn: (error: unknown) => boolean,
  patienceMs: number,
): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>()
  const untried = [...attempts]
  let failures = 0
  let timer: NodeJS.Timeout | undefined
  const next = (): void => {
    clearTimeout(timer)
    if (untried.length > 1 && Number.isFinite(patienceMs)) timer = setTimeout(next, patienceMs)
    const attempt = untried.shift()
    attempt?.().then(resolve, (error) => (mayGoOn(error) && ++failures < attempts.length ? next() : reject(error)))
  }
  next()
  return promise.finally(() => {
    clearTimeout(timer)
    untried.length = 0
  })
}

/** Pauses that double from `<kind>.backoff.ms` to `<kind>.backoff.max.ms`, with Kafka's 20% of jitter. */
export class Backoff {
  readonly #firstMs: number
  readonly #maxMs: number
  #failures = 0

  constructor({ kafka }: Pick<ClientConfig, 'kafka'>, kind: 'retry' | 'reconnect' = 'retry') {
    this.#firstMs = kafka[`${kind}.backoff.ms`]
    this.#maxMs = kafka[`${kind}.backoff.max.ms`]
  }

  nextMs(): number {
    const grown = this.#firstMs * 2 ** Math.min(this.#failures++, 30)
    return Math.min(grown, this.#maxMs) * (0.8 + 0.4 * Math.random())
  }

  wait(signal?: AbortSignal): Promise<void> {
    return sleep(this.nextMs(), signal)
  }

  reset(): void {
    this.#failures = 0
  }
}

export interface RetryOptions {
  signal?: AbortSignal | undefined
  /** Defaults to `default.api.timeout.ms`. `Infinity` goes on until the signal aborts. */
  timeoutMs?: number
  /** Told of each failure that will be retried. */
  onRetry?: (error: HeddleError) => void
}

/** Repeats `attempt` while it fails with a transient error. `action` completes "Could not …". */
export function retry<T>(
  config: Pick<ClientConfig, 'kafka'>,
  action: string,
  attempt: (signal: AbortSignal) => Promise<T>,
  { signal, timeoutMs = config.kafka['default.api.timeout.ms'], onRetry }: RetryOptions = {},
): Promise<T> {
  let last: HeddleError | undefined
  const expired = (): HeddleError =>
    new HeddleError(
      'HEDDLE_REQUEST_TIMEOUT',
      `Could not ${action} in ${timeoutMs} ms${last ? `. ${last.message}` : ''}`,
      {
        cause: last,
      },
    )
  return withDeadline(timeoutMs, expired, [signal], async (deadline) => {
    for (const backoff = new Backoff(config); ; await backoff.wait(deadline)) {
      deadline.throwIfAborted()
      try {
        return await attempt(deadline)
      } catch (error) {
        if (deadline.aborted || !isTransient(error)) throw error
        last = error
        onRetry?.(error)
      }
    }
  })
}
