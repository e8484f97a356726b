import { abortable } from '@heddle/core/cluster/retry'

/** The bytes that threads hold for all partitions together. Those that wait for room get it in turn. */
export class InflatedBudget {
  readonly #maxBytes: number
  readonly #maxSplits: number
  readonly #waiting = new Set<PromiseWithResolvers<void>>()
  #bytes = 0
  #splits = 0

  /** A split's size is known only afterwards, so `maxSplits` bounds how far the budget can be overshot. */
  constructor(maxBytes: number, maxSplits: number) {
    this.#maxSplits = maxSplits
    this.#maxBytes = maxBytes
  }

  charge(bytes: number): void {
    this.#bytes += bytes
    this.#admit()
  }

  /** Runs `inflate`, which charges what it makes, once there is room. */
  async withRoom<T>(signal: AbortSignal, inflate: () => Promise<T>): Promise<T> {
    const turn = Promise.withResolvers<void>()
    this.#waiting.add(turn)
    this.#admit()
    try {
      await abortable(turn.promise, signal)
      return await inflate()
    } finally {
      if (!this.#waiting.delete(turn)) this.#splits--
      this.#admit()
    }
  }

  #admit(): void {
    for (const turn of this.#waiting) {
      if (this.#bytes >= this.#maxBytes || this.#splits >= this.#maxSplits) return
      this.#waiting.delete(turn)
      this.#splits++
      turn.resolve()
    }
  }
}
