import { Cluster } from '../cluster/cluster.ts'
import { isRetriableCode, KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { RetryOptions } from '../cluster/retry.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { asHeddleError, HeddleError } from '../errors.ts'
import type { Cursor } from '../fetch/cursor.ts'
import { listOffsets, type OffsetTarget } from '../fetch/offset-lookup.ts'
import type { CommittedOffset, MemberIdentity } from '../group/coordinator.ts'
import { Group, outsideStatus } from '../group/group.ts'
import type { GroupStatus } from '../group/group-listener.ts'
import { KafkaCoordinator } from '../group/kafka-coordinator.ts'
import { type PartitionOffset, partitionName, type TopicPartition, topicsOf } from '../topic-partition.ts'
import { abortable } from '../waits.ts'
import { confirmTopics } from './confirm-topics.ts'
import type { OwnedPartition, SourceListener } from './owned-partition.ts'
import { Ownership } from './ownership.ts'
import { StartPositions } from './start-positions.ts'

export interface CommitEntry {
  /** An owned partition, whose entry is dropped once it is released, or any other by its name. */
  readonly owned: OwnedPartition | TopicPartition
  readonly offset: bigint
  readonly metadata?: string | null | undefined
}

function plainOffset({ topic, partition, offset, metadata }: PartitionOffset): PartitionOffset {
  return { topic, partition, offset, metadata }
}

/** Membership, positions, fetching and commits, under both `Consumer` and the processor. It yields chunks. */
export class ChunkSource {
  readonly cluster: Cluster
  readonly #listener: SourceListener
  readonly #group: Group | undefined
  readonly #starts: StartPositions
  readonly #ownership: Ownership
  readonly #stopping = new AbortController()
  readonly #cutShort = new AbortController()
  readonly #inDoubt = new WeakSet<OwnedPartition>()
  #mode: 'subscribed' | 'assigned' | undefined
  /** Keeps `subscribe`, `assign` and `unsubscribe` in the order of their calls. */
  #lastChange: Promise<unknown> = Promise.resolve()
  #closing: Promise<void> | undefined
  #hasFailed = false

  constructor(config: ClientConfig, listener: SourceListener) {
    this.cluster = new Cluster(config)
    this.#listener = listener
    const ownership = new Ownership(
      this.cluster,
      listener,
      (...args) => this.#starts.find(...args),
      (error) => this.#fail(error),
    )
    this.#ownership = ownership
    const { groupId, kafka, log } = config
    if (groupId !== undefined) {
      this.#group = new Group({ groupId, kafka, log }, new KafkaCoordinator(this.cluster, groupId), {
        assigned: (partitions, obsolete) => ownership.assigned(partitions, obsolete),
        revoked: (partitions, deadline) => ownership.revoked(partitions, deadline),
        released: (partitions) => ownership.release(partitions),
        lost: (partitions) => ownership.lost(partitions),
        confirmTopics: (options) => confirmTopics(this.cluster, ownership, options),
        failed: (error) => this.#fail(error),
      })
    }
    this.#starts = new StartPositions(this.cluster, this.#group)
  }

  get partitions(): readonly OwnedPartition[] {
    return this.#ownership.cursors
  }

  get group(): GroupStatus {
    if (this.#group && this.#mode === 'subscribed') return this.#group.status
    const state = this.#closing ? 'closed' : this.#mode ? 'stable' : 'connecting'
    return { ...outsideStatus, state, settled: state === 'stable', waitingFor: this.cluster.waitingFor }
  }

  /** Whether it is assigned, but missing from `partitions` because its topic was deleted. */
  isDeleted(partition: TopicPartition): boolean {
    return this.#ownership.isOrphan(partition)
  }

  /** Connects, and rejects if one of the topics is closed to this client, or is missing and not to be waited for. */
  async expectTopics(topics: readonly string[], signal: AbortSignal, role = 'topic'): Promise<void> {
    const { config } = this.cluster
    const view = await this.cluster.connect(topics, signal)
    for (const topic of topics) {
      const code = view.topicError(topic)
      if (code === KafkaCode.UNKNOWN_TOPIC_OR_PARTITION) {
        // The first request for a topic that the broker creates on demand still finds it missing.
        if (!config.waitForTopics && !config.kafka['allow.auto.create.topics']) {
          const advice = 'Create it, or set waitForTopics to wait for it.'
          throw new HeddleError('HEDDLE_UNKNOWN_TOPIC', `The ${role} "${topic}" does not exist. ${advice}`)
        }
        config.log.info({ topic }, `Waiting for the ${role} "${topic}", which does not exist yet`)
      } else if (code !== undefined && !isRetriableCode(code))
        throw new KafkaError(code, `describe the ${role} "${topic}"`)
    }
  }

  /** Resolves once the cluster has answered and the join is under way. */
  subscribe(topics: readonly string[] | RegExp): Promise<void> {
    return this.#change('subscribed', async (signal) => {
      const group = this.#needGroup('subscribe')
      await (topics instanceof RegExp ? this.cluster.connect('all', signal) : this.expectTopics(topics, signal))
      this.#starts.subscribed()
      group.subscribe(topics)
    })
  }

  /** Reads exactly these partitions, with no group management. Those already read keep their positions. */
  assign(partitions: readonly TopicPartition[]): Promise<void> {
    return this.#change('assigned', async (signal) => {
      const { view, config } = this.cluster
      await this.expectTopics(topicsOf(partitions), signal)
      const absent = partitions.find((partition) => !view.partition(partition))
      if (absent && !config.waitForTopics) {
        throw new HeddleError('HEDDLE_UNKNOWN_TOPIC', `The partition ${partitionName(absent)} does not exist`)
      }
      const added = new Map(partitions.map((partition) => [partitionName(partition), partition]))
      await this.#giveUp(
        this.#ownership.assignment.filter((held) => !added.delete(partitionName(held))),
        signal,
      )
      this.#ownership.putOffReopening()
      await this.#ownership.assigned([...added.values()], signal, config.kafka['default.api.timeout.ms'])
    })
  }

  unsubscribe(): Promise<void> {
    return this.#change(undefined, async (signal) => {
      // A `close` meanwhile waits for the same hand-over, so only its deadline cuts that short.
      if (this.#mode === 'subscribed') await this.#group?.unsubscribe(this.#cutShort.signal)
      else await this.#giveUp(this.#ownership.assignment, signal)
      this.#starts.unsubscribed()
    })
  }

  /** Leaves the group, with all partitions lost, until `rejoin`. */
  suspend(): void {
    this.#group?.suspend()
  }

  rejoin(): void {
    this.#group?.resume()
  }

  /** One request at a time. `read` is called at send time, and again for each retry. Resolves to what was stored. */
  async commit(read: () => readonly CommitEntry[], signal?: AbortSignal): Promise<PartitionOffset[]> {
    const group = this.#needGroup('commit')
    let sent: (CommittedOffset & { cursor: Cursor | undefined })[] = []
    const entries = (): typeof sent => {
      sent = read().flatMap(({ owned, offset, metadata }) => {
        const cursor = 'take' in owned ? (owned as Cursor) : undefined
        const leaderEpoch = cursor?.epochBefore(offset) ?? -1
        const { topic, partition } = owned
        return cursor?.released ? [] : { topic, partition, offset, metadata: metadata ?? '', leaderEpoch, cursor }
      })
      for (const { cursor } of sent) if (cursor) this.#inDoubt.add(cursor)
      return sent
    }
    await group.commit(
      entries,
      (entry) => {
        if (!entry.cursor) return
        entry.cursor.committed = plainOffset(entry)
        this.#inDoubt.delete(entry.cursor)
      },
      signal,
    )
    return sent.map(plainOffset)
  }

  /** Whether its last commit has not been acknowledged, so that the group may hold another offset than `committed`. */
  isInDoubt(owned: OwnedPartition): boolean {
    return this.#inDoubt.has(owned)
  }

  /** Runs `work` in the commit queue. No JoinGroup is sent while it runs, and it never starts during a join. */
  async withStableMembership<T>(work: (member: MemberIdentity) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#needGroup('commit').withStableMembership(work, signal)
  }

  /** Partitions with no offset are left out. */
  async fetchCommitted(partitions: readonly TopicPartition[], signal?: AbortSignal): Promise<PartitionOffset[]> {
    const offsets = await this.#needGroup('read committed offsets').fetchCommitted(partitions, signal)
    return offsets.map(plainOffset)
  }

  /** In the order of `partitions`. */
  listOffsets(
    partitions: readonly TopicPartition[],
    target: OffsetTarget,
    signal?: AbortSignal,
    onRetry?: RetryOptions['onRetry'],
  ): Promise<PartitionOffset[]> {
    return listOffsets(this.cluster, partitions, () => target, signal, onRetry)
  }

  /** Revokes all, leaves the group and ends every socket. Works at any moment; any caller's `signal` cuts it short. */
  close(signal?: AbortSignal): Promise<void> {
    this.#closing ??= this.#close(this.#cutShort.signal)
    abortable(this.#closing, signal).catch(() => this.#cutShort.abort(signal?.reason))
    return this.#closing
  }

  async #close(signal: AbortSignal): Promise<void> {
    this.#stopping.abort(new HeddleError('HEDDLE_INVALID_STATE', 'The consumer is closed'))
    try {
      if (this.#mode !== 'subscribed') await this.#giveUp(this.#ownership.assignment, signal)
      await this.#group?.close(signal)
    } catch (error) {
      if (!signal.aborted) throw error
    } finally {
      this.#ownership.close()
      this.cluster.close()
    }
  }

  #change(mode: 'subscribed' | 'assigned' | undefined, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.#stopping
    const done = this.#lastChange.then(async () => {
      signal.throwIfAborted()
      if (mode && this.#mode && mode !== this.#mode) {
        throw new HeddleError('HEDDLE_INVALID_STATE', 'subscribe and assign cannot be mixed: call unsubscribe first')
      }
      await work(signal)
      this.#mode = mode
    })
    this.#lastChange = done.catch(() => {})
    return done
  }

  /** A revocation outside any group. */
  async #giveUp(partitions: readonly TopicPartition[], signal: AbortSignal): Promise<void> {
    this.#ownership.putOffReopening()
    try {
      await abortable(this.#ownership.revoked(partitions, signal), signal)
      if (partitions.length === 0 || !this.#group) return
      // The release would void commits that still wait their turn.
      await abortable(this.#group.commitsEnded(), signal)
    } finally {
      this.#ownership.release(partitions)
    }
  }

  #needGroup(action: string): Group {
    if (this.#group) return this.#group
    throw new HeddleError('HEDDLE_INVALID_STATE', `A groupId is needed to ${action}`)
  }

  #fail(error: unknown): void {
    if (this.#hasFailed || this.cluster.closed.aborted) return
    this.#hasFailed = true
    this.#ownership.fetcher.stop()
    this.#listener.failed(asHeddleError(error))
  }
}
