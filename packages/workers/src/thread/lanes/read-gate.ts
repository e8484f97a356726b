import { Fifo } from './fifo.ts'

export interface GatedReader {
  /** Its turn has come. */
  wake(): void
}

/**
 * Bounds the inflated bytes that a thread's partitions hold open at once, however many partitions there are. Those
 * that find it full take turns.
 */
export class ReadGate {
  readonly #maxBytes: number
  readonly #open = new Map<GatedReader, number>()
  readonly #queue = new Fifo<GatedReader>()
  readonly #queued = new Set<GatedReader>()
  readonly #invited = new Set<GatedReader>()
  #bytes = 0

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes
  }

  /** Whether `reader` may open a segment now. If not, it is woken when it may. */
  admits(reader: GatedReader): boolean {
    if (this.#invited.delete(reader)) return true
    if (this.#bytes < this.#maxBytes && this.#queued.size === 0) return true
    if (!this.#queued.has(reader)) {
      this.#queued.add(reader)
      this.#queue.push(reader)
    }
    this.#inviteNext()
    return false
  }

  opened(reader: GatedReader, bytes: number): void {
    this.#open.set(reader, bytes)
    this.#bytes += bytes
    this.#inviteNext()
  }

  /** Also for a reader that is stuck, so that stuck partitions never shut out healthy ones. */
  leave(reader: GatedReader): void {
    this.#bytes -= this.#open.get(reader) ?? 0
    this.#open.delete(reader)
    this.#invited.delete(reader)
    this.#inviteNext()
  }

  #inviteNext(): void {
    if (this.#bytes >= this.#maxBytes || this.#invited.size > 0) return
    const next = this.#queue.shift()
    if (next === undefined) return
    this.#queued.delete(next)
    this.#invited.add(next)
    next.wake()
  }
}
