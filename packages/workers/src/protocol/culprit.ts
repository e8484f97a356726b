/** A record that its thread has named as the cause of its death. */
export interface Culprit {
  readonly feed: number
  readonly offset: bigint
  /** It was in its deserializer or `orderBy`, before it had a lane. */
  readonly unkeyed?: boolean
}

/** Says which record is to blame if the thread dies now. It is in shared memory, so it outlasts the thread. */
export class CulpritNote {
  static readonly BYTES = 16
  /** The feed plus one, so that fresh memory names nobody, and the offset. */
  readonly #cells: BigInt64Array

  constructor(memory: SharedArrayBuffer, start: number) {
    this.#cells = new BigInt64Array(memory, start, 2)
  }

  name(feed: number, offset: bigint): void {
    this.#cells[1] = offset
    this.#cells[0] = BigInt(feed + 1)
  }

  clear(): void {
    this.#cells[0] = 0n
  }

  take(): Culprit | undefined {
    const feed = Number(this.#cells[0]!) - 1
    this.clear()
    return feed < 0 ? undefined : { feed, offset: this.#cells[1]! }
  }
}
