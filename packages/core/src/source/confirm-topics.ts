import type { Cluster } from '../cluster/cluster.ts'
import type { RetryOptions } from '../cluster/retry.ts'
import { topicsOf } from '../topic-partition.ts'
import { settlesWithin } from '../waits.ts'
import type { Ownership } from './ownership.ts'

/** Nobody deletes a topic and makes it again in less. */
const FRESH_MS = 25
/** A hand-over's commit has only seconds, and the broker asked first may be silent. */
const PATIENCE_MS = 500

/**
 * A commit names its topic, not the topic's id, so it would land on a new topic of the same name. This resolves once a
 * broker has just vouched for each owned topic, which a busy partition's fetches do anyway, or its partitions have gone.
 * It fails after `default.api.timeout.ms`, and may leave a request behind, which `options.signal` ends.
 */
export async function confirmTopics(cluster: Cluster, ownership: Ownership, options: RetryOptions): Promise<void> {
  const since = performance.now() - FRESH_MS
  const { confirmedAt } = ownership.fetcher
  const unconfirmed = (): string[] =>
    topicsOf(ownership.cursors).filter((topic) => (confirmedAt.get(topic) ?? -Infinity) < since)
  const topics = unconfirmed()
  if (topics.length === 0) return
  const ask = (signal: AbortSignal): Promise<unknown> => cluster.metadataOnce(topics, signal, PATIENCE_MS)
  const answer = cluster.retry('confirm the topics', ask, options)
  for (let answered = false; !answered;) {
    answered = await settlesWithin(PATIENCE_MS, answer)
    // Fetches may have vouched for them meanwhile, or the partitions have gone.
    if (unconfirmed().length === 0) return
  }
  await answer
  for (const topic of topics) confirmedAt.set(topic, performance.now())
}
