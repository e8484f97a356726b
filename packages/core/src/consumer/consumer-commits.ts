import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError, messageOf } from '../errors.ts'
import type { ChunkSource, CommitEntry } from '../source/chunk-source.ts'
import { type PartitionOffset, partitionName } from '../topic-partition.ts'
import { checkOffsets } from './arguments.ts'
import type { Interceptors } from './interceptors.ts'
import type { RecordFeed } from './record-feed.ts'

export type CommitCallback = (error: Error | undefined) => void

/** A `Consumer`'s commits, by hand and automatic. */
export class ConsumerCommits<Key, Value> {
  /** Under group management, only owned partitions may be committed. */
  isSubscribed = false
  readonly #config: ClientConfig
  readonly #source: ChunkSource
  readonly #feed: RecordFeed<Key, Value>
  readonly #interceptors: Interceptors<Key, Value>
  readonly #isAutomatic: boolean
  #timer: NodeJS.Timeout | undefined
  #pendingByHand = 0

  constructor(source: ChunkSource, feed: RecordFeed<Key, Value>, interceptors: Interceptors<Key, Value>) {
    this.#config = source.cluster.config
    this.#source = source
    this.#feed = feed
    this.#interceptors = interceptors
    this.#isAutomatic = this.#config.kafka['enable.auto.commit'] && this.#config.groupId !== undefined
  }

  /** Commits `offsets`, or else each partition's `position` or `processed` as it is at the time of the call. */
  async commit(offsets: readonly PartitionOffset[] | undefined, upTo: 'position' | 'processed'): Promise<void> {
    const gone = upTo === 'position' ? this.#feed.goneInHand : []
    const lost = new Set(gone.filter(({ isLost }) => isLost).map(({ owned }) => partitionName(owned)))
    const entries =
      offsets === undefined
        ? this.#progress(this.#feed.undelivered.length > 0 ? 'processed' : upTo)
        : checkOffsets(offsets).map((one) => this.#entry(one, lost))
    for (const { owned, offset } of entries) {
      const reader = this.#feed.find(owned)
      reader?.doneBelow(offset)
      if (reader && offsets) reader.isCommittedByHand = true
    }
    this.#pendingByHand++
    const sent = await this.#send(() => entries).finally(() => this.#pendingByHand--)
    const stored = new Set(sent.map(partitionName))
    const unsent = entries.filter(({ owned }) => !stored.has(partitionName(owned)))
    const missed = [...(offsets === undefined ? gone : []), ...unsent].map(({ owned }) => partitionName(owned))
    if (missed.length > 0) throw commitFailed(missed.join(', '), 'lost or given up since the records were read')
  }

  /** Hands the outcome to `callback`, or logs a failure. */
  report(commit: Promise<unknown>, callback?: CommitCallback): Promise<void> {
    const warn = (error: unknown, message: string): void => this.#config.log.warn({ reason: messageOf(error) }, message)
    return commit
      .then(
        () => callback?.(undefined),
        (error: Error) => (callback ? callback(error) : warn(error, 'A commit failed')),
      )
      .catch((error: unknown) => warn(error, 'A commit callback failed'))
  }

  /** Commits what earlier polls returned, if `enable.auto.commit` is on. Never rejects. */
  async autoCommit(signal?: AbortSignal, isPeriodic = false): Promise<void> {
    const due = (): CommitEntry[] => this.#due(isPeriodic)
    // What is due can be told only once the commits ahead of this one have been sent.
    if (this.#isAutomatic && (this.#pendingByHand > 0 || due().length > 0)) await this.report(this.#send(due, signal))
  }

  start(): void {
    if (!this.#isAutomatic || this.#timer) return
    this.#timer = setTimeout(async () => {
      await this.autoCommit(undefined, true)
      this.#timer?.refresh()
    }, this.#config.kafka['auto.commit.interval.ms']).unref()
  }

  stop(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }

  #due(isPeriodic: boolean): CommitEntry[] {
    // Outside a group, the broker expires offsets that are not sent again. A pending commit may be replacing them.
    const renews = isPeriodic && !this.isSubscribed && this.#pendingByHand === 0
    return this.#feed.readers.flatMap(({ owned, processed, isCommittedByHand }): CommitEntry | [] => {
      const { committed } = owned
      const follows = processed !== undefined && !isCommittedByHand
      if (follows && processed !== committed?.offset) return { owned, offset: processed }
      const again = renews || (follows && this.#source.isInDoubt(owned))
      return again && committed ? { owned, offset: committed.offset, metadata: committed.metadata } : []
    })
  }

  #progress(upTo: 'position' | 'processed'): CommitEntry[] {
    return this.#feed.readers.flatMap(({ owned, [upTo]: offset }) => (offset === undefined ? [] : { owned, offset }))
  }

  #entry({ offset, metadata, ...partition }: PartitionOffset, lost: ReadonlySet<string>): CommitEntry {
    const name = partitionName(partition)
    const reader = this.#feed.find(partition)
    if (!reader && this.isSubscribed)
      throw commitFailed(name, 'it is not assigned to this consumer, and its owner may be further on')
    if (lost.has(name))
      throw commitFailed(name, 'it was lost after the last poll, and its topic may have been made again')
    return { owned: reader?.owned ?? partition, offset, metadata }
  }

  async #send(read: () => readonly CommitEntry[], signal?: AbortSignal): Promise<readonly PartitionOffset[]> {
    const sent = await this.#source.commit(read, signal)
    if (sent.length > 0) this.#interceptors.onCommit(sent)
    return sent
  }
}

function commitFailed(partitions: string, why: string): HeddleError {
  return new HeddleError('HEDDLE_COMMIT_FAILED', `Could not commit ${partitions}: ${why}`)
}
