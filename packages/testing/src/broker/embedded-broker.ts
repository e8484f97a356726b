import { HeddleError } from '@heddle/core/errors'
import type { Deserializer } from '@heddle/core/records/deserializers'
import type { KafkaRecord } from '@heddle/core/records/record'
import { RecordDecoder } from '@heddle/core/records/record-decoder'
import { byName, type PartitionOffset, partitionName } from '@heddle/core/topic-partition'
import type { GroupDescription } from '../coordinator/group-coordinator.ts'
import { Faults } from '../faults/faults.ts'
import { describeCluster } from '../handlers/metadata.ts'
import { Batch } from '../log/batch.ts'
import { encodeBatches, type ProduceOptions, type TestRecord } from '../log/encode-batches.ts'
import type { PartitionLog } from '../log/partition-log.ts'
import type { Topic, TopicOptions } from '../log/topics.ts'
import { checkOptions, deserializer, duration, invalidOption, isObject, whole } from '../option-rules.ts'
import type { ReplyOf } from '../protocol/apis.ts'
import type { Refusal } from '../protocol/kafka-errors.ts'
import { type BrokerOptions, checkBrokerOptions, checkTopicOptions } from './broker-options.ts'
import { ClusterState, HOST, type Node } from './cluster-state.ts'
import { type Listener, listen } from './listener.ts'
import { countRules, type WaitOptions, waitFor, waitRules } from './wait-for.ts'

export interface ReadOptions<Key, Value> extends WaitOptions {
  readonly key?: Deserializer<Key>
  readonly value?: Deserializer<Value>
  /** Waits until the topic holds at least this many records. */
  readonly count?: number
}

export interface PartitionState {
  readonly leader: number
  readonly leaderEpoch: number
  readonly startOffset: bigint
  readonly endOffset: bigint
}

/** Starts an in-memory Kafka cluster on loopback, for tests and demos. */
export async function startBroker(options: BrokerOptions = {}): Promise<EmbeddedBroker> {
  checkBrokerOptions(options)
  const broker = new EmbeddedBroker(options)
  try {
    for (const [name, topic] of Object.entries(options.topics ?? {})) broker.createTopic(name, topic)
    for (let nodeId = 1; nodeId <= (options.nodes ?? 1); nodeId++) await broker.startNode(nodeId)
  } catch (error) {
    await broker.close()
    throw error
  }
  return broker
}

export class EmbeddedBroker implements AsyncDisposable {
  readonly #closing = new AbortController()
  readonly faults: Faults = new Faults(this.#closing.signal)
  readonly #cluster: ClusterState
  readonly #listeners = new Map<number, Listener>()
  readonly #errors: unknown[] = []

  /** @internal */
  constructor(options: BrokerOptions) {
    this.#cluster = new ClusterState(options)
  }

  /** Each node's `host:port`. */
  get brokers(): string[] {
    return this.#cluster.nodes.map(({ port }) => `${HOST}:${port}`)
  }

  createTopic(name: string, partitionsOrOptions: number | TopicOptions = 1): void {
    const options = isObject(partitionsOrOptions) ? partitionsOrOptions : { partitions: partitionsOrOptions }
    checkTopicOptions(options)
    throwIfRefused(this.#cluster.topics.checkCreate(name, options))
    this.#cluster.topics.create(name, options)
  }

  /** Its committed offsets go with it. */
  deleteTopic(name: string): void {
    this.#cluster.deleteTopic(this.#topic(name))
  }

  /** `total` is the number of partitions afterwards. */
  addPartitions(name: string, total: number): void {
    throwIfRefused(this.#cluster.topics.checkGrow(name, total))
    this.#cluster.topics.grow(name, total)
  }

  /** Appends all the records or none, encoded and partitioned as `emit` does it. */
  produce(topic: string, records: Iterable<TestRecord>, options: ProduceOptions = {}): void {
    const { partitions } = this.#topic(topic)
    for (const { partition, bytes } of encodeBatches(topic, partitions.length, records, options))
      this.appendRaw(topic, partition, bytes)
  }

  /** Appends whole batches unchecked, damaged or not. An `offset` past the log's end leaves a gap, as compaction does. */
  appendRaw(topic: string, partition: number, bytes: Uint8Array, offset?: bigint): void {
    const log = this.#log(topic, partition)
    const batches = Batch.split(bytes)
    if (!batches?.every((batch) => batch.span > 0))
      throw invalidOption('Raw bytes must be whole batches, each of one offset or more.')
    if (offset !== undefined && offset < log.endOffset)
      throw invalidOption(`${partitionName(log)} already ends at ${log.endOffset}.`)
    for (const [i, batch] of batches.entries()) log.append(batch, i === 0 ? offset : undefined)
  }

  /** Every record of the topic, by partition and then by offset. */
  async read<Key = Buffer | null, Value = Buffer | null>(
    topic: string,
    options: ReadOptions<Key, Value> = {},
  ): Promise<KafkaRecord<Key, Value>[]> {
    checkOptions(options, { ...countRules, key: deserializer, value: deserializer }, 'read')
    const { key, value, count = 0 } = options
    const obstacle = (): string | undefined => {
      const held = this.#topic(topic).partitions.reduce((sum, log) => sum + log.recordCount, 0)
      return held < count ? `topic ${topic} held ${held} of ${count} records` : undefined
    }
    await waitFor(obstacle, options, this.#closing.signal)
    const decoder = new RecordDecoder(key, value)
    const records: KafkaRecord<Key, Value>[] = []
    for (const segment of this.#topic(topic).partitions.flatMap((log) => [...log.segments()])) {
      for (let i = 0; i < segment.count; i++) records.push(await decoder.decode(segment, i))
    }
    return records
  }

  /** Resolves once the group has committed the end of every partition of these topics. */
  async caughtUp(groupId: string, topics: string | readonly string[], options: WaitOptions = {}): Promise<void> {
    checkOptions(options, waitRules, 'caughtUp')
    const obstacle = (): string | undefined => {
      const behind = [topics]
        .flat()
        .flatMap((name) => this.#topic(name).partitions)
        .flatMap((log) => {
          const committed = this.#cluster.groups.offset(groupId, log)?.offset
          if (log.startOffset === log.endOffset || (committed ?? -1n) >= log.endOffset) return []
          return `${partitionName(log)} (committed ${committed ?? 'nothing'}, ends at ${log.endOffset})`
        })
      if (behind.length === 0) return undefined
      const more = behind.length > 5 ? ` and ${behind.length - 5} more` : ''
      return `group ${groupId}, with ${this.group(groupId).members.length} members, was behind on ${behind.slice(0, 5).join(', ')}${more}`
    }
    await waitFor(obstacle, options, this.#closing.signal)
  }

  committed(groupId: string): PartitionOffset[] {
    const offsets = this.#cluster.groups
      .offsets(groupId)
      .map(({ topic, partition, offset, metadata }) => ({ topic, partition, offset, metadata }))
    return offsets.sort(byName)
  }

  group(groupId: string): GroupDescription & { readonly coordinator: number } {
    return { ...this.#cluster.groups.describe(groupId), coordinator: this.#cluster.coordinatorOf(groupId) }
  }

  partition(topic: string, partition: number): PartitionState {
    const { leader, leaderEpoch, startOffset, endOffset } = this.#log(topic, partition)
    return { leader, leaderEpoch, startOffset, endOffset }
  }

  /** The cluster as it is now, for `faults.staleMetadata` to serve later. */
  metadata(): ReplyOf<'Metadata'> {
    return describeCluster(this.#cluster)
  }

  /** Starts a new leader epoch, by default on the next node. `null` leaves the partition with no leader. */
  moveLeader(topic: string, partition: number, nodeId?: number | null): void {
    const log = this.#log(topic, partition)
    log.elect(nodeId === null ? -1 : this.#target(nodeId, log.leader))
  }

  /** Moves the group, by default to the next node, which answers that it is loading for `loadingMs`. */
  moveCoordinator(groupId: string, options: { nodeId?: number; loadingMs?: number } = {}): void {
    checkOptions(options, { nodeId: whole(1), loadingMs: duration }, 'moveCoordinator')
    const { nodeId, loadingMs = 0 } = options
    this.#cluster.moveCoordinator(groupId, this.#target(nodeId, this.#cluster.coordinatorOf(groupId)), loadingMs)
  }

  /** Removes a member as if its session had ended. */
  evictMember(groupId: string, memberId: string): void {
    if (this.#cluster.groups.leave({ groupId, memberId, instanceId: null }))
      throw invalidOption(`Group ${groupId} has no member ${memberId}.`)
  }

  /** Deletes the records below `offset`, as retention does. */
  deleteRecords(topic: string, partition: number, offset: bigint): void {
    this.#logHolding(topic, partition, offset).deleteBefore(offset)
  }

  /** Loses the batch that holds `offset` and all after it, and elects the next node, as an unclean election does. */
  truncate(topic: string, partition: number, offset: bigint): void {
    const log = this.#logHolding(topic, partition, offset)
    log.truncate(offset, this.#target(undefined, log.leader))
  }

  /** Cuts every connection, or one node's. */
  disconnect(nodeId?: number): void {
    for (const node of nodeId === undefined ? this.#cluster.nodes : [this.#node(nodeId)])
      this.#listeners.get(node.nodeId)?.dropConnections()
  }

  /** Its partitions and groups pass to the next node that runs. No data is lost. */
  async stopNode(nodeId: number): Promise<void> {
    const listener = this.#listeners.get(nodeId)
    this.#listeners.delete(nodeId)
    this.#cluster.setUp(this.#node(nodeId), false)
    await listener?.close()
  }

  /** On its former port, unless given another; 0 takes any that is free. */
  async startNode(nodeId: number, { port }: { port?: number } = {}): Promise<void> {
    const node = this.#node(nodeId)
    const report = (error: unknown): void => void this.#errors.push(error)
    const listener = await listen(port ?? node.port, { cluster: this.#cluster, faults: this.faults, nodeId, report })
    if (this.#closing.signal.aborted || this.#listeners.has(nodeId)) {
      await listener.close()
      throw new HeddleError('HEDDLE_INVALID_STATE', `Node ${nodeId} is already running, or the broker is closed.`)
    }
    this.#listeners.set(nodeId, listener)
    node.port = listener.port
    this.#cluster.setUp(node, true)
  }

  /** Rejects with the first error that a fault's callback threw, so that a failed assertion there fails the test. */
  async close(): Promise<void> {
    this.#closing.abort()
    const closed = [...this.#listeners.values()].map((listener) => listener.close())
    this.#listeners.clear()
    this.faults.clear()
    await Promise.all(closed)
    if (this.#errors.length > 0) throw this.#errors.splice(0)[0]
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #topic(name: string): Topic {
    return this.#cluster.topics.named(name) ?? missing(`topic '${name}'`)
  }

  #log(topic: string, partition: number): PartitionLog {
    return this.#topic(topic).partitions[partition] ?? missing(`partition ${partitionName({ topic, partition })}`)
  }

  #logHolding(topic: string, partition: number, offset: bigint): PartitionLog {
    const log = this.#log(topic, partition)
    if (typeof offset === 'bigint' && offset >= 0n && offset <= log.endOffset) return log
    throw invalidOption(`The offset must be a bigint from 0 to ${log.endOffset}, where ${partitionName(log)} ends.`)
  }

  #node(nodeId: number): Node {
    return this.#cluster.nodes[nodeId - 1] ?? missing(`node ${nodeId}`)
  }

  #target(chosen: number | undefined, current: number): number {
    return chosen === undefined ? this.#cluster.liveNodeFrom(Math.max(current, 0)) : this.#node(chosen).nodeId
  }
}

function missing(what: string): never {
  throw invalidOption(`The embedded broker has no ${what}.`)
}

function throwIfRefused(refused: Refusal | undefined): void {
  if (refused) throw invalidOption(refused.errorMessage!)
}
