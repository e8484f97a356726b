import { setTimeout as sleep } from 'node:timers/promises'
import { COLUMNS, Column, type Segment } from '@heddle/core/records/segment'
import { backoffMs, isTransient } from '../failures/retry-choice.ts'
import { ChunkStates, State } from '../protocol/chunk-states.ts'
import { reportError } from '../protocol/error-report.ts'
import { type Link, moving } from '../protocol/link.ts'
import type { MainApi, Piece, SplitJob, SplitResult } from '../protocol/messages.ts'
import type { WorkerSettings } from '../protocol/settings.ts'
import { laneOf, threadOfLane } from './lane-hash.ts'
import { OpenedChunk } from './lanes/opened-chunk.ts'
import { cutPiece } from './lanes/piece.ts'
import type { LoadedHandler } from './loaded-handler.ts'

interface OpenSplit {
  readonly feed: number
  readonly chunk: OpenedChunk
  readonly slots: Uint8Array
  readonly handler: LoadedHandler
  /** Its lanes come from the handler's `orderBy`. */
  readonly byHandler: boolean
  readonly dropped: AbortController
}

/** Opens a chunk once, a step at a time, and deals its records out to the threads by lane. */
export class Splitter {
  readonly #settings: WorkerSettings
  readonly #main: Link<MainApi>
  readonly #handlerOf: (topic: string) => LoadedHandler
  readonly #open = new Map<number, OpenSplit>()
  #nextThread = 0

  constructor(settings: WorkerSettings, main: Link<MainApi>, handlerOf: (topic: string) => LoadedHandler) {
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
      this.#open.set(feed, { feed, chunk, slots, handler, byHandler, dropped: new AbortController() })
    }
    const open = this.#open.get(feed)!
    const piecesByThread = Array.from({ length: this.#settings.threads }, (): Piece[] => [])
    for (let bytes = 0; bytes < maxBytes && !open.chunk.done; ) {
      const segment = open.chunk.next()
      if (segment === undefined) break
      const lanes = open.byHandler ? await this.#lanesByHandler(segment, open) : this.#lanesByKey(segment)
      open.dropped.signal.throwIfAborted()
      this.#deal(segment, lanes, open.slots, piecesByThread)
      bytes += segment.size
    }
    if (open.chunk.done) this.#open.delete(feed)
    return moving({ piecesByThread, done: open.chunk.done }, piecesByThread.flat())
  }

  drop(feed: number): void {
    this.#open.get(feed)?.dropped.abort()
    this.#open.delete(feed)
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

  /** A record whose key cannot be told gets a negative lane, and fails when it runs. */
  async #lanesByHandler(segment: Segment, open: OpenSplit): Promise<Float64Array> {
    const lanes = this.#lanesByKey(segment)
    const { decoder, definition } = open.handler
    for (let i = 0, failures = 0; i < lanes.length; ) {
      try {
        const record = decoder.decode(segment, i)
        lanes[i] = this.#laneOfKey(definition.orderBy!(record instanceof Promise ? await record : record))
      } catch (error) {
        if (isTransient(error)) {
          await this.#waitOut(error, ++failures, segment.offset(i), open)
          continue
        }
        lanes[i] = -1 - lanes[i]!
      }
      failures = 0
      i++
    }
    return lanes
  }

  async #waitOut(error: unknown, attempt: number, offset: bigint, { feed, dropped }: OpenSplit): Promise<void> {
    this.#main.tell('failed', feed, { offset, attempt, error: reportError(error), outcome: 'retry' })
    await sleep(backoffMs(error, attempt, this.#settings.retry, Math.random()), undefined, { signal: dropped.signal })
  }

  #laneOfKey(key: unknown): number {
    const seed = this.#settings.hashSeed
    if (key === null || key === undefined) return laneOf(new Uint8Array(0), 0, -1, seed)
    if (typeof key === 'object' && !(key instanceof Uint8Array)) throw new TypeError('An object cannot be a key.')
    const bytes = key instanceof Uint8Array ? key : Buffer.from(String(key))
    return laneOf(bytes, 0, bytes.length, seed)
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
