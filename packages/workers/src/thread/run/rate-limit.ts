/** Timers fire late by about this much, and that time must not be lost from the rate. */
const SLACK_NS = 10_000_000n

/** Spaces records out over all threads, through one shared time until which the allowance is spent. */
export class RateLimit {
  readonly #spentUntil: BigInt64Array
  #rate = Infinity
  /** What this thread last wrote to the shared time. */
  #written: bigint | undefined = undefined

  constructor(spentUntil: BigInt64Array) {
    this.#spentUntil = spentUntil
  }

  get active(): boolean {
    return this.#rate < Infinity
  }

  set recordsPerSecond(rate: number) {
    // If its own last write still stands, it spent at the old rate after the main thread had rescaled.
    if (this.#written !== undefined) this.#written = rescaleDebt(this.#spentUntil, this.#rate, rate, this.#written)
    this.#rate = rate
  }

  /** How long until the next call may start; 0 or less for now. */
  get waitMs(): number {
    return Number(Atomics.load(this.#spentUntil, 0) - process.hrtime.bigint()) / 1e6
  }

  spend(records: number): void {
    const cost = BigInt(Math.round((records * 1e9) / this.#rate))
    const earliest = process.hrtime.bigint() - SLACK_NS
    for (;;) {
      const seen = Atomics.load(this.#spentUntil, 0)
      this.#written = (seen > earliest ? seen : earliest) + cost
      if (Atomics.compareExchange(this.#spentUntil, 0, seen, this.#written) === seen) return
    }
  }
}

/**
 * Shortens the wait that is left when the rate rises. It acts only while the shared time is still `seen`, so no debt is
 * rescaled twice. Returns the new time, or undefined if it had moved.
 */
export function rescaleDebt(
  spentUntil: BigInt64Array,
  oldRate: number,
  newRate: number,
  seen = Atomics.load(spentUntil, 0),
): bigint | undefined {
  const now = process.hrtime.bigint()
  if (newRate <= oldRate || seen <= now) return seen
  const rescaled = now + BigInt(Math.round(Number(seen - now) * (oldRate / newRate)))
  return Atomics.compareExchange(spentUntil, 0, seen, rescaled) === seen ? rescaled : undefined
}
