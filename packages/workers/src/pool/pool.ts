import { abortable } from '@heddle/core/waits'
import { sweepIntervalMs, type Tuning } from '../protocol/settings.ts'
import { Slot, type SlotOptions } from './slot.ts'
import type { Thread } from './thread.ts'

export interface PoolOptions extends SlotOptions {
  readonly threads: number
  /** Read for each thread that starts, so that a replacement misses no change. */
  readonly tuning: () => Tuning
}

/** The numbered threads. */
export class Pool {
  readonly slots: readonly Slot[]
  readonly #options: PoolOptions
  #someReady = Promise.withResolvers<void>()
  #watchdog: NodeJS.Timeout | undefined

  constructor(options: PoolOptions) {
    const onReady = (thread: Thread, tracing: boolean): void => {
      thread.link.tell('tune', options.tuning())
      options.onReady(thread, tracing)
      this.#someReady.resolve()
      this.#someReady = Promise.withResolvers()
    }
    this.#options = options
    this.slots = Array.from({ length: options.threads }, (_, index) => new Slot(index, { ...options, onReady }))
  }

  /** The threads that are set up and alive. */
  get threads(): Thread[] {
    return this.slots.flatMap((slot) => slot.thread ?? [])
  }

  async start(): Promise<void> {
    let measuredAt = 0
    this.#watchdog = setInterval(() => {
      const measure = performance.now() - measuredAt >= 1000
      if (measure) measuredAt = performance.now()
      for (const slot of this.slots) slot.sweep(measure)
    }, sweepIntervalMs(this.#options.timeoutMs))
    await Promise.all(this.slots.map((slot) => slot.start()))
  }

  /** Resolves when at least `count` threads are ready. */
  async ready(count: number, signal: AbortSignal): Promise<void> {
    while (this.threads.length < count) await abortable(this.#someReady.promise, signal)
  }

  /** The ready slot that costs least, with blocked threads last. Ties go to `preferred`. */
  cheapest(cost: (slot: Slot) => number, preferred?: Slot): Slot | undefined {
    const rank = (slot: Slot): number => (slot.responsive ? 0 : 1e9) + cost(slot) + (slot === preferred ? 0 : 0.5)
    let best: Slot | undefined
    for (const slot of this.slots) {
      if (slot.thread !== undefined && (best === undefined || rank(slot) < rank(best))) best = slot
    }
    return best
  }

  retune(): void {
    for (const thread of this.threads) thread.link.tell('tune', this.#options.tuning())
  }

  async close(): Promise<void> {
    clearInterval(this.#watchdog)
    await Promise.all(this.slots.map((slot) => slot.close()))
  }
}
