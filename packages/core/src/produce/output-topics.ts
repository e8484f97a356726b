import type { Cluster } from '../cluster/cluster.ts'
import type { TopicMetadata } from '../cluster/cluster-view.ts'
import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { noSuchPartition } from '../records/write/output-record.ts'
import type { TopicPartition } from '../topic-partition.ts'
import type { Retries } from './retries.ts'

/** A topic that was just made takes a moment to reach every broker. */
const MISSING_GRACE_MS = 1000

/** Keeps the cluster's view of the topics that a producer writes to fresh, with one lookup per topic at a time. */
export class OutputTopics {
  readonly #cluster: Cluster
  readonly #config: ClientConfig
  readonly #retries: Retries
  readonly #signal: AbortSignal
  readonly #loadedAt = new Map<string, number>()
  readonly #loading = new Map<string, Promise<TopicMetadata>>()

  constructor(cluster: Cluster, config: ClientConfig, retries: Retries, signal: AbortSignal) {
    this.#cluster = cluster
    this.#config = config
    this.#retries = retries
    this.#signal = signal
  }

  /** Rejects if the topic is missing or closed to this client. */
  async get(name: string, maxAgeMs = this.#config.kafka['metadata.max.age.ms']): Promise<TopicMetadata> {
    const known = this.#cluster.view.topic(name)
    if (known && performance.now() - (this.#loadedAt.get(name) ?? Number.NEGATIVE_INFINITY) < maxAgeMs) return known
    return this.#loading.getOrInsertComputed(name, () => this.#load(name).finally(() => this.#loading.delete(name)))
  }

  /** After a failure: learns where the partition is now, and rejects if it is nowhere. */
  async locate({ topic, partition }: TopicPartition): Promise<void> {
    const recent = await this.get(topic, this.#config.kafka['retry.backoff.ms'] / 2)
    if (partition < recent.partitions.length) return
    const { partitions } = await this.get(topic, 0)
    if (partition >= partitions.length) throw noSuchPartition(topic, partition, partitions.length)
  }

  #load(name: string): Promise<TopicMetadata> {
    let missingSince: number | undefined
    const attempt = async (signal: AbortSignal): Promise<TopicMetadata> => {
      const view = await this.#cluster.metadataOnce([name], signal)
      const topic = view.topic(name)
      if (topic?.partitions.length) {
        this.#loadedAt.set(name, performance.now())
        return topic
      }
      const code = view.topicError(name) ?? KafkaCode.LEADER_NOT_AVAILABLE
      if (code === KafkaCode.UNKNOWN_TOPIC_OR_PARTITION) {
        missingSince ??= performance.now()
        if (performance.now() - missingSince > MISSING_GRACE_MS) {
          throw new HeddleError('HEDDLE_UNKNOWN_TOPIC', `Cannot produce to topic ${name}: it does not exist.`)
        }
      }
      throw new KafkaError(code, `describe topic ${name}`)
    }
    const timeoutMs = this.#config.kafka['delivery.timeout.ms']
    return this.#retries.run(`look up topic ${name}`, attempt, { signal: this.#signal, timeoutMs })
  }
}
