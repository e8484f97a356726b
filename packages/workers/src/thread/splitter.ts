import { COLUMNS, Column, type Segment } from '@heddle/core/records/segment'
import { settlesWithin } from '@heddle/core/waits'
import { ChunkStates, State } from '../protocol/chunk-states.ts'
import { type Link, moving } from '../protocol/link.ts'
import type { MainApi, Piece, SplitJob, SplitResult } from '../protocol/messages.ts'
import type { WorkerSettings } from '../protocol/settings.ts'
import { laneOf, threadOfLane } from './lane-hash.ts'
import { OpenedChunk } from './lanes/opened-chunk.ts'
import { cutPiece } from './lanes/piece.ts'
import type { LoadedHandler } from './loaded-handler.ts'
import type { KeyedChunk, OrderBy } from './order-by.ts'

/** A step that waits longer for `orderBy` ends, and gives its turn to other partitions. */
const STEP_WAIT_MS = 50

interface OpenSplit extends KeyedChunk {
  readonly chunk: OpenedChunk
  /** Its lanes come from the handler's `orderBy`. */
  readonly byHandler: boolean
  /** A segment that the last step left waiting for its lanes. */
  waiting?: { readonly segment: Segment; readonly lanes: Promise<Float64Array> } | undefined
}

/** Opens a chunk once, a step at a time, and deals its records out to the threads by lane. */
export class Splitter {
  readonly #settings: WorkerSettings
  readonly #main: Link<MainApi>
  readonly #handlerOf: (topic: string) => LoadedHandler
  readonly #orderBy: OrderBy
  readonly #open = new Map<number, OpenSplit>()
  #nextThread = 0

  constructor(
    settings: WorkerSettings,
    main: Link<MainApi>,
    handlerOf: (topic: string) => LoadedHandler,
    orderBy: OrderBy,
  ) {
    this.#orderBy = orderBy
    this.#settings = settings
    this.#main = main
    this.#handlerOf = handlerOf
  }

  async split({ feed, begin, maxBytes }: SplitJob): Promise<SplitResult> {
    if (begin !== undefined) {
      const { slots } = new ChunkStates(begin.states)
      const handler = this.#handlerOf(begin.chunk.topic)
      const byHandler = this.#settings.ordering === 'key' && handler.definition.orderBy !== undefined
      // Each piece of a segment crosses threads twice, so few large ones cost less.
      const limits = { ...this.#settings.read, segmentBytes: maxBytes / 4, borrow: !byHandler }
      const chunk = new OpenedChunk(begin.chunk, slots, limits, (batch) => this.#main.tell('unreadable', feed, batch))
      this.#open.set(feed, {
        feed,
        chunk,
        slots,
        handler,
        byHandler,
        blames: begin.blames,
        dropped: new AbortController(),
      })
    }
    const open = this.#open.get(feed)!
    const piecesByThread = this.#noPieces()
    for (let bytes = 0; bytes < maxBytes && !open.chunk.done;) {
      const segment = open.chunk.next()
      if (segment === undefined) break
      const lanes = open.byHandler ? await this.#lanesByHandler(segment, open) : this.#lanesByKey(segment)
      if (lanes === undefined) break
      this.#deal(segment, lanes, open.slots, piecesByThread)
      bytes += segment.size
    }
    return this.#result(open, piecesByThread)
  }

  async dealWaiting(feed: number): Promise<SplitResult> {
    const open = this.#open.get(feed)!
    const { segment, lanes } = open.waiting!
    const piecesByThread = this.#noPieces()
    this.#deal(segment, await lanes, open.slots, piecesByThread)
    open.waiting = undefined
    return this.#result(open, piecesByThread)
  }

  drop(feed: number): void {
    this.#open.get(feed)?.dropped.abort()
    this.#open.delete(feed)
  }

  #noPieces(): Piece[][] {
    return Array.from({ length: this.#settings.threads }, () => [])
  }

  #result({ feed, chunk, waiting }: OpenSplit, piecesByThread: Piece[][]): SplitResult {
    const done = chunk.done && waiting === undefined
    if (done) this.#open.delete(feed)
    return moving({ piecesByThread, waitingBytes: waiting?.segment.size ?? 0, done }, piecesByThread.flat())
  }

  #lanesByKey(segment: Segment): Float64Array {
    const lanes = new Float64Array(segment.count)
    if (this.#settings.ordering === 'none') return lanes
    const { bytes, index } = segment
    const seed = this.#settings.hashSeed
    for (let i = 0; i < lanes.length; i++) {
      lanes[i] = laneOf(bytes, index[i * COLUMNS + Column.keyStart]!, index[i * COLUMNS + Column.keyLength]!, seed)
    }
    return lanes
  }

  /** Undefined if they take too long for this step. */
  async #lanesByHandler(segment: Segment, open: OpenSplit): Promise<Float64Array | undefined> {
    const lanes = this.#orderBy.assign(this.#lanesByKey(segment), segment, open)
    const settled = await settlesWithin(STEP_WAIT_MS, lanes)
    open.dropped.signal.throwIfAborted()
    if (settled) return lanes
    open.waiting = { segment, lanes }
    return undefined
  }

  #inTurn(): number {
    this.#nextThread = (this.#nextThread + 1) % this.#settings.threads
    return this.#nextThread
  }

  #deal(segment: Segment, lanes: Float64Array, slots: Uint8Array, piecesByThread: Piece[][]): void {
    const { threads, ordering } = this.#settings
    const { count, partition } = segment
    const owners = new Int32Array(count).fill(-1)
    const counts = new Int32Array(threads)
    for (let i = 0; i < count; i++) {
      if (slots[segment.slot(i)] === State.finished) continue
      owners[i] = ordering === 'key' ? threadOfLane(lanes[i]!, partition, threads) : this.#inTurn()
      counts[owners[i]!]!++
    }
    const chosen = Array.from(counts, (length) => new Int32Array(length))
    for (let i = count - 1; i >= 0; i--) {
      const thread = owners[i]!
      if (thread >= 0) chosen[thread]![--counts[thread]!] = i
    }
    chosen.forEach((indexes, thread) => {
      if (indexes.length > 0) piecesByThread[thread]!.push(cutPiece(segment, lanes, indexes))
    })
  }
}
