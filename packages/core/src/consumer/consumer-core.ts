import { AsyncLocalStorage } from 'node:async_hooks'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError, messageOf } from '../errors.ts'
import type { RecordDecoder } from '../records/record-decoder.ts'
import { ChunkSource } from '../source/chunk-source.ts'
import type { OwnedPartition, SeekTarget, SourceListener } from '../source/owned-partition.ts'
import type { ConsumerRebalanceListener, RebalanceControls } from '../source/rebalance-listener.ts'
import { plainPartition, type TopicPartition } from '../topic-partition.ts'
import { checkPartition, checkSeekTarget } from './arguments.ts'
import { ConsumerCommits } from './consumer-commits.ts'
import { type ConsumerInterceptor, Interceptors } from './interceptors.ts'
import { PollLoop } from './poll-loop.ts'
import { RecordFeed } from './record-feed.ts'

/** The parts of a `Consumer`, and how they answer the chunk source. */
export class ConsumerCore<Key, Value> implements SourceListener {
  readonly source: ChunkSource
  readonly feed: RecordFeed<Key, Value>
  readonly interceptors: Interceptors<Key, Value>
  readonly commits: ConsumerCommits<Key, Value>
  readonly loop: PollLoop<Key, Value>
  listener: ConsumerRebalanceListener = {}
  /** Above zero while the caller itself gives partitions up, so that no further poll is to be waited for. */
  #leaving = 0
  /** Within a listener method and what it starts, the function that ends the wait for that method. */
  readonly #listenerCall = new AsyncLocalStorage<() => void>()
  readonly #controls: RebalanceControls = {
    commitSync: (offsets) => this.commits.commit(offsets, 'processed'),
    commitAsync: (offsets, callback) => void this.commits.report(this.commits.commit(offsets, 'processed'), callback),
    seek: (partition, target) => this.seek(partition, target),
  }

  constructor(
    config: ClientConfig,
    decoder: RecordDecoder<Key, Value>,
    chain: readonly ConsumerInterceptor<Key, Value>[],
  ) {
    this.source = new ChunkSource(config, this)
    this.feed = new RecordFeed(config, decoder, (partition) => this.source.isDeleted(partition))
    this.interceptors = new Interceptors(chain, config.log)
    this.commits = new ConsumerCommits(this.source, this.feed, this.interceptors)
    this.loop = new PollLoop(this.source, this.feed, this.interceptors)
  }

  get isCalledByListener(): boolean {
    return this.#listenerCall.getStore() !== undefined
  }

  seek(partition: TopicPartition, target: SeekTarget): void {
    const reader = this.feed.need(checkPartition(partition))
    reader.seek(checkSeekTarget(target))
    if (reader.inHandFrom !== undefined) this.feed.undelivered = []
    this.feed.offer(reader)
  }

  async leave(work: () => Promise<void>): Promise<void> {
    // A listener that leaves cannot be waited for, since it may itself be waiting for this.
    this.#listenerCall.getStore()?.()
    this.#leaving++
    this.feed.notify()
    await work().finally(() => this.#leaving--)
  }

  async assigned(partitions: readonly OwnedPartition[], interrupted: readonly OwnedPartition[] = []): Promise<void> {
    this.feed.add(partitions)
    this.feed.restore(interrupted)
    await this.#tell('onPartitionsAssigned', partitions)
  }

  /** As in Java, partitions go only during a poll, so that they never change hands under the caller's own code. */
  async revoked(partitions: readonly OwnedPartition[], deadline: AbortSignal): Promise<void> {
    let isTold = false
    const handOver = async (): Promise<void> => {
      await this.commits.autoCommit(deadline)
      // A loss may have cut in, and has then told the listener.
      const held = this.feed.held(partitions)
      if (held.length === 0) return
      isTold = true
      await this.#tell('onPartitionsRevoked', held)
      this.feed.remove(partitions)
    }
    try {
      await this.loop.withinPoll(handOver, () => this.#leaving > 0, deadline)
    } catch (error) {
      if (!deadline.aborted) throw error
      if (isTold) this.feed.remove(partitions)
      else await this.lost(partitions)
    }
  }

  async lost(partitions: readonly OwnedPartition[]): Promise<void> {
    const held = this.feed.held(partitions)
    if (held.length === 0) return
    // Under `assign` no listener hears of the loss or could seek afterwards, so the caller's place is kept for it.
    if (!this.commits.isSubscribed) this.feed.bookmark(held)
    this.feed.remove(held, true)
    await this.#tell(this.listener.onPartitionsLost ? 'onPartitionsLost' : 'onPartitionsRevoked', held)
  }

  changed(partition: OwnedPartition): void {
    const reader = this.feed.find(partition)
    if (reader) this.feed.offer(reader)
  }

  rewound(partition: OwnedPartition): void {
    this.feed.find(partition)?.rewound()
  }

  failed(error: HeddleError): void {
    this.loop.failure = error
    this.feed.notify()
  }

  #tell(method: keyof ConsumerRebalanceListener, partitions: readonly TopicPartition[]): Promise<void> {
    return new Promise((resolve) => {
      this.#listenerCall.run(resolve, () => this.#call(method, partitions)).then(resolve)
    })
  }

  async #call(method: keyof ConsumerRebalanceListener, partitions: readonly TopicPartition[]): Promise<void> {
    try {
      await this.listener[method]?.(partitions.map(plainPartition), this.#controls)
    } catch (cause) {
      const error = new HeddleError('HEDDLE_LISTENER_FAILED', `${method} failed: ${messageOf(cause)}`, { cause })
      this.source.cluster.config.log.error({ code: error.code }, error.message)
      this.loop.listenerError ??= error
      this.feed.notify()
    }
  }
}
