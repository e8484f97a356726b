import type { Cluster } from '../cluster/cluster.ts'
import { HeddleError } from '../errors.ts'
import { topicsOf } from '../topic-partition.ts'
import { abortable, settlesWithin, withDeadline } from '../waits.ts'
import type { Ownership } from './ownership.ts'

/** Nobody deletes a topic and makes it again in less. */
const FRESH_MS = 25
/** A hand-over's commit has only seconds, and the broker asked first may be silent. */
const PATIENCE_MS = 500

/**
 * A commit names its topic, not the topic's id, so it would land on a new topic of the same name. Before a commit,
 * this makes sure that a broker has just vouched for each topic, which a busy partition's fetches do anyway.
 */
export class CommitGate {
  readonly #cluster: Cluster
  readonly #ownership: Ownership
  #check: Promise<void> = Promise.resolve()
  /** Why the latest check had to ask again. */
  #trouble: string | undefined

  constructor(cluster: Cluster, ownership: Ownership) {
    this.#cluster = cluster
    this.#ownership = ownership
  }

  /** Callers pass in the order in which they came. */
  pass(signal: AbortSignal | undefined): Promise<void> {
    const since = performance.now() - FRESH_MS
    const earlier = this.#check
    const timeoutMs = this.#cluster.config.kafka['default.api.timeout.ms']
    const expired = (): Error => {
      const reason = this.#trouble ?? 'no broker confirmed the topics'
      return new HeddleError('HEDDLE_REQUEST_TIMEOUT', `Could not commit in ${timeoutMs} ms: ${reason}`)
    }
    const passed = withDeadline(timeoutMs, expired, [signal], async (deadline) => {
      await abortable(earlier, deadline)
      await this.#confirm(since, deadline)
    })
    this.#check = passed.catch(() => earlier)
    return passed
  }

  /** Resolves after all who are at the gate have passed, or once `signal` aborts. */
  async cleared(signal: AbortSignal): Promise<void> {
    await abortable(this.#check, signal).catch(() => {})
  }

  async #confirm(since: number, deadline: AbortSignal): Promise<void> {
    const cluster = this.#cluster
    const { confirmedAt } = this.#ownership.fetcher
    const unconfirmed = (): string[] =>
      topicsOf(this.#ownership.cursors).filter((topic) => (confirmedAt.get(topic) ?? -Infinity) < since)
    const topics = unconfirmed()
    if (topics.length === 0) return
    const over = new AbortController()
    const ask = (signal: AbortSignal): Promise<unknown> => cluster.metadataOnce(topics, signal, PATIENCE_MS)
    const onRetry = ({ message }: HeddleError): void => {
      this.#trouble = message
    }
    this.#trouble = undefined
    const answer = cluster.retry('confirm the topics', ask, { signal: over.signal, timeoutMs: Infinity, onRetry })
    try {
      for (let answered = false; !answered;) {
        answered = await settlesWithin(PATIENCE_MS, answer, deadline)
        deadline.throwIfAborted()
        // Fetches may have vouched for them meanwhile, or the partitions have gone.
        if (unconfirmed().length === 0) return
      }
      await answer
    } finally {
      over.abort()
    }
    for (const topic of topics) confirmedAt.set(topic, performance.now())
  }
}
