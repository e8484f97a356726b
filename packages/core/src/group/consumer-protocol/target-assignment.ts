import type { TopicPartition } from '../../topic-partition.ts'
import type { TopicDescription, TopicIdPartitions } from '../coordinator.ts'

/** The broker's assignment, which goes by topic id, and its translation to and from names. */
export class TargetAssignment {
  /** Some of its ids have no name yet. */
  incomplete = false
  #topics: readonly TopicIdPartitions[] = []
  #key: string | undefined
  #resolvedCount: number | undefined
  /** By name. Kept after a topic is deleted, for as long as its partitions may be held. */
  readonly #ids = new Map<string, string>()

  /** Returns whether that is news. */
  set(topics: readonly TopicIdPartitions[]): boolean {
    const lines = topics.map(({ topicId, partitions }) => `${topicId} ${partitions.toSorted((a, b) => a - b)}`)
    const key = lines.sort().join('\n')
    if (key === this.#key) return false
    this.#key = key
    this.#topics = topics
    this.#resolvedCount = undefined
    return true
  }

  clear(): void {
    this.#key = undefined
    this.#topics = []
    this.#ids.clear()
    this.incomplete = false
  }

  /** The part that has names, if it has changed since the last call. */
  resolve(known: ReadonlyMap<string, TopicDescription>): TopicPartition[] | undefined {
    if (this.#key === undefined || (this.#resolvedCount !== undefined && !this.incomplete)) return undefined
    const names = new Map<string | undefined, string>([
      ...this.#ids.entries().map(([name, id]) => [id, name] as const),
      ...known.values().map(({ id, name }) => [id, name] as const),
    ])
    const resolved = this.#topics.filter(({ topicId }) => names.has(topicId))
    this.incomplete = resolved.length < this.#topics.length
    if (resolved.length === this.#resolvedCount) return undefined
    this.#resolvedCount = resolved.length
    for (const { topicId } of resolved) this.#ids.set(names.get(topicId)!, topicId)
    return resolved.flatMap(({ topicId, partitions }) =>
      partitions.map((partition) => ({ topic: names.get(topicId)!, partition })),
    )
  }

  /**
   * What to report as owned: all that is held, and all that may be taken before the next reply. The broker hands on
   * at once whatever it wants back and does not find here.
   */
  claims(held: readonly TopicPartition[]): TopicIdPartitions[] {
    const claims = new Map(this.#topics.map(({ topicId, partitions }) => [topicId, new Set(partitions)]))
    for (const { topic, partition } of held) claims.getOrInsert(this.#ids.get(topic)!, new Set()).add(partition)
    return [...claims].map(([topicId, partitions]) => ({ topicId, partitions: [...partitions] }))
  }
}
