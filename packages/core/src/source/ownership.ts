import type { Cluster } from '../cluster/cluster.ts'
import type { Cursor } from '../fetch/cursor.ts'
import { Fetcher } from '../fetch/fetcher.ts'
import { noOffset } from '../fetch/reset-policy.ts'
import { listenerShares } from '../group/member.ts'
import { LATE_LISTENER } from '../group/membership.ts'
import { partitionName, type TopicPartition, topicsOf } from '../topic-partition.ts'
import { abortable, settlesWithin } from '../waits.ts'
import type { SourceListener } from './owned-partition.ts'
import { isCommitted, type Starts } from './start-positions.ts'

/** How often to look for a deleted topic that is still assigned. */
const ORPHAN_POLL_MS = 1000

export type FindStarts = (
  partitions: readonly TopicPartition[],
  madeAgain: ReadonlySet<string>,
  signal: AbortSignal,
  timeoutMs: number,
) => Promise<Starts>

/**
 * Gives each assignment of a partition a fresh cursor, and tells the listener, one call at a time. A deleted topic
 * shows as `lost`, and as `assigned` again once it is back.
 */
export class Ownership {
  readonly fetcher: Fetcher
  readonly #cluster: Cluster
  readonly #listener: SourceListener
  readonly #findStarts: FindStarts
  readonly #fail: (error: unknown) => void
  readonly #cursors = new Map<string, Cursor>()
  /** The last cursors of partitions that are still assigned, but whose topic was deleted. */
  readonly #orphans = new Map<string, Cursor>()
  #list: readonly Cursor[] | undefined
  /** Partitions whose offsets are being loaded, each with the call that loads it. */
  readonly #opening = new Map<string, object>()
  /** The group keeps its own calls apart. These two keep them apart from the calls about deleted topics. */
  #groupCall: Promise<unknown> = Promise.resolve()
  #ownCall: Promise<unknown> = Promise.resolve()
  #orphanTimer: NodeJS.Timeout | undefined
  /** Cuts short a reopening that a loss has overtaken. */
  #reopening: AbortController | undefined

  constructor(cluster: Cluster, listener: SourceListener, findStarts: FindStarts, fail: (error: unknown) => void) {
    this.#cluster = cluster
    this.#listener = listener
    this.#findStarts = findStarts
    this.#fail = fail
    this.fetcher = new Fetcher(cluster, {
      changed: (cursor) => listener.changed(cursor),
      rewound: (cursor) => listener.rewound(cursor),
      orphaned: (cursors) => this.#orphaned(cursors),
      failed: fail,
    })
  }

  get cursors(): readonly Cursor[] {
    this.#list ??= [...this.#cursors.values()]
    return this.#list
  }

  /** What is assigned, whether or not its topic exists. */
  get assignment(): TopicPartition[] {
    return [...this.#cursors.values(), ...this.#orphans.values()]
  }

  isOrphan(partition: TopicPartition): boolean {
    return this.#orphans.has(partitionName(partition))
  }

  /** `timeoutMs` bounds each wait for the cluster. If it passes, none of `partitions` is held. */
  assigned(partitions: readonly TopicPartition[], obsolete: AbortSignal, timeoutMs = Infinity): Promise<void> {
    const claimed = this.#claim(partitions)
    return this.#forGroup(obsolete, async () => {
      const options = { signal: obsolete, timeoutMs }
      if (partitions.length > 0) await this.#cluster.metadata(topicsOf(partitions), options)
      await this.#open(claimed, new Set(), obsolete, timeoutMs)
    })
  }

  revoked(partitions: readonly TopicPartition[], deadline: AbortSignal): Promise<void> {
    this.#forget(partitions)
    // They go at the deadline even if this call has not had its turn, and the listener must not go on with them.
    const lose = (): void => void this.lost(partitions).catch(this.#fail)
    deadline.addEventListener('abort', lose, { once: true })
    return this.#forGroup(deadline, async () => {
      deadline.removeEventListener('abort', lose)
      const cursors = this.#find(partitions)
      if (cursors.length > 0) await this.#listener.revoked(cursors, deadline)
    })
  }

  release(partitions: readonly TopicPartition[]): Cursor[] {
    const cursors = this.#find(partitions)
    this.#forget(partitions)
    for (const cursor of cursors) this.#cursors.delete(partitionName(cursor))
    this.#list = undefined
    this.fetcher.close(cursors)
    return cursors
  }

  async lost(partitions: readonly TopicPartition[]): Promise<void> {
    this.putOffReopening()
    const cursors = this.release(partitions)
    if (cursors.length > 0) await this.#listener.lost(cursors)
  }

  /** Cuts short the reopening of deleted topics, which other calls wait for. It starts again later. */
  putOffReopening(): void {
    this.#reopening?.abort()
  }

  close(): void {
    this.putOffReopening()
    this.release(this.assignment)
    this.fetcher.stop()
    clearTimeout(this.#orphanTimer)
  }

  #find(partitions: readonly TopicPartition[]): Cursor[] {
    return partitions.flatMap((partition) => this.#cursors.get(partitionName(partition)) ?? [])
  }

  #forget(partitions: readonly TopicPartition[]): void {
    for (const partition of partitions) {
      this.#orphans.delete(partitionName(partition))
      this.#opening.delete(partitionName(partition))
    }
  }

  /** Returns a function that gives those of `partitions` that have not been taken away since. */
  #claim(partitions: readonly TopicPartition[]): () => TopicPartition[] {
    for (const partition of partitions) this.#opening.set(partitionName(partition), partitions)
    return () => partitions.filter((partition) => this.#opening.get(partitionName(partition)) === partitions)
  }

  #forGroup(signal: AbortSignal, call: () => Promise<void>): Promise<void> {
    const done = abortable(this.#ownCall, signal).then(call)
    this.#groupCall = abortable(done, signal).catch(() => {})
    return done
  }

  /** Makes later calls wait for one about a deleted topic, but no longer than they would for one of the group's. */
  #waitFor(listener: 'assigned' | 'lost', call: Promise<void>): void {
    const { config, closed } = this.#cluster
    const over = settlesWithin(this.#patienceMs(listener), call, closed).then((settled) => {
      if (!settled && !closed.aborted) config.log.warn({ groupId: config.groupId, listener }, LATE_LISTENER)
    })
    this.#ownCall = this.#ownCall.then(() => over)
  }

  #patienceMs(listener: 'assigned' | 'lost'): number {
    return this.#cluster.config.kafka['max.poll.interval.ms'] * listenerShares[listener].until
  }

  async #open(
    claimed: () => TopicPartition[],
    madeAgain: ReadonlySet<string>,
    signal: AbortSignal,
    timeoutMs: number,
  ): Promise<void> {
    const starts = await this.#findStarts(claimed(), madeAgain, signal, timeoutMs)
    signal.throwIfAborted()
    const cursors = this.fetcher.open(claimed())
    const lasting = cursors.filter(({ topic }) => !madeAgain.has(topic))
    const interrupted = lasting.flatMap((cursor) => this.#orphans.get(partitionName(cursor)) ?? [])
    this.#forget(cursors)
    for (const cursor of cursors) {
      const start = starts.get(partitionName(cursor))
      this.#cursors.set(partitionName(cursor), cursor)
      if (isCommitted(start)) {
        const { topic, partition, offset, metadata } = start
        cursor.committed = { topic, partition, offset, metadata }
        cursor.moveTo(offset, start.leaderEpoch)
        this.fetcher.moved(cursor)
      } else if (start) cursor.seek(start)
      else cursor.error = noOffset(cursor, 'the group has no offset for it')
    }
    this.#list = undefined
    const told = abortable(this.#listener.assigned(cursors, interrupted), signal).finally(() =>
      this.fetcher.start(cursors),
    )
    // A late listener may yet seek, so it holds back these partitions. It must not hold back deleted topics too.
    if (await settlesWithin(this.#patienceMs('assigned'), told)) await told
  }

  #orphaned(cursors: readonly Cursor[]): void {
    const topics = topicsOf(cursors)
    this.#cluster.config.log.warn({ topics }, `Deleted while being read: ${topics.join(', ')}. Its offsets are void`)
    this.release(cursors)
    for (const cursor of cursors) this.#orphans.set(partitionName(cursor), cursor)
    this.#waitFor('lost', this.#listener.lost(cursors, true).catch(this.#fail))
    this.#watchOrphans(0)
  }

  #watchOrphans(delayMs: number): void {
    if (this.#orphanTimer || this.#orphans.size === 0) return
    this.#orphanTimer = setTimeout(async () => {
      const reopening = new AbortController()
      this.#reopening = reopening
      await this.#reopen(reopening.signal).catch((error: unknown) => {
        if (!reopening.signal.aborted) this.#fail(error)
      })
      this.#orphanTimer = undefined
      this.#watchOrphans(ORPHAN_POLL_MS)
    }, delayMs)
  }

  async #reopen(signal: AbortSignal): Promise<void> {
    const { view, config } = this.#cluster
    await this.#cluster.metadata(topicsOf(this.#orphans.values()), { signal, timeoutMs: Infinity })
    const done = abortable(Promise.all([this.#groupCall, this.#ownCall]), signal).then(async () => {
      const back = [...this.#orphans.values()].filter((cursor) => view.partition(cursor))
      if (back.length === 0) return
      // The same id means that a lagging broker only seemed to have lost the topic.
      const remade = back.filter(({ topic, identity }) => !identity?.id || identity.id !== view.topic(topic)?.id)
      const topics = topicsOf(remade)
      if (topics.length > 0) config.log.warn({ topics }, `Made again, and read from the start: ${topics.join(', ')}`)
      await this.#open(this.#claim(back), new Set(topics), signal, Infinity)
    })
    this.#waitFor('assigned', done)
    await done
  }
}
