import { abortable } from '@heddle/core/waits'

/** The bytes that threads hold for all partitions together. Those that wait for room get it in turn. */
export class InflatedBudget {
  readonly #maxBytes: number
  readonly #maxSplits: number
  readonly #waiting = new Set<PromiseWithResolvers<void>>()
  readonly #charges = new Map<object, number>()
  readonly #excused = new WeakSet<object>()
  #bytes = 0
  #splits = 0

  /** A split's size is known only afterwards, so `maxSplits` bounds how far the budget can be overshot. */
  constructor(maxBytes: number, maxSplits: number) {
    this.#maxSplits = maxSplits
    this.#maxBytes = maxBytes
  }

  /** What one split may inflate, so that all of them together overshoot by a quarter. */
  get splitBytes(): number {
    return this.#maxBytes / this.#maxSplits / 4
  }

  /** Sets what `holder` holds now. */
  charge(holder: object, bytes: number): void {
    if (bytes === 0) this.#excused.delete(holder)
    const counted = this.#excused.has(holder) ? 0 : bytes
    this.#bytes += counted - (this.#charges.get(holder) ?? 0)
    if (counted === 0) this.#charges.delete(holder)
    else this.#charges.set(holder, counted)
    this.#admit()
  }

  /** Stops counting a failing holder until it is empty, so that it cannot shut out healthy ones. */
  excuse(holder: object): void {
    this.charge(holder, 0)
    this.#excused.add(holder)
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
