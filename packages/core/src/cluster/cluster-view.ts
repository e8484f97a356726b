import type { metadataV12 } from '@platformatic/kafka/apis'
import type { BrokerAddress } from '../config/broker-address.ts'
import type { TopicPartition } from '../topic-partition.ts'
import { isRetriableCode, KafkaCode } from './kafka-error.ts'

export interface BrokerNode extends BrokerAddress {
  readonly nodeId: number
  readonly rack?: string | null
}

export interface PartitionMetadata {
  /** −1 while there is none. */
  readonly leader: number
  /** −1 if the broker gives none. */
  readonly leaderEpoch: number
  readonly replicas: readonly number[]
  readonly inSyncReplicas: readonly number[]
}

export interface TopicMetadata {
  readonly name: string
  /** A UUID with hyphens. A changed id means that the topic was deleted and made again. */
  readonly id: string | undefined
  readonly internal: boolean
  /** By partition number. */
  readonly partitions: readonly PartitionMetadata[]
}

const NO_TOPIC_ID = '00000000-0000-0000-0000-000000000000'
/** Ids have no order, so the one that seems replaced may be the live one, displaced by a lagging broker. */
const REPLACED_ID_MS = 30_000
/** No lag explains a longer absence, and a cluster may go through any number of topics. */
const MISSING_TOPIC_MS = 30_000

/** What is known of brokers and topics, merged from replies that may be older than one another. */
export class ClusterView {
  readonly brokers = new Map<number, BrokerNode>()
  /** Kept after a topic goes missing, so that a lagging broker cannot erase the epochs. */
  readonly #lastSeen = new Map<string, TopicMetadata>()
  readonly #errors = new Map<string, number>()
  /** Since when each topic has been left out of the list of all topics. */
  readonly #missingSince = new Map<string, number>()
  /** Until when each replaced topic id is disbelieved. */
  readonly #replacedIds = new Map<string, number>()

  /** Undefined if the topic was never asked for, or the last answer was an error. */
  topic(name: string): TopicMetadata | undefined {
    return this.#errors.has(name) ? undefined : this.#lastSeen.get(name)
  }

  /** Kafka's code for why `topic` gives nothing, such as 3 (missing) or 29 (not authorized). */
  topicError(name: string): number | undefined {
    return this.#errors.get(name)
  }

  /** Kafka's code for each topic whose error will not pass by itself, as when an ACL is missing. */
  refusals(): Map<string, number> {
    return new Map(this.#errors.entries().filter(([, code]) => !isRetriableCode(code)))
  }

  topics(): TopicMetadata[] {
    return [...this.#lastSeen.values()].filter(({ name }) => !this.#errors.has(name))
  }

  partition({ topic, partition }: TopicPartition): PartitionMetadata | undefined {
    return this.topic(topic)?.partitions[partition]
  }

  /** −1 if none is known. */
  leaderOf(partition: TopicPartition): number {
    return this.partition(partition)?.leader ?? -1
  }

  /** Why no leader is known for a partition, as Kafka's code. */
  leaderlessCode(partition: TopicPartition): number {
    if (this.partition(partition)) return KafkaCode.LEADER_NOT_AVAILABLE
    return this.topicError(partition.topic) ?? KafkaCode.UNKNOWN_TOPIC_OR_PARTITION
  }

  /** Takes in a reply; `complete` says that it lists all topics. Returns whether any of it was out of date. */
  merge(reply: metadataV12.MetadataResponse, complete: boolean): boolean {
    for (const [id, until] of this.#replacedIds) if (performance.now() >= until) this.#replacedIds.delete(id)
    this.brokers.clear()
    for (const broker of reply.brokers) this.brokers.set(broker.nodeId, broker)
    if (complete) this.#keepOnly(new Set(reply.topics.map(({ name }) => name)))
    return reply.topics.filter((topic) => this.#mergeTopic(topic)).length > 0
  }

  #keepOnly(listed: ReadonlySet<unknown>): void {
    const now = performance.now()
    for (const name of this.#lastSeen.keys()) {
      if (listed.has(name)) continue
      this.#errors.set(name, KafkaCode.UNKNOWN_TOPIC_OR_PARTITION)
      if (now - this.#missingSince.getOrInsert(name, now) < MISSING_TOPIC_MS) continue
      for (const known of [this.#lastSeen, this.#errors, this.#missingSince]) known.delete(name)
    }
  }

  #mergeTopic({
    name,
    errorCode,
    topicId,
    isInternal,
    partitions: listed,
  }: metadataV12.MetadataResponseTopic): boolean {
    if (!name) return false
    if (errorCode !== KafkaCode.NONE) {
      this.#errors.set(name, errorCode)
      return false
    }
    if (this.#replacedIds.has(topicId)) return true
    const id = topicId === NO_TOPIC_ID ? undefined : topicId
    const previous = this.#lastSeen.get(name)
    // Without ids, having gone missing is the only sign that the epochs started again.
    const isSameTopic = id && previous?.id ? id === previous.id : !this.#errors.has(name)
    if (!isSameTopic && id && previous?.id) this.#replacedIds.set(previous.id, performance.now() + REPLACED_ID_MS)

    const partitions = isSameTopic ? [...(previous?.partitions ?? [])] : []
    let stale = listed.length < partitions.length
    for (const { partitionIndex, leaderId, leaderEpoch, replicaNodes, isrNodes } of listed) {
      if (leaderEpoch >= 0 && leaderEpoch < (partitions[partitionIndex]?.leaderEpoch ?? -1)) stale = true
      else
        partitions[partitionIndex] = { leader: leaderId, leaderEpoch, replicas: replicaNodes, inSyncReplicas: isrNodes }
    }
    this.#errors.delete(name)
    this.#missingSince.delete(name)
    this.#lastSeen.set(name, { name, id, internal: isInternal, partitions })
    return stale
  }
}

export function partitionsOf({ name, partitions }: TopicMetadata): TopicPartition[] {
  return partitions.map((_, partition) => ({ topic: name, partition }))
}
