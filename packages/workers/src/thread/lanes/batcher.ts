import type { BatchLimits } from '../../protocol/settings.ts'
import type { LoadedHandler } from '../loaded-handler.ts'
import { Batch, type Call } from './call.ts'

interface Forming {
  readonly calls: Call[]
  bytes: number
  readonly begunAt: number
  timer: NodeJS.Timeout
}

/** Gathers calls into batches, one forming for each handler. A lane stays open until its batch closes. */
export class Batcher {
  #limits: BatchLimits
  readonly #forming = new Map<LoadedHandler, Forming>()
  readonly #onClosed: (batch: Batch) => void

  constructor(limits: BatchLimits, onClosed: (batch: Batch) => void) {
    this.#limits = limits
    this.#onClosed = onClosed
  }

  /** They apply to the forming batches too. One that is now too large closes, and is halved before it runs. */
  set limits(limits: BatchLimits) {
    this.#limits = limits
    for (const [handler, forming] of this.#forming) {
      clearTimeout(forming.timer)
      const leftMs = forming.begunAt + limits.maxWaitMs - performance.now()
      if (leftMs <= 0 || this.#isFull(forming)) this.#close(handler)
      else forming.timer = this.#closeAfter(leftMs, handler)
    }
  }

  fits({ calls, bytes }: Batch): boolean {
    return calls.length <= this.#limits.maxRecords && bytes <= this.#limits.maxBytes
  }

  add(call: Call): void {
    const { handler } = call.feed
    const bytes = call.segment.recordBytes(call.index)
    const open = this.#forming.get(handler)
    // Records that failed together come back with no others, or halving them would never single out the bad one.
    if (open !== undefined && (open.bytes + bytes > this.#limits.maxBytes || open.calls[0]!.failure !== call.failure)) {
      this.#close(handler)
      // The batch that just closed may hold this call's lane.
      if (call.lane.active > 0) {
        call.lane.insert(call)
        return
      }
    }
    const forming = this.#forming.get(handler) ?? this.#begin(handler)
    forming.bytes += bytes
    forming.calls.push(call)
    if (this.#isFull(forming)) this.#close(handler)
  }

  clear(): void {
    for (const { timer } of this.#forming.values()) clearTimeout(timer)
    this.#forming.clear()
  }

  #isFull({ calls, bytes }: Forming): boolean {
    return calls.length >= this.#limits.maxRecords || bytes >= this.#limits.maxBytes
  }

  #begin(handler: LoadedHandler): Forming {
    const timer = this.#closeAfter(this.#limits.maxWaitMs, handler)
    const forming = { calls: [], bytes: 0, begunAt: performance.now(), timer }
    this.#forming.set(handler, forming)
    return forming
  }

  #closeAfter(ms: number, handler: LoadedHandler): NodeJS.Timeout {
    return setTimeout(() => this.#close(handler), ms)
  }

  #close(handler: LoadedHandler): void {
    const { calls, bytes, timer } = this.#forming.get(handler)!
    clearTimeout(timer)
    this.#forming.delete(handler)
    for (const call of calls) call.lane.active++
    this.#onClosed(new Batch(calls, undefined, bytes))
  }
}
