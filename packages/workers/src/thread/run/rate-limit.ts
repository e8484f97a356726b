/** Timers fire late by about this much, and that time must not be lost from the rate. */
const SLACK_NS = 10_000_000n

/** Spaces records out over all threads, through one shared time until which the allowance is spent. */
export class RateLimit {
  readonly #spentUntil: BigInt64Array
  #nsPerRecord = 0

  constructor(spentUntil: BigInt64Array) {
    this.#spentUntil = spentUntil
  }

  get active(): boolean {
    return this.#nsPerRecord > 0
  }

  set recordsPerSecond(rate: number) {
    this.#nsPerRecord = 1e9 / rate
  }

  /** How long until the next call may start; 0 or less for now. */
  get waitMs(): number {
    return Number(Atomics.load(this.#spentUntil, 0) - process.hrtime.bigint()) / 1e6
  }

  spend(records: number): void {
    const cost = BigInt(Math.round(records * this.#nsPerRecord))
    const earliest = process.hrtime.bigint() - SLACK_NS
    for (;;) {
      const seen = Atomics.load(this.#spentUntil, 0)
      if (Atomics.compareExchange(this.#spentUntil, 0, seen, (seen > earliest ? seen : earliest) + cost) === seen)
        return
    }
  }
}
