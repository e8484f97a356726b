import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { sleep, withDeadline } from '../waits.ts'
import { isTransient } from './kafka-error.ts'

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

type BackoffKind = 'retry' | 'reconnect'

/** The pause after `failures` earlier failures in a row. It doubles from `<kind>.backoff.ms` to `<kind>.backoff.max.ms`. */
export function backoffMs(
  { kafka }: Pick<ClientConfig, 'kafka'>,
  failures: number,
  kind: BackoffKind = 'retry',
): number {
  return Math.min(kafka[`${kind}.backoff.ms`] * 2 ** Math.min(failures, 30), kafka[`${kind}.backoff.max.ms`])
}

/** One such pause after another, with Kafka's 20% of jitter. */
export class Backoff {
  readonly #config: Pick<ClientConfig, 'kafka'>
  readonly #kind: BackoffKind
  #failures = 0

  constructor(config: Pick<ClientConfig, 'kafka'>, kind: BackoffKind = 'retry') {
    this.#config = config
    this.#kind = kind
  }

  nextMs(): number {
    return backoffMs(this.#config, this.#failures++, this.#kind) * (0.8 + 0.4 * Math.random())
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
