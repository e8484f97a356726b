import type { Cluster } from '../cluster/cluster.ts'
import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import { higher } from '../offsets.ts'
import { BatchError } from '../records/chunk-reader.ts'
import { partitionName, type TopicPartition, topicsOf } from '../topic-partition.ts'
import { BrokerFetcher, type FetchHost } from './broker-fetcher.ts'
import { ByteBudget } from './byte-budget.ts'
import { cutChunks } from './chunk-cutter.ts'
import { Cursor, type CursorHost } from './cursor.ts'
import { copyRecords, type PartitionReply } from './fetch-reply.ts'
import { Router, type RouterHost } from './router.ts'
import { SlabPool } from './slab-pool.ts'

/** How long the budget may stay full before room is made for partitions that hold nothing. */
const STARVATION_MS = 1000

export interface FetcherListener {
  changed(cursor: Cursor): void
  rewound(cursor: Cursor): void
  /** Their topic was deleted, and perhaps made again. They are closed already. */
  orphaned(cursors: readonly Cursor[]): void
  failed(error: unknown): void
}

/** Keeps the queues of all open cursors filled, within the byte budget. */
export class Fetcher implements CursorHost, FetchHost, RouterHost {
  readonly cluster: Cluster
  readonly budget: ByteBudget
  readonly pool: SlabPool
  /** When a broker last showed that a topic is still the one we know, by `performance.now()`. */
  readonly confirmedAt = new Map<string, number>()
  brokerCount = 0
  readonly #listener: FetcherListener
  readonly #router: Router
  readonly #cursors = new Set<Cursor>()
  readonly #brokers = new Map<number, BrokerFetcher>()
  readonly #changed = new Set<Cursor>()
  #waking = false
  #stopped = false
  #starvationTimer: NodeJS.Timeout | undefined
  #refreshTimer: NodeJS.Timeout | undefined

  constructor(cluster: Cluster, listener: FetcherListener) {
    this.cluster = cluster
    this.budget = new ByteBudget(cluster.config.maxBufferedBytes)
    this.pool = new SlabPool(cluster.config.maxBufferedBytes * 1.25)
    this.#listener = listener
    this.#router = new Router(this)
    cluster.onMetadata(() => this.#followMetadata())
  }

  /** Each needs a seek, and fetches once it is started. */
  open(partitions: readonly TopicPartition[]): Cursor[] {
    const cursors = partitions.map((partition) => new Cursor(partition, this))
    for (const cursor of cursors) {
      cursor.identity = this.cluster.view.topic(cursor.topic)
      this.#cursors.add(cursor)
    }
    this.budget.splitAmong(this.#cursors.size)
    this.#refreshTimer ??= setInterval(() => this.#refresh(), this.cluster.config.kafka['metadata.max.age.ms']).unref()
    return cursors
  }

  start(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) {
      cursor.started = true
      this.changed(cursor)
    }
  }

  close(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) {
      cursor.released = true
      cursor.queue.dropWaiting()
      this.#router.withdraw(cursor)
      this.#cursors.delete(cursor)
    }
    this.budget.splitAmong(this.#cursors.size)
    this.wake()
  }

  /** For good. Cursors stay open, so that what was finished can still be committed. */
  stop(): void {
    this.#stopped = true
    for (const cursor of this.#cursors) this.#router.withdraw(cursor)
    this.#router.close()
    clearInterval(this.#refreshTimer)
    clearTimeout(this.#starvationTimer)
  }

  wake(): void {
    if (this.#waking) return
    this.#waking = true
    queueMicrotask(() => {
      this.#waking = false
      for (const broker of this.#brokers.values()) broker.fetch()
      this.handOver()
    })
  }

  moved(cursor: Cursor): void {
    if (!this.#stopped) this.#router.route(cursor)
  }

  place(cursor: Cursor, nodeId: number | undefined): void {
    if (cursor.nodeId !== undefined) {
      const { cursors } = this.#brokers.get(cursor.nodeId)!
      if (cursors.delete(cursor) && cursors.size === 0) this.brokerCount--
    }
    cursor.nodeId = nodeId
    if (nodeId === undefined) return
    const broker = this.#brokers.getOrInsertComputed(nodeId, () => new BrokerFetcher(nodeId, this))
    if (broker.cursors.add(cursor).size === 1) this.brokerCount++
  }

  changed(cursor: Cursor): void {
    this.#changed.add(cursor)
    this.wake()
  }

  rewound(cursor: Cursor): void {
    this.#listener.rewound(cursor)
  }

  failed(error: unknown): void {
    this.#listener.failed(error)
  }

  unanswered(cursors: readonly Cursor[], error: unknown): void {
    this.#router.setBack(cursors, error)
  }

  receive(cursor: Cursor, reply: PartitionReply, isFirstWithData: boolean): number {
    if (reply.errorCode !== KafkaCode.NONE) {
      this.#refused(cursor, reply.errorCode)
      return 0
    }
    if (reply.preferredReplica >= 0 && reply.preferredReplica !== cursor.nodeId) {
      cursor.replica = reply.preferredReplica
      this.#router.route(cursor)
      return 0
    }
    if (reply.topicKey !== cursor.topic) this.confirmedAt.set(cursor.topic, performance.now())
    const committedOnly = this.cluster.config.kafka['isolation.level'] === 'read_committed'
    let largestBatchBytes = 0
    if (reply.recordBytes === 0) this.#router.recovered(cursor)
    else largestBatchBytes = this.#store(cursor, reply, isFirstWithData)
    const end = committedOnly && reply.lastStableOffset >= 0n ? reply.lastStableOffset : reply.highWatermark
    // The broker notes the end before it reads, so records can lie past it.
    const endOffset = reply.recordBytes > 0 ? higher(end, cursor.fetchOffset) : end
    if (reply.recordBytes > 0 || endOffset !== cursor.endOffset) this.#changed.add(cursor)
    cursor.endOffset = endOffset
    cursor.endsAtTransaction = endOffset < reply.highWatermark
    cursor.isBehind = endOffset > cursor.fetchOffset
    return largestBatchBytes
  }

  handOver(): void {
    if (this.budget.isFull) this.#starvationTimer ??= setTimeout(() => this.#makeRoom(), STARVATION_MS).unref()
    else if (this.#starvationTimer) {
      clearTimeout(this.#starvationTimer)
      this.#starvationTimer = undefined
    }
    for (const cursor of this.#changed) {
      this.#changed.delete(cursor)
      if (!cursor.released) this.#listener.changed(cursor)
    }
  }

  /** Makes the one copy of the records, from the socket's buffers to shared memory. */
  #store(cursor: Cursor, reply: PartitionReply, isFirstWithData: boolean): number {
    const { kafka } = this.cluster.config
    const slab = this.pool.take(reply.recordBytes)
    const { chunks, epochs, largestBatchBytes, fault } = cutChunks(copyRecords(reply, slab), {
      topic: cursor.topic,
      partition: cursor.partition,
      fetchOffset: cursor.fetchOffset,
      highWatermark: reply.highWatermark,
      aborted: kafka['isolation.level'] === 'read_committed' ? reply.aborted : [],
      checkCrcs: kafka['check.crcs'],
    })
    cursor.advance(chunks, epochs, slab)
    if (chunks.length > 0) this.#router.recovered(cursor)
    // A broker always sends the first batch of a reply whole.
    const why = fault ?? (chunks.length === 0 && isFirstWithData ? 'its length or offsets are wrong' : undefined)
    if (why) this.#router.setBack([cursor], new BatchError('HEDDLE_CORRUPT_BATCH', cursor, cursor.fetchOffset, why))
    return largestBatchBytes
  }

  #refused(cursor: Cursor, code: number): void {
    this.confirmedAt.delete(cursor.topic)
    // A follower may merely lag. The leader's word is checked against fresh metadata, in case the topic is a new one.
    if (code === KafkaCode.OFFSET_OUT_OF_RANGE && cursor.replica === undefined) cursor.lookup = 'out-of-range'
    this.#router.setBack([cursor], new KafkaError(code, `fetch ${partitionName(cursor)}`))
  }

  #followMetadata(): void {
    const { view } = this.cluster
    const orphans: Cursor[] = []
    for (const cursor of this.#cursors) {
      const topic = view.topic(cursor.topic)
      cursor.identity ??= topic
      const known = cursor.identity
      const isDeleted = view.topicError(cursor.topic) === KafkaCode.UNKNOWN_TOPIC_OR_PARTITION
      const now = topic?.partitions[cursor.partition]
      if (known && (isDeleted || (known.id && topic?.id && topic.id !== known.id))) orphans.push(cursor)
      else if (now && cursor.nodeId !== undefined) {
        if (now.leader !== cursor.leader?.nodeId || now.leaderEpoch !== cursor.leader.epoch) this.#router.route(cursor)
      }
    }
    if (orphans.length === 0) return
    this.close(orphans)
    this.#listener.orphaned(orphans)
  }

  /** Looks for moved leaders, and lets each leader choose a replica anew. */
  #refresh(): void {
    for (const cursor of this.#cursors) {
      if (cursor.replica === undefined) continue
      cursor.replica = undefined
      if (cursor.nodeId !== undefined) this.#router.route(cursor)
    }
    // Fetches meet any lasting failure themselves, and report it.
    if (this.#cursors.size > 0) this.cluster.metadataOnce(topicsOf(this.#cursors)).catch(() => {})
  }

  /** Paused and stuck partitions give back what they read ahead. They fetch it again when they move on. */
  #makeRoom(): void {
    this.#starvationTimer = undefined
    const cursors = [...this.#cursors].filter(({ error, lookup }) => !error && !lookup)
    if (cursors.some((cursor) => !cursor.paused && cursor.bufferedBytes === 0)) {
      for (const cursor of cursors) {
        if (!cursor.queue.isEmpty && (cursor.paused || cursor.queue.isInUse)) cursor.seek(cursor.position!)
      }
      if (this.budget.isFull) this.budget.allowOverdraft()
    }
    this.wake()
  }
}
