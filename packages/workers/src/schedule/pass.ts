import type { Chunk } from '@heddle/core/records/chunk'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import { partitionName } from '@heddle/core/topic-partition'
import { abortable } from '@heddle/core/waits'
import PQueue from 'p-queue'
import type { CommitLoop } from '../commit/commit-loop.ts'
import type { Ledger } from '../commit/ledger.ts'
import type { Thread } from '../pool/thread.ts'
import type { OffsetMap } from '../progress/offset-map.ts'
import { type OpenChunk, Progress } from '../progress/progress.ts'
import type { PartHeader, PartStage } from '../protocol/messages.ts'
import type { InflatedBudget } from './inflated-budget.ts'
import type { Leftovers } from './leftovers.ts'
import { PassMemory } from './pass-memory.ts'
import type { Suspects } from './suspects.ts'

/** Why records may be kept from starting. The lowest ceiling counts. */
export type CeilingName = 'assigning' | 'pause' | 'end' | 'committed' | 'drain' | 'broken' | 'truncated'

/** A ceiling that lets nothing start. */
export const CLOSED = -1n

/** What one thread has of one chunk. */
interface SentPart {
  readonly chunk: OpenChunk
  bytes: number
}

/** Gets a pass's chunks to threads, one chunk at a time. */
export interface Dispatcher {
  /** Resolves when no thread needs the chunk's bytes any more. */
  dispatch(chunk: Chunk, open: OpenChunk): Promise<void>
  /** The pass's parts have changed. */
  update?(): void
}

export interface PassContext {
  readonly commits: Pick<CommitLoop, 'changed' | 'demand' | 'chunkFinished' | 'sync' | 'quiet'>
  readonly leftovers: Leftovers
  readonly inflated: InflatedBudget
  readonly dispatcher: (pass: Pass) => Dispatcher
  readonly fail: (error: unknown) => void
}

export interface PassOptions {
  readonly owned: OwnedPartition
  readonly ledger: Ledger
  readonly suspects: Suspects
  readonly skip: OffsetMap
  readonly ceilings: Iterable<[CeilingName, bigint]>
  readonly onBroken: (pass: Pass) => void
}

/** The rest stays with the source, which reads ahead only while little is waiting there. */
const QUEUED_BYTES = 128 * 1024

/** The objects behind an unfinished part, in both threads: 2.1 KB of heap was measured, and its buffers have more. */
const PART_OVERHEAD_BYTES = 3 * 1024

let nextId = 0

/**
 * One uninterrupted pass over a partition, which threads know as a feed. Whatever upsets it (a seek, a dead thread, an
 * aborted transaction) ends it and starts a new one, so late replies and results have nothing to act on.
 */
export class Pass {
  readonly id: number = nextId++
  readonly owned: OwnedPartition
  readonly ledger: Ledger
  readonly progress: Progress
  readonly memory: PassMemory
  readonly ceilings: Map<CeilingName, bigint>
  /** The threads that have had any of it. */
  readonly threads = new Set<Thread>()
  /** Those not yet finished. */
  readonly parts = new Map<number, SentPart>()
  /** Those that their thread has yet to open, and to handle. Kept apart, since thousands of parts can be unfinished. */
  readonly unread = new Map<number, Thread>()
  readonly unhandled = new Set<number>()
  /** `drained`: the partition is about to be given up, and nothing more will start. */
  stage: 'running' | 'drained' | 'dropped' = 'running'
  /** Where its first chunk began, or that of the passes that it resumes. */
  firstOffset: bigint | undefined
  /** Where it took over from an earlier pass, which had done all below. */
  resumedAt: bigint | undefined
  /** Under exactly-once, where it would have to start again: its first offset, or its last transaction's. */
  durable: bigint | undefined
  /** Under exactly-once, the offsets at which it moved to another thread. */
  readonly moves: bigint[] = []
  readonly #options: PassOptions
  readonly #context: PassContext
  readonly #dispatcher: Dispatcher
  readonly #queue = new PQueue({ concurrency: 1 })
  readonly #queued = new Set<Chunk>()
  readonly #dropped = new AbortController()
  #inThread: Chunk | undefined
  #change: PromiseWithResolvers<void> | undefined
  #queuedBytes = 0

  constructor(options: PassOptions, context: PassContext) {
    this.owned = options.owned
    this.ledger = options.ledger
    this.progress = new Progress(options.skip, options.owned)
    this.ceilings = new Map(options.ceilings)
    this.memory = new PassMemory(options.owned, context.inflated, () => this.ceilings.has('pause'))
    this.#options = options
    this.#context = context
    this.#dispatcher = context.dispatcher(this)
    this.#applyCeilings()
  }

  get signal(): AbortSignal {
    return this.#dropped.signal
  }

  /** It cannot go on, and waits to be replaced. */
  get broken(): boolean {
    return this.ceilings.has('broken')
  }

  /** The lowest offset whose record has not reached `state`. Undefined while the position is being looked up. */
  lowest(state: number): bigint | undefined {
    return this.progress.lowest(state) ?? this.owned.position
  }

  ceiling(name: CeilingName): bigint | undefined {
    return this.ceilings.get(name)
  }

  limit(name: CeilingName, offset: bigint | undefined): void {
    if (this.stage === 'dropped') return
    if (offset === undefined) this.ceilings.delete(name)
    else this.ceilings.set(name, offset)
    if (name === 'pause') {
      this.memory.recharge()
      this.#announceChange()
    }
    if (this.#applyCeilings() === CLOSED) return
    for (const thread of this.threads) thread.link.tell('wake', this.id)
  }

  break(): void {
    if (this.broken || this.stage === 'dropped') return
    this.limit('broken', CLOSED)
    this.#options.onBroken(this)
  }

  /** Queues what the source has fetched. Taking a chunk and recording it are one step, so no commit can pass it. */
  pull(): void {
    if (this.stage === 'dropped') return
    while (this.#queuedBytes < QUEUED_BYTES && !this.#hasTakenAll()) {
      const chunk = this.owned.take()
      if (chunk === undefined) break
      this.firstOffset ??= chunk.baseOffset
      this.durable ??= chunk.baseOffset
      if (chunk.bytes.length === 0) this.owned.release(chunk)
      else this.#enqueue(chunk, this.progress.add(chunk.baseOffset, chunk.nextOffset))
    }
    if (this.#hasTakenAll()) this.owned.pause()
    if (this.ceilings.has('committed') && !this.progress.idle) this.#context.commits.demand()
    else this.#context.commits.changed()
    this.#announceChange()
  }

  /** Sends nothing more. What threads already have goes on. */
  stopDispatching(): void {
    this.#queue.pause()
  }

  /** Registers a part that the caller then sends. */
  addPart(chunk: OpenChunk, thread: Thread, bytes: number): PartHeader {
    const part = nextId++
    const { topic, partition } = this.owned
    this.threads.add(thread)
    this.parts.set(part, { chunk, bytes })
    this.unread.set(part, thread)
    this.unhandled.add(part)
    this.memory.addInflated(bytes)
    this.memory.addBookkeeping(PART_OVERHEAD_BYTES)
    const blames = this.blamesIn(chunk)
    return { feed: this.id, part, topic, partition, baseOffset: chunk.baseOffset, states: chunk.states!.memory, blames }
  }

  blamesIn(chunk: OpenChunk): PartHeader['blames'] {
    return this.#options.suspects.blamesIn(chunk)
  }

  progressed(id: number, stage: PartStage, retainedBytes: number): void {
    const part = this.parts.get(id)
    if (part === undefined) return
    const bytes = stage === 'finished' ? 0 : retainedBytes
    this.memory.addInflated(bytes - part.bytes)
    part.bytes = bytes
    this.unread.delete(id)
    if (stage !== 'read') this.unhandled.delete(id)
    if (stage === 'finished') {
      this.parts.delete(id)
      this.memory.addBookkeeping(-PART_OVERHEAD_BYTES)
      this.#close(part.chunk)
    }
    this.#dispatcher.update?.()
    this.#announceChange()
  }

  /** Waits for a condition on its parts or its position. Rejects if the pass is dropped. */
  async until(condition: () => boolean): Promise<void> {
    for (this.signal.throwIfAborted(); !condition(); this.signal.throwIfAborted()) {
      this.#change ??= Promise.withResolvers()
      await this.#change.promise
    }
  }

  takeMoveBelow(offset: bigint): bigint | undefined {
    return this.moves.length > 0 && this.moves[0]! < offset ? this.moves.shift() : undefined
  }

  /** Ends the pass. Handlers that still run are aborted, and whatever they do no longer counts. */
  drop(): void {
    if (this.stage === 'dropped') return
    this.limit('drain', CLOSED)
    this.stage = 'dropped'
    this.#dropped.abort()
    this.#queue.clear()
    const gone = [...this.threads].map((thread) => {
      const dropped = thread.link.ask('drop', this.id).catch(() => {})
      this.#context.leftovers.add(partitionName(this.owned), thread, dropped)
      return dropped
    })
    for (const chunk of this.#queued) {
      // Pooled memory must not be used again while a thread may be reading it.
      if (chunk === this.#inThread) void Promise.all(gone).then(() => this.owned.release(chunk))
      else this.owned.release(chunk)
    }
    this.#queued.clear()
    for (const parts of [this.parts, this.unread, this.unhandled]) parts.clear()
    this.memory.refundAll()
    this.#dispatcher.update?.()
    this.#announceChange()
  }

  #hasTakenAll(): boolean {
    return (this.owned.position ?? -1n) >= (this.ceiling('end') ?? Infinity)
  }

  #enqueue(chunk: Chunk, open: OpenChunk): void {
    this.#queued.add(chunk)
    this.#queuedBytes += chunk.bytes.length
    this.#queue
      .add(() => this.#send(chunk, open))
      .catch((error: unknown) => {
        this.stopDispatching()
        // A thread's death reaches the pass by itself, and breaks it.
        if (this.stage !== 'dropped' && !this.broken) setImmediate(() => this.#failUnlessBroken(error))
      })
  }

  #failUnlessBroken(error: unknown): void {
    if (this.stage !== 'dropped' && !this.broken) this.#context.fail(error)
  }

  async #send(chunk: Chunk, open: OpenChunk): Promise<void> {
    const { commits, leftovers } = this.#context
    await leftovers.outwait(partitionName(this.owned), this.signal)
    if (commits.sync) await abortable(commits.quiet(), this.signal)
    await this.until(() => !this.broken)
    this.signal.throwIfAborted()
    this.#options.suspects.mark(open, this.progress.activate(open))
    this.memory.addBookkeeping(open.span)
    this.#inThread = chunk
    await this.#dispatcher.dispatch(chunk, open)
    this.signal.throwIfAborted()
    this.#queued.delete(chunk)
    this.#queuedBytes -= chunk.bytes.length
    this.owned.release(chunk)
    this.#close(open)
    this.pull()
  }

  #close(chunk: OpenChunk): void {
    if (!this.progress.close(chunk)) return
    this.memory.addBookkeeping(-chunk.span)
    this.#context.commits.chunkFinished()
  }

  #applyCeilings(): bigint | undefined {
    let lowest: bigint | undefined
    for (const ceiling of this.ceilings.values()) if (lowest === undefined || ceiling < lowest) lowest = ceiling
    this.progress.setCeiling(lowest)
    return lowest
  }

  #announceChange(): void {
    this.#change?.resolve()
    this.#change = undefined
  }
}
