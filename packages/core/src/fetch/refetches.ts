/** Attempts at a failure that should not pass by itself, such as a damaged batch, before it is reported. */
export const MAX_STRIKES = 3

/** A batch that was damaged on its way is whole when fetched again. */
export class Refetches {
  #offset: bigint | undefined
  #strikes = 0

  /** Counts a failure to read the batch at `offset`, and says whether to fetch it again. */
  allow(code: string | undefined, offset: bigint): boolean {
    this.#strikes = offset === this.#offset ? this.#strikes + 1 : 1
    this.#offset = offset
    return code === 'HEDDLE_CORRUPT_BATCH' && this.#strikes < MAX_STRIKES
  }
}
