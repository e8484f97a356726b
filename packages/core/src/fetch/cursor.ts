import type { HeddleError } from '../errors.ts'
import type { Chunk } from '../records/chunk.ts'
import type { OwnedPartition, SeekTarget } from '../source/owned-partition.ts'
import type { PartitionOffset, TopicPartition } from '../topic-partition.ts'
import type { ByteBudget } from './byte-budget.ts'
import type { EpochStart } from './chunk-cutter.ts'
import { ChunkQueue } from './chunk-queue.ts'
import type { SlabPool } from './slab-pool.ts'

export interface CursorHost {
  readonly budget: ByteBudget
  readonly pool: SlabPool
  /** Some partition may have become fetchable. */
  wake(): void
  /** The cursor has moved: what was asked for it is void, and it needs a broker again. */
  moved(cursor: Cursor): void
}

/** Stands for one fetch request. A reply counts only for the cursors that still hold its ticket. */
export interface Ticket {
  open: boolean
}

/** One assignment of one partition: where it reads, and what it has fetched. */
export class Cursor implements OwnedPartition {
  readonly topic: string
  readonly partition: number
  readonly queue: ChunkQueue
  committed: PartitionOffset | undefined
  position: bigint | undefined
  endOffset: bigint | undefined
  error: HeddleError | undefined
  truncatedAt: bigint | undefined
  latestEpoch = -1

  /** Where the next fetch starts. Meaningless while `lookup` is set. */
  fetchOffset = 0n
  /** When the last reply for it came, by `performance.now()`. */
  fetchedAt = 0
  /** What must be asked of the leader before fetching. */
  lookup: Exclude<SeekTarget, bigint> | 'out-of-range' | undefined
  /** Whether the log goes on past `fetchOffset`, as far as is known. */
  isBehind = true
  /** Whether `endOffset` is where an open transaction begins, with more of the log behind it. */
  endsAtTransaction = false
  /** Whether its topic has been seen, and the id that it had. */
  identity: { readonly id: string | undefined } | undefined
  /** The leader and epoch for which `fetchOffset` is known to be valid. */
  leader: { readonly nodeId: number; readonly epoch: number } | undefined
  /** A follower that the leader told us to read from. */
  replica: number | undefined
  /** The broker whose fetches include it. */
  nodeId: number | undefined
  ticket: Ticket | undefined
  /** Counts the times it was taken from its broker, so that a lookup can tell that it came too late. */
  turn = 0
  /** Why the last attempt failed, until a fetch succeeds. */
  trouble: string | undefined
  /** Whether the broker withheld its last reply for the sake of a quota. */
  isThrottled = false
  /** Failures in a row of a kind that should not pass by itself. */
  strikes = 0
  /** Since when a reset has been put off in the hope of newer metadata, until a fetch succeeds. */
  resetPutOffAt: number | undefined
  started = false
  paused = false
  released = false
  /** One for each change of leader, with no limit: one fetch can span many, and the oldest may mark a truncation. */
  #epochs: EpochStart[] = []
  readonly #host: CursorHost

  constructor({ topic, partition }: TopicPartition, host: CursorHost) {
    this.topic = topic
    this.partition = partition
    this.queue = new ChunkQueue(host.budget, host.pool)
    this.#host = host
  }

  get share(): number {
    return this.#host.budget.shareOf(this.queue)
  }

  get bufferedBytes(): number {
    return this.queue.bufferedBytes
  }

  get waitingFor(): string | undefined {
    if (this.trouble !== undefined || this.paused) return this.trouble
    if (this.isThrottled) return "the broker's quota to allow a fetch"
    if (!this.isBehind)
      return this.endsAtTransaction ? `the transaction that is open at offset ${this.endOffset} to end` : undefined
    const starved = this.bufferedBytes === 0 && this.#host.budget.room <= 0
    return starved ? 'Other partitions hold all of maxBufferedBytes' : undefined
  }

  take(): Chunk | undefined {
    const chunk = this.queue.take()
    if (!chunk) return undefined
    this.position = chunk.nextOffset
    this.#host.wake()
    return chunk
  }

  release(chunk: Chunk): void {
    this.queue.release(chunk)
    this.#host.wake()
  }

  hold(bytes: number): void {
    this.#host.budget.charge(this.queue, bytes)
    this.#host.wake()
  }

  seek(target: SeekTarget): void {
    if (this.released) return
    this.error = this.truncatedAt = undefined
    this.strikes = 0
    this.moveTo(target)
    this.#host.moved(this)
  }

  pause(): void {
    this.paused = true
  }

  resume(): void {
    this.paused = false
    this.#host.wake()
  }

  /** Drops what was read ahead. `epoch` is that of the record before `target`, where it is known. */
  moveTo(target: SeekTarget, epoch = typeof target === 'bigint' ? this.epochBefore(target) : -1): void {
    this.queue.dropWaiting()
    this.isBehind = typeof target !== 'bigint' || this.endOffset === undefined || target < this.endOffset
    if (typeof target === 'bigint') {
      this.position = this.fetchOffset = target
      this.lookup = undefined
      // Chunks that were taken are still in use, and so are their epochs.
      this.#epochs = epoch < 0 ? [] : this.#epochs.filter((start) => start.offset < target && start.epoch <= epoch)
      if (epoch >= 0 && this.#epochs.at(-1)?.epoch !== epoch) this.#epochs.push({ offset: target - 1n, epoch })
    } else {
      this.position = undefined
      this.lookup = target
      this.#epochs = []
    }
  }

  /** Queues fetched chunks, which are views of `slab`. */
  advance(chunks: readonly Chunk[], epochs: readonly EpochStart[], slab?: Buffer): void {
    this.queue.push(chunks, slab)
    this.fetchOffset = chunks.at(-1)?.nextOffset ?? this.fetchOffset
    for (const start of epochs) {
      this.latestEpoch = Math.max(this.latestEpoch, start.epoch)
      if (start.epoch !== this.#epochs.at(-1)?.epoch) this.#epochs.push(start)
    }
  }

  /** Goes on at a later offset, after the chunks already fetched. */
  skipTo(offset: bigint): void {
    const { topic, partition } = this
    const gap = { topic, partition, bytes: new Uint8Array(), baseOffset: offset, nextOffset: offset }
    this.lookup = undefined
    this.advance([gap], [{ offset: this.fetchOffset, epoch: -1 }])
  }

  epochBefore(offset: bigint): number {
    if (offset > this.fetchOffset) return -1
    return this.#epochs.findLast((start) => start.offset < offset)?.epoch ?? -1
  }

  endOfEpoch(epoch: number): bigint | undefined {
    return this.#epochs.find((start) => start.epoch > epoch)?.offset
  }
}
