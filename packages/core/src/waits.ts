import { setTimeout as delay } from 'node:timers/promises'

/** The longest delay that a timer takes. A longer one fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1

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
