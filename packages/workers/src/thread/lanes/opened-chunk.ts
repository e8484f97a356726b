import type { Chunk } from '@heddle/core/records/chunk'
import { BatchError, ChunkReader, type ReadLimits } from '@heddle/core/records/chunk-reader'
import type { Segment } from '@heddle/core/records/segment'
import { State } from '../../protocol/chunk-states.ts'
import { reportError } from '../../protocol/error-report.ts'
import type { UnreadableBatch } from '../../protocol/messages.ts'

/** Reads a chunk, and marks the offsets that hold no record. */
export class OpenedChunk {
  readonly #reader: ChunkReader
  readonly #baseOffset: bigint
  readonly #slots: Uint8Array
  readonly #onUnreadable: (batch: UnreadableBatch) => void
  #nextSlot = 0
  #broken = false

  constructor(chunk: Chunk, slots: Uint8Array, limits: ReadLimits, onUnreadable: (batch: UnreadableBatch) => void) {
    this.#reader = new ChunkReader(chunk, limits)
    this.#baseOffset = chunk.baseOffset
    this.#slots = slots
    this.#onUnreadable = onUnreadable
  }

  get done(): boolean {
    return this.#broken || this.#reader.done
  }

  /** Whether what is unread may hold a record to run, and all of it is at or past `limit`. */
  waitsAt(limit: number): boolean {
    return limit <= this.#nextSlot && this.#slots.subarray(this.#nextSlot).some((state) => state < State.finished)
  }

  next(): Segment | undefined {
    try {
      const segment = this.#reader.next()
      if (segment !== undefined) this.#markGapsIn(segment)
      if (this.#reader.done) this.#markGapUpTo(this.#slots.length)
      return segment
    } catch (error) {
      if (!(error instanceof BatchError)) throw error
      this.#broken = true
      this.#markGapUpTo(Number(error.offset - this.#baseOffset))
      this.#onUnreadable({ offset: error.offset, error: reportError(error) })
      return undefined
    }
  }

  #markGapsIn(segment: Segment): void {
    const end = segment.slot(segment.count - 1) + 1
    if (end - this.#nextSlot !== segment.count) {
      for (let i = 0; i < segment.count; i++) {
        this.#markGapUpTo(segment.slot(i))
        this.#nextSlot++
      }
    }
    this.#nextSlot = end
  }

  #markGapUpTo(slot: number): void {
    if (slot <= this.#nextSlot) return
    this.#slots.fill(State.empty, this.#nextSlot, slot)
    this.#nextSlot = slot
  }
}
