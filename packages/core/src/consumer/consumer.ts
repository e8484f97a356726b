import type { PartitionMetadata } from '../cluster/cluster-view.ts'
import { isRetriableCode, KafkaError } from '../cluster/kafka-error.ts'
import { type ClientConfig, parseOptions, resolveClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import type { GroupStatus } from '../group/group-listener.ts'
import type { KafkaRecord } from '../records/record.ts'
import { RecordDecoder } from '../records/record-decoder.ts'
import type { SeekTarget } from '../source/owned-partition.ts'
import type { ConsumerRebalanceListener } from '../source/rebalance-listener.ts'
import { type PartitionOffset, partitionName, plainPartition, type TopicPartition } from '../topic-partition.ts'
import { MAX_TIMER_MS } from '../waits.ts'
import { checkDate, checkListener, checkPartition, checkPartitions, checkTopics } from './arguments.ts'
import type { CommitCallback } from './consumer-commits.ts'
import { ConsumerCore } from './consumer-core.ts'
import { type ConsumerOptions, consumerOptions } from './consumer-options.ts'
import type { Polled } from './poll-loop.ts'

const CLOSE_TIMEOUT_MS = 30_000

export interface PartitionInfo extends TopicPartition, PartitionMetadata {}

/** A Kafka consumer for one thread, with the methods of Java's `KafkaConsumer`. */
export class Consumer<Key = Buffer | null, Value = Buffer | null> implements AsyncDisposable {
  readonly #config: ClientConfig
  readonly #core: ConsumerCore<Key, Value>
  #subscription: readonly string[] | RegExp | undefined
  #isReading = false
  /** Calls of `subscribe` and `assign` that are under way. A poll need not wait for their promises. */
  #beginning = 0
  /** The record in hand went to a `for await` loop. */
  #isIterating = false
  #closing: Promise<void> | undefined
  #isClosed = false

  constructor(options: ConsumerOptions<Key, Value>) {
    const parsed = parseOptions(consumerOptions, options)
    this.#config = resolveClientConfig({ ...parsed, waitForTopics: parsed.waitForTopics ?? true })
    this.#core = new ConsumerCore(
      this.#config,
      new RecordDecoder(options.key, options.value),
      options.interceptors ?? [],
    )
  }

  /** Joins the group for these topics, in place of any earlier ones. Resolves once the cluster has answered. */
  async subscribe(topics: readonly string[] | RegExp, listener: ConsumerRebalanceListener = {}): Promise<void> {
    const subscription = checkTopics(topics)
    checkListener(listener)
    const core = this.#core
    await this.#begin(() => core.source.subscribe(subscription))
    this.#subscription = subscription
    core.listener = listener
    core.commits.isSubscribed = true
    if (!this.#closing) core.loop.watch()
  }

  /** Reads exactly these partitions, with no group management. */
  async assign(partitions: readonly TopicPartition[]): Promise<void> {
    const checked = checkPartitions(partitions)
    await this.#begin(() => this.#core.leave(() => this.#core.source.assign(checked)))
  }

  /** Gives up all partitions and leaves the group. The consumer can then subscribe or be assigned anew. */
  async unsubscribe(): Promise<void> {
    const core = this.#open()
    core.loop.unwatch()
    await core.leave(() => core.source.unsubscribe())
    // Only now, so that auto-commit leaves out the last poll's records: the caller may be giving up on them.
    core.feed.handBack()
    this.#isReading = core.commits.isSubscribed = false
    this.#subscription = undefined
    core.listener = {}
    core.loop.raiseListenerError()
  }

  subscription(): readonly string[] | RegExp {
    return this.#subscription ?? []
  }

  assignment(): TopicPartition[] {
    return this.#core.feed.readers.map(({ owned }) => plainPartition(owned))
  }

  groupMetadata(): GroupStatus & { readonly groupId: string | undefined } {
    return { groupId: this.#config.groupId, ...this.#core.source.group }
  }

  /**
   * Up to `max.poll.records` records, as soon as there are any; none after `timeoutMs`, or if the consumer is closed
   * meanwhile. It waits out a revocation. Calling it says that the records of the last poll have been dealt with.
   */
  async poll(timeoutMs: number, options?: { signal?: AbortSignal }): Promise<KafkaRecord<Key, Value>[]> {
    return this.#poll(this.#config.kafka['max.poll.records'], timeoutMs, options?.signal)
  }

  /** One record at a time, until `close`. Each step is a poll of one record, so leaving the loop skips nothing. */
  [Symbol.asyncIterator](): AsyncIterableIterator<KafkaRecord<Key, Value>> {
    const { feed } = this.#core
    const next = async (): Promise<IteratorResult<KafkaRecord<Key, Value>>> => {
      while (feed.undelivered.length === 0) {
        if (this.#closing) return { done: true, value: undefined }
        const polled = this.#poll(1, Infinity)
        feed.undelivered = polled instanceof Promise ? await polled : polled
      }
      this.#isIterating = true
      return { done: false, value: feed.undelivered.shift()! }
    }
    const iterator = { next, [Symbol.asyncIterator]: (): AsyncIterableIterator<KafkaRecord<Key, Value>> => iterator }
    return iterator
  }

  /** Commits all that polls have returned, or `offsets`, each of which is the next offset to read. */
  async commitSync(offsets?: readonly PartitionOffset[]): Promise<void> {
    await this.#open().commits.commit(offsets, 'position')
  }

  /** The same without waiting. Commits reach the broker in the order of their calls. */
  commitAsync(callback?: CommitCallback): void
  commitAsync(offsets: readonly PartitionOffset[] | undefined, callback?: CommitCallback): void
  commitAsync(first?: readonly PartitionOffset[] | CommitCallback, second?: CommitCallback): void {
    const [offsets, callback] = typeof first === 'function' ? [undefined, first] : [first, second]
    void this.#core.commits.report(this.commitSync(offsets), callback)
  }

  /** The group's offsets, from the broker. Partitions that have none are left out. */
  async committed(partitions: readonly TopicPartition[] = this.assignment()): Promise<PartitionOffset[]> {
    return this.#open().source.fetchCommitted(checkPartitions(partitions))
  }

  /** The next poll goes on from `target`. A `Date` means the first record at or after it, or else the end. */
  seek(partition: TopicPartition, target: SeekTarget): void {
    this.#open().seek(partition, target)
  }

  seekToBeginning(partitions: readonly TopicPartition[] = this.assignment()): void {
    for (const partition of checkPartitions(partitions)) this.seek(partition, 'earliest')
  }

  seekToEnd(partitions: readonly TopicPartition[] = this.assignment()): void {
    for (const partition of checkPartitions(partitions)) this.seek(partition, 'latest')
  }

  /** The offset of the next record that a poll will return. Waits if it is being looked up. */
  async position(partition: TopicPartition): Promise<bigint> {
    const timeoutMs = this.#config.kafka['default.api.timeout.ms']
    for (const deadline = performance.now() + timeoutMs; ;) {
      const { feed, loop } = this.#open()
      const { position, owned } = feed.need(checkPartition(partition))
      if (position !== undefined) return position
      if (owned.error || loop.failure) throw owned.error ?? loop.failure
      if (performance.now() >= deadline) {
        const why = owned.waitingFor ?? 'Its leader did not answer'
        throw new HeddleError(
          'HEDDLE_REQUEST_TIMEOUT',
          `No position for ${partitionName(partition)} in ${timeoutMs} ms. ${why}`,
        )
      }
      await feed.news(deadline - performance.now())
    }
  }

  /** How many offsets lie between the position and the end of the log as last seen; undefined until both are known. */
  currentLag(partition: TopicPartition): bigint | undefined {
    const { position, owned } = this.#open().feed.need(checkPartition(partition))
    if (position === undefined || owned.endOffset === undefined) return undefined
    return owned.endOffset > position ? owned.endOffset - position : 0n
  }

  /** Polls return nothing from these until `resume`, or until they are assigned anew. */
  pause(partitions: readonly TopicPartition[] = this.assignment()): void {
    this.#setPaused(partitions, true)
  }

  resume(partitions: readonly TopicPartition[] = this.assignment()): void {
    this.#setPaused(partitions, false)
  }

  paused(): TopicPartition[] {
    return this.#core.feed.readers.filter(({ paused }) => paused).map(({ owned }) => plainPartition(owned))
  }

  async beginningOffsets(partitions: readonly TopicPartition[]): Promise<PartitionOffset[]> {
    return this.#open().source.listOffsets(checkPartitions(partitions), 'earliest')
  }

  /** Under `read_committed`, the last stable offsets. */
  async endOffsets(partitions: readonly TopicPartition[]): Promise<PartitionOffset[]> {
    return this.#open().source.listOffsets(checkPartitions(partitions), 'latest')
  }

  /** The first offset at or after `time` in each partition, or its end if there is none. */
  async offsetsForTimes(partitions: readonly TopicPartition[], time: Date): Promise<PartitionOffset[]> {
    return this.#open().source.listOffsets(checkPartitions(partitions), checkDate(time))
  }

  /** None if the topic does not exist. */
  async partitionsFor(topic: string): Promise<PartitionInfo[]> {
    const view = await this.#open().source.cluster.connect(checkTopics([topic]) as string[])
    const code = view.topicError(topic)
    if (code !== undefined && !isRetriableCode(code)) throw new KafkaError(code, `describe the topic "${topic}"`)
    return view.topic(topic)?.partitions.map((details, partition) => ({ topic, partition, ...details })) ?? []
  }

  async listTopics(): Promise<string[]> {
    const view = await this.#open().source.cluster.connect('all')
    return view.topics().map(({ name }) => name)
  }

  /** Auto-commits all that polls returned, calls the listener, leaves the group and ends every connection. */
  close({ timeoutMs = CLOSE_TIMEOUT_MS }: { timeoutMs?: number } = {}): Promise<void> {
    // A loop's body may still be running, or may have thrown, which an iterator cannot tell from a `break`.
    // Nor does a listener know how far the caller is.
    if (!this.#closing && !this.#isIterating && !this.#core.isCalledByListener) this.#core.feed.handBack()
    return this.#close(timeoutMs)
  }

  /** Like `close`, but does not auto-commit the last poll's records: the block may be ending on an error. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#close(CLOSE_TIMEOUT_MS)
  }

  #close(timeoutMs: number): Promise<void> {
    const core = this.#core
    const signal = timeoutMs <= MAX_TIMER_MS ? AbortSignal.timeout(Math.max(Math.ceil(timeoutMs), 0)) : undefined
    core.loop.isClosed = true
    core.loop.unwatch()
    core.commits.stop()
    const closed = core.leave(() => core.source.close(signal))
    this.#closing ??= closed.finally(() => {
      this.#isClosed = true
      core.feed.remove(core.feed.readers.map(({ owned }) => owned))
      core.interceptors.close()
    })
    return Promise.all([closed, this.#closing]).then(() => {})
  }

  #poll(max: number, timeoutMs: number, signal?: AbortSignal): Polled<Key, Value> {
    if (this.#closing) throw closedError()
    if (!this.#isReading && this.#beginning === 0)
      throw new HeddleError('HEDDLE_INVALID_STATE', 'Call subscribe or assign before poll')
    this.#isIterating = false
    return this.#core.loop.poll(max, timeoutMs, signal)
  }

  async #begin(start: () => Promise<void>): Promise<void> {
    if (this.#closing) throw closedError()
    this.#beginning++
    this.#core.commits.start()
    try {
      await start()
      this.#isReading = true
    } finally {
      this.#beginning--
    }
  }

  #setPaused(partitions: readonly TopicPartition[], paused: boolean): void {
    const { feed } = this.#open()
    for (const reader of checkPartitions(partitions).map((partition) => feed.need(partition)))
      feed.setPaused(reader, paused)
  }

  /** While it is closing, the listener may still commit and look things up. */
  #open(): ConsumerCore<Key, Value> {
    if (this.#isClosed) throw closedError()
    return this.#core
  }
}

function closedError(): HeddleError {
  return new HeddleError('HEDDLE_INVALID_STATE', 'The consumer is closed')
}
