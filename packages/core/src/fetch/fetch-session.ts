import type { fetchV13 } from '@platformatic/kafka/apis'
import type { Cursor } from './cursor.ts'
import type { PartitionReply } from './fetch-reply.ts'

/** What one fetch asks of one partition. */
export interface PartitionAsk {
  readonly cursor: Cursor
  readonly offset: bigint
  readonly leaderEpoch: number
  readonly maxBytes: number
}

export interface SessionRequest {
  readonly id: number
  readonly epoch: number
  readonly topics: fetchV13.FetchRequestTopic[]
  readonly forgotten: { topicId: string; partitions: number[] }[]
}

/** A mirror of what the broker remembers of our fetches, so that each request and reply holds only what changed. */
export class FetchSession {
  #id = 0
  #epoch = 0
  #byId = false
  readonly #asks = new Map<Cursor, PartitionAsk>()
  readonly #cursors = new Map<string, Cursor>()

  get isIncremental(): boolean {
    return this.#epoch > 0
  }

  /** What the broker takes to be asked of `cursor`, unless told otherwise. */
  lastAsk(cursor: Cursor): PartitionAsk | undefined {
    return this.#asks.get(cursor)
  }

  cursorOf({ topicKey, partition }: PartitionReply): Cursor | undefined {
    return this.#cursors.get(`${topicKey} ${partition}`)
  }

  /** An ask counts as unchanged if it is the very object that `lastAsk` gave. */
  request(asks: readonly PartitionAsk[], byId: boolean): SessionRequest {
    let changed = asks.filter((ask) => this.#asks.get(ask.cursor) !== ask)
    const added = changed.filter(({ cursor }) => !this.#asks.has(cursor))
    let dropped: Cursor[] = []
    if (asks.length - added.length < this.#asks.size) {
      const kept = new Set(asks.map(({ cursor }) => cursor))
      dropped = [...this.#asks.keys()].filter((cursor) => !kept.has(cursor))
    }
    // To the broker, a partition's new cursor would be the old one, and it would not repeat what that one was told.
    if (byId !== this.#byId || added.some(({ cursor }) => this.#cursors.has(this.#keyOf(cursor)))) this.reset()
    if (this.#epoch === 0) {
      this.#byId = byId
      this.#asks.clear()
      this.#cursors.clear()
      changed = [...asks]
      dropped = []
    }
    for (const cursor of dropped) {
      this.#asks.delete(cursor)
      this.#cursors.delete(this.#keyOf(cursor))
    }
    for (const ask of changed) {
      if (!this.#asks.has(ask.cursor)) this.#cursors.set(this.#keyOf(ask.cursor), ask.cursor)
      this.#asks.set(ask.cursor, ask)
    }
    const forgotten = [...Map.groupBy(dropped, (cursor) => this.#topicKey(cursor))].map(([topicId, cursors]) => ({
      topicId,
      partitions: cursors.map(({ partition }) => partition),
    }))
    return { id: this.#id, epoch: this.#epoch, topics: this.#inRuns(changed), forgotten }
  }

  /** A broker that has no room for a session answers with id 0, and each request is then a full one. */
  answered(sessionId: number): void {
    this.#id = sessionId
    this.#epoch = sessionId === 0 ? 0 : (this.#epoch % 0x7fffffff) + 1
  }

  /** Makes the next request a full one, which also replaces the session on the broker. */
  reset(): void {
    this.#epoch = 0
  }

  /** A topic may appear more than once: the broker fills partitions in the order asked, and that order is fair. */
  #inRuns(asks: readonly PartitionAsk[]): fetchV13.FetchRequestTopic[] {
    const topics: fetchV13.FetchRequestTopic[] = []
    for (const { cursor, offset, leaderEpoch, maxBytes } of asks) {
      const topicId = this.#topicKey(cursor)
      if (topics.at(-1)?.topicId !== topicId) topics.push({ topicId, partitions: [] })
      topics.at(-1)!.partitions.push({
        partition: cursor.partition,
        currentLeaderEpoch: leaderEpoch,
        fetchOffset: offset,
        lastFetchedEpoch: -1,
        partitionMaxBytes: maxBytes,
      })
    }
    return topics
  }

  #topicKey(cursor: Cursor): string {
    return (this.#byId && cursor.identity?.id) || cursor.topic
  }

  #keyOf(cursor: Cursor): string {
    return `${this.#topicKey(cursor)} ${cursor.partition}`
  }
}
