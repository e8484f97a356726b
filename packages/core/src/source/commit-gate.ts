import type { Cluster } from '../cluster/cluster.ts'
import { topicsOf } from '../topic-partition.ts'
import { abortable, withDeadline } from '../waits.ts'
import type { Ownership } from './ownership.ts'

/** Nobody deletes a topic and makes it again in less. */
const FRESH_MS = 25
const CHECK_TIMEOUT_MS = 1000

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

  /** Callers pass in the order in which they came. Never rejects. */
  pass(): Promise<void> {
    const since = performance.now() - FRESH_MS
    this.#check = this.#check.then(() => this.#confirm(since))
    return this.#check
  }

  /** Resolves after all who are at the gate have passed, or once `signal` aborts. */
  async cleared(signal: AbortSignal): Promise<void> {
    await abortable(this.#check, signal).catch(() => {})
  }

  async #confirm(since: number): Promise<void> {
    const { confirmedAt } = this.#ownership.fetcher
    const topics = topicsOf(this.#ownership.cursors).filter((topic) => (confirmedAt.get(topic) ?? -Infinity) < since)
    if (topics.length === 0) return
    // Without an answer the commit goes ahead: the coordinator may well be up, and the topics unchanged.
    await withDeadline(CHECK_TIMEOUT_MS, Error, [], (signal) => this.#cluster.metadataOnce(topics, signal)).catch(
      () => {},
    )
    for (const topic of topics) confirmedAt.set(topic, performance.now())
  }
}
