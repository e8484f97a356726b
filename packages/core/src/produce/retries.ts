import type { Cluster } from '../cluster/cluster.ts'
import type { RetryOptions } from '../cluster/retry.ts'

const WARNING_INTERVAL_MS = 30_000

/** Retries a producer's requests, and keeps the reasons, so that it can say what it waits for. */
export class Retries {
  readonly #cluster: Cluster
  readonly #reasons = new Map<object, string>()
  #warnedAt = Number.NEGATIVE_INFINITY

  constructor(cluster: Cluster) {
    this.#cluster = cluster
  }

  /** The oldest reason that still holds. */
  get waitingFor(): string | undefined {
    return this.#reasons.values().next().value
  }

  /** `action` completes "Could not …". */
  note(waiter: object, action: string, error: Error): void {
    this.#reasons.set(waiter, `Kafka, to ${action}. ${error.message}`)
    if (performance.now() - this.#warnedAt < WARNING_INTERVAL_MS) return
    this.#warnedAt = performance.now()
    this.#cluster.config.log.warn({ reason: error.message }, `Could not ${action}; trying again`)
  }

  clear(waiter: object): void {
    this.#reasons.delete(waiter)
  }

  /** Repeats `attempt` while it fails in a way that may pass. */
  async run<T>(action: string, attempt: (signal: AbortSignal) => Promise<T>, options: RetryOptions): Promise<T> {
    const waiter = {}
    try {
      const onRetry = (error: Error): void => this.note(waiter, action, error)
      return await this.#cluster.retry(action, attempt, { ...options, onRetry })
    } finally {
      this.clear(waiter)
    }
  }
}
