import type { Cluster } from '../cluster/cluster.ts'
import { HeddleError } from '../errors.ts'
import { topicsOf } from '../topic-partition.ts'
import { abortable, withDeadline } from '../waits.ts'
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

  constructor(cluster: Cluster, ownership: Ownership) {
    this.#cluster = cluster
    this.#ownership = ownership
  }

  /** Callers pass in the order in which they came. */
  pass(signal: AbortSignal | undefined): Promise<void> {
    const since = performance.now() - FRESH_MS
    const earlier = this.#check
    const timeoutMs = this.#cluster.config.kafka['default.api.timeout.ms']
    const expired = (): Error =>
      new HeddleError('HEDDLE_REQUEST_TIMEOUT', `Could not commit in ${timeoutMs} ms: no broker confirmed the topics`)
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
    const { confirmedAt } = this.#ownership.fetcher
    const topics = topicsOf(this.#ownership.cursors).filter((topic) => (confirmedAt.get(topic) ?? -Infinity) < since)
    if (topics.length === 0) return
    // If every broker fails, so will the commit's first attempts, and it says better what it is waiting for.
    await this.#cluster.metadataOnce(topics, deadline, PATIENCE_MS).catch(() => deadline.throwIfAborted())
    for (const topic of topics) confirmedAt.set(topic, performance.now())
  }
}
