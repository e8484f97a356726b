/**
 * How many offsets of a partition one transaction may cover. There is no limit until one times out: a quota or a slow
 * link would otherwise make the same transaction time out for ever.
 */
export class TransactionSpan {
  readonly #timeoutMs: number
  #limit: bigint | undefined

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs
  }

  /** Where a transaction that starts at `from` ends, on the way to `goal`. */
  end(from: bigint, goal: bigint): bigint {
    return this.#limit !== undefined && goal - from > this.#limit ? from + this.#limit : goal
  }

  timedOut(span: bigint): void {
    if (span > 0n) this.#limit = (span + 3n) / 4n
  }

  committed(span: bigint, tookMs: number): void {
    if (span === this.#limit && tookMs < this.#timeoutMs / 4) this.#limit *= 2n
  }
}
