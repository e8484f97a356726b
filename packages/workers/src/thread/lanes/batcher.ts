import type { BatchLimits } from '../../protocol/settings.ts'
import type { LoadedHandler } from '../loaded-handler.ts'
import { Batch, type Call } from './call.ts'

interface Forming {
  readonly calls: Call[]
  bytes: number
  readonly timer: NodeJS.Timeout
}

/** Gathers calls into batches, one forming for each handler. A lane stays open until its batch closes. */
export class Batcher {
  limits: BatchLimits
  readonly #forming = new Map<LoadedHandler, Forming>()
  readonly #onClosed: (batch: Batch) => void

  constructor(limits: BatchLimits, onClosed: (batch: Batch) => void) {
    this.limits = limits
    this.#onClosed = onClosed
  }

  add(call: Call): void {
    const { handler } = call.feed
    const bytes = call.segment.recordBytes(call.index)
    if ((this.#forming.get(handler)?.bytes ?? Number.NEGATIVE_INFINITY) + bytes > this.limits.maxBytes) {
      this.#close(handler)
      // The batch that just closed may hold this call's lane.
      if (call.lane.active > 0) {
        call.lane.insert(call)
        return
      }
    }
    const forming = this.#forming.get(handler) ?? this.#begin(handler)
    forming.bytes += bytes
    if (forming.calls.push(call) >= this.limits.maxRecords || forming.bytes >= this.limits.maxBytes)
      this.#close(handler)
  }

  clear(): void {
    for (const { timer } of this.#forming.values()) clearTimeout(timer)
    this.#forming.clear()
  }

  #begin(handler: LoadedHandler): Forming {
    const forming = { calls: [], bytes: 0, timer: setTimeout(() => this.#close(handler), this.limits.maxWaitMs) }
    this.#forming.set(handler, forming)
    return forming
  }

  #close(handler: LoadedHandler): void {
    const { calls, timer } = this.#forming.get(handler)!
    clearTimeout(timer)
    this.#forming.delete(handler)
    for (const call of calls) call.lane.active++
    this.#onClosed(new Batch(calls))
  }
}
