import type { Cluster } from '../cluster/cluster.ts'
import { partitionsOf, type TopicMetadata } from '../cluster/cluster-view.ts'
import { KafkaCode } from '../cluster/kafka-error.ts'
import { HeddleError, messageOf } from '../errors.ts'
import { listOffsets, type OffsetTarget } from '../fetch/offset-lookup.ts'
import { startTarget } from '../fetch/reset-policy.ts'
import type { CommittedOffset } from '../group/coordinator.ts'
import type { Group } from '../group/group.ts'
import { type PartitionOffset, partitionName, type TopicPartition, topicsOf } from '../topic-partition.ts'
import { withDeadline } from '../waits.ts'

/** How long an assignment waits for its start positions to be stored, before it goes on without. */
const PIN_TIMEOUT_MS = 10_000

/** The group's offset, or else where to start. Undefined when the user must say. */
export type Start = CommittedOffset | OffsetTarget | undefined

/** By partition name. */
export type Starts = Map<string, Start>

export function isCommitted(start: Start): start is CommittedOffset {
  return typeof start === 'object' && 'offset' in start
}

/**
 * Whether a partition with no offset came into being after the group began to read. A group that starts at `latest`
 * commits for all partitions at once, so one beyond the highest with an offset was added later.
 */
function isAddedLater(
  partition: number,
  topic: TopicMetadata | undefined,
  atSubscribe: TopicMetadata | undefined,
  highestCommitted: number,
): boolean {
  if (!atSubscribe || atSubscribe.id !== topic?.id || partition >= atSubscribe.partitions.length) return true
  return highestCommitted >= 0 && partition > highestCommitted
}

/** Decides where newly assigned partitions start. */
export class StartPositions {
  readonly #cluster: Cluster
  readonly #group: Group | undefined
  /** The topics that existed when they were subscribed to. Undefined outside a subscription. */
  #atSubscribe: Map<string, TopicMetadata> | undefined

  constructor(cluster: Cluster, group: Group | undefined) {
    this.#cluster = cluster
    this.#group = group
  }

  subscribed(): void {
    this.#atSubscribe = new Map(this.#cluster.view.topics().map((topic) => [topic.name, topic]))
  }

  unsubscribed(): void {
    this.#atSubscribe = undefined
  }

  /** The group's offsets count for nothing on topics that were `madeAgain`. `timeoutMs` bounds reading them. */
  async find(
    partitions: readonly TopicPartition[],
    madeAgain: ReadonlySet<string>,
    signal: AbortSignal,
    timeoutMs: number,
  ): Promise<Starts> {
    const policy = startTarget(this.#cluster.config)
    const starts: Starts = new Map()
    for (const partition of partitions) {
      const isMissing = this.#cluster.view.leaderlessCode(partition) === KafkaCode.UNKNOWN_TOPIC_OR_PARTITION
      const start = policy && (madeAgain.has(partition.topic) ? 'earliest' : this.#targetOf(policy, isMissing))
      starts.set(partitionName(partition), start)
    }
    const lasting = partitions.filter(({ topic }) => !madeAgain.has(topic))
    keep(starts, (await this.#group?.fetchCommitted(lasting, signal, timeoutMs)) ?? [])
    const unset = withoutOffset(starts, lasting)

    if (policy && this.#atSubscribe) {
      // Outside the deadline below: going on without this would pass over the records of an added partition.
      const unpinned = policy === 'earliest' ? [] : await this.#decide(topicsOf(unset), policy, starts, signal)
      const expired = (): HeddleError => new HeddleError('HEDDLE_REQUEST_TIMEOUT', 'it took too long')
      await withDeadline(PIN_TIMEOUT_MS, expired, [signal], async (deadline) => {
        // A commit for the old topic may have crossed its deletion. This one replaces it.
        const remade = partitions.filter(({ topic }) => madeAgain.has(topic))
        await this.#commit(await listOffsets(this.#cluster, remade, () => 'earliest', deadline), starts, deadline)
        await this.#pin(unpinned, starts, deadline)
      }).catch((error: unknown) => {
        signal.throwIfAborted()
        this.#cluster.config.log.warn({ reason: messageOf(error) }, 'The start position could not be committed yet')
      })
      if (unset.length > 0) void this.#logBacklog(unset, starts)
    }
    return starts
  }

  /** Gives a target to each partition of `topics` that has no offset, and returns those partitions. */
  async #decide(
    topics: readonly string[],
    policy: OffsetTarget,
    starts: Starts,
    signal: AbortSignal,
  ): Promise<TopicPartition[]> {
    const { view } = this.#cluster
    const all = topics.flatMap((topic) => view.topic(topic) ?? []).flatMap(partitionsOf)
    const stored = await this.#group!.fetchCommitted(all, signal, Infinity)
    keep(starts, stored)
    const highest = new Map<string, number>()
    for (const { topic, partition } of stored) highest.set(topic, Math.max(partition, highest.get(topic) ?? -1))
    const missing = withoutOffset(starts, all)
    for (const { topic, partition } of missing) {
      const isNew = isAddedLater(partition, view.topic(topic), this.#atSubscribe?.get(topic), highest.get(topic) ?? -1)
      starts.set(partitionName({ topic, partition }), this.#targetOf(policy, isNew))
    }
    return missing
  }

  /** All that a new partition holds was written after reading began. */
  #targetOf(policy: OffsetTarget, isNew: boolean): OffsetTarget {
    return isNew && !(this.#cluster.config.startFrom instanceof Date) ? 'earliest' : policy
  }

  /**
   * `latest` and a duration move with the clock, so they are looked up once, for the whole of each topic, and
   * committed. Otherwise a rebalance or a restart before the first commit would pass over the records in between.
   */
  async #pin(missing: readonly TopicPartition[], starts: Starts, signal: AbortSignal): Promise<void> {
    const found = await listOffsets(this.#cluster, missing, (partition) => targetIn(starts, partition), signal)
    // Another member may have been quicker, and its offsets must not be overwritten.
    keep(starts, await this.#group!.fetchCommitted(missing, signal))
    await this.#commit(withoutOffset(starts, found), starts, signal)
  }

  async #commit(offsets: readonly PartitionOffset[], starts: Starts, signal: AbortSignal): Promise<void> {
    const entries = offsets.map((offset) => ({ ...offset, metadata: '', leaderEpoch: -1 }))
    if (entries.length > 0)
      await this.#group!.commit(
        () => entries,
        (entry) => keep(starts, [entry]),
        signal,
      )
  }

  async #logBacklog(partitions: readonly TopicPartition[], starts: Starts): Promise<void> {
    const { log } = this.#cluster.config
    const pinned = partitions.map((partition) => starts.get(partitionName(partition))).filter(isCommitted)
    const open = withoutOffset(starts, partitions)
    try {
      const found = await listOffsets(this.#cluster, open, (partition) => targetIn(starts, partition))
      const backlog = sum(await listOffsets(this.#cluster, partitions, () => 'latest')) - sum(found) - sum(pinned)
      const fields = { topics: topicsOf(partitions), partitions: partitions.length, backlog: Number(backlog) }
      log.info(fields, `The group has no offsets here yet, and starts with a backlog of ${backlog}`)
    } catch (error) {
      log.debug({ reason: messageOf(error) }, 'The backlog could not be measured')
    }
  }
}

function keep(starts: Starts, offsets: readonly CommittedOffset[]): void {
  for (const offset of offsets) starts.set(partitionName(offset), offset)
}

function withoutOffset<T extends TopicPartition>(starts: Starts, partitions: readonly T[]): T[] {
  return partitions.filter((partition) => !isCommitted(starts.get(partitionName(partition))))
}

function targetIn(starts: Starts, partition: TopicPartition): OffsetTarget {
  return starts.get(partitionName(partition)) as OffsetTarget
}

function sum(offsets: readonly PartitionOffset[]): bigint {
  return offsets.reduce((total, { offset }) => total + offset, 0n)
}
