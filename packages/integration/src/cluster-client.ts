import { randomUUID } from 'node:crypto'
import {
  Admin,
  type ClusterPartitionMetadata,
  type CompressionAlgorithmValue,
  Consumer,
  compatibilityPartitioner,
  FindCoordinatorKeyTypes,
  Producer,
} from '@platformatic/kafka'
import { type ReadOptions, readPartition, type StoredRecord } from './read-partition.ts'
import { until } from './until.ts'

type Payload = string | Uint8Array | null | undefined

export interface TestRecord {
  key?: Payload
  value?: Payload
  headers?: Record<string, Payload> | [string, Payload][]
  /** By default chosen by the key's hash. Records without a key all go to one partition. */
  partition?: number
  timestamp?: number
}

export interface ProduceOptions {
  compression?: CompressionAlgorithmValue
  /** Records per request; each partition's share of them becomes one batch. */
  batchSize?: number
}

export interface CommittedOffset {
  offset: bigint
  metadata: string | null
}

const toBuffer = (payload: Payload): Buffer | undefined => (payload == null ? undefined : Buffer.from(payload))

/** Sets up and inspects a cluster through Platformatic's client, so that Heddle is never its own witness. */
export class ClusterClient implements AsyncDisposable {
  readonly brokers: string[]
  readonly admin: Admin
  readonly #producer: Producer
  readonly #consumer: Consumer
  #lastAddition: Promise<void> = Promise.resolve()

  constructor(brokers: string[]) {
    this.brokers = brokers
    const options = { clientId: 'rig', bootstrapBrokers: brokers, retries: 60, retryDelay: 200, timeout: 30_000 }
    this.admin = new Admin(options)
    this.#producer = new Producer({ ...options, partitioner: compatibilityPartitioner, metadataMaxAge: 0 })
    this.#consumer = new Consumer({ ...options, groupId: 'never-joined' })
  }

  /** A name that no other test uses. */
  name(prefix = 'test'): string {
    return `${prefix}-${randomUUID().slice(0, 8)}`
  }

  /** Returns the topic's name once every partition can be read. */
  async createTopic(
    partitions = 1,
    configs: Record<string, string | number> = {},
    topic = this.name('topic'),
  ): Promise<string> {
    await this.admin.createTopics({
      topics: [topic],
      partitions,
      replicas: -1,
      configs: Object.entries(configs).map(([name, value]) => ({ name, value: String(value) })),
    })
    await this.#untilServed(topic, partitions)
    return topic
  }

  async deleteTopic(topic: string): Promise<void> {
    await this.admin.deleteTopics({ topics: [topic] })
    await until(async () => !(await this.admin.listTopics()).includes(topic))
  }

  /** Grows the topic to `total` partitions. */
  async addPartitions(topic: string, total: number): Promise<void> {
    // Platformatic merges overlapping calls into the first, whatever their topics, so they take turns.
    const added = this.#lastAddition.then(() =>
      this.admin.createPartitions({ topics: [{ name: topic, count: total, assignments: null }] }),
    )
    this.#lastAddition = added.catch(() => {})
    await added
    await this.#untilServed(topic, total)
  }

  /** Leader and replicas, by partition. */
  async partitions(topic: string): Promise<ClusterPartitionMetadata[]> {
    return (await this.admin.metadata({ topics: [topic], forceUpdate: true })).topics.get(topic)!.partitions
  }

  /** The node id of a group's coordinator. */
  async coordinator(groupId: string): Promise<number> {
    return (await this.admin.findCoordinator({ keyType: FindCoordinatorKeyTypes.GROUP, keys: [groupId] }))[0]!.nodeId
  }

  /** A bare string is a value without a key. */
  async produce(
    topic: string,
    records: readonly (TestRecord | string)[],
    { compression, batchSize = 1000 }: ProduceOptions = {},
  ): Promise<void> {
    await this.#producer.metadata({ topics: [topic], forceUpdate: true })
    const messages = records.map((record) => {
      const {
        key,
        value,
        headers = [],
        partition,
        timestamp,
      }: TestRecord = typeof record === 'string' ? { value: record } : record
      const pairs = Array.isArray(headers) ? headers : Object.entries(headers)
      return {
        topic,
        partition,
        key: toBuffer(key),
        value: toBuffer(value),
        timestamp: timestamp === undefined ? undefined : BigInt(timestamp),
        headers: new Map(pairs.map(([name, header]) => [Buffer.from(name), toBuffer(header)!])),
      }
    })
    for (let start = 0; start < messages.length; start += batchSize) {
      await this.#producer.send({ messages: messages.slice(start, start + batchSize), acks: -1, compression })
    }
  }

  /** Every record up to today's end, by partition and then offset; committed transactions only, by default. */
  async readTopic(topic: string, { readUncommitted = false }: ReadOptions = {}): Promise<StoredRecord[]> {
    const [starts, ends] = [await this.#offsets(topic, -2n), await this.#offsets(topic, -1n, readUncommitted ? 0 : 1)]
    const partitions = await Array.fromAsync(ends.entries(), ([partition, end]) =>
      readPartition(this.#consumer, { topic, partition, start: starts[partition]!, end }, { readUncommitted }),
    )
    return partitions.flat()
  }

  /** The log end offsets, by partition. */
  endOffsets(topic: string): Promise<bigint[]> {
    return this.#offsets(topic, -1n)
  }

  /** A group's offsets by partition, with -1n where it has none. */
  async committed(groupId: string, topic: string): Promise<bigint[]> {
    return (await this.committedWithMetadata(groupId, topic)).map(({ offset }) => offset)
  }

  async committedWithMetadata(groupId: string, topic: string): Promise<CommittedOffset[]> {
    const partitionIndexes = [...(await this.partitions(topic)).keys()]
    const [group] = await this.admin.listConsumerGroupOffsets({
      groups: [{ groupId, topics: [{ name: topic, partitionIndexes }] }],
    })
    return partitionIndexes.map((index) => {
      const found = group?.topics[0]?.partitions.find(({ partitionIndex }) => partitionIndex === index)
      return { offset: found?.committedOffset ?? -1n, metadata: found?.metadata ?? null }
    })
  }

  /** Waits until the group's commits reach today's end of every partition that holds records. */
  async caughtUp(groupId: string, topic: string, timeoutMs?: number): Promise<void> {
    const ends = await this.endOffsets(topic)
    const reached = async (): Promise<boolean> => {
      const committed = await this.committed(groupId, topic)
      return ends.every((end, partition) => end === 0n || committed[partition]! >= end)
    }
    await until(reached, { timeoutMs, intervalMs: 50, what: `${groupId} to commit [${ends}] of ${topic}` })
  }

  async close(): Promise<void> {
    await Promise.all([this.admin.close(), this.#producer.close(), this.#consumer.close()])
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  async #offsets(topic: string, timestamp: bigint, isolationLevel = 0): Promise<bigint[]> {
    await this.#consumer.metadata({ topics: [topic], forceUpdate: true })
    return (await this.#consumer.listOffsets({ topics: [topic], timestamp, isolationLevel })).get(topic)!
  }

  async #untilServed(topic: string, partitions: number): Promise<void> {
    const served = async (): Promise<boolean> => (await this.endOffsets(topic).catch(() => [])).length === partitions
    await until(served, { timeoutMs: 60_000, what: `${partitions} partitions of ${topic} to have leaders` })
  }
}
