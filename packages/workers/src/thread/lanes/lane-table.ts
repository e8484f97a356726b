import { Lane } from './lane.ts'

const MIN_BUCKETS = 16

/** The lanes that have members, by id. A `Map` calls into the engine to hash a 53-bit key, which took 5% of a record. */
export class LaneTable {
  #buckets: (Lane | undefined)[] = Array(MIN_BUCKETS).fill(undefined)
  /** Of the lanes in buckets. */
  #size = 0
  /** A lane that was opened while there was no other. It is in no bucket, so its id can change. */
  #first: Lane | undefined = undefined

  /** Makes the lane if there is none. */
  open(id: number): Lane {
    if (this.#size === 0) this.#first ??= new Lane(id)
    if (this.#first?.id === id) return this.#first
    let lane = this.#buckets[id & (this.#buckets.length - 1)]
    while (lane !== undefined && lane.id !== id) lane = lane.nextInTable
    if (lane !== undefined) return lane
    if (++this.#size * 2 > this.#buckets.length) this.#resize(this.#buckets.length * 2)
    return this.#insert(new Lane(id))
  }

  /** Gives the only lane to another key, for less than `delete` and `open` cost. False if it cannot. */
  rename(lane: Lane, id: number): boolean {
    if (lane !== this.#first || this.#size > 0) return false
    lane.id = id
    return true
  }

  delete(lane: Lane): void {
    if (lane === this.#first) {
      this.#first = undefined
      return
    }
    const bucket = lane.id & (this.#buckets.length - 1)
    let before = this.#buckets[bucket]
    if (before === lane) this.#buckets[bucket] = lane.nextInTable
    else {
      while (before !== undefined && before.nextInTable !== lane) before = before.nextInTable
      if (before === undefined) return
      before.nextInTable = lane.nextInTable
    }
    lane.nextInTable = undefined
    this.#size--
  }

  /** Gives back the room of a burst that has passed. */
  trim(): void {
    if (this.#buckets.length > MIN_BUCKETS && this.#size * 16 < this.#buckets.length) {
      this.#resize(this.#buckets.length / 2)
    }
  }

  *[Symbol.iterator](): Generator<Lane> {
    if (this.#first !== undefined) yield this.#first
    for (const first of this.#buckets) for (let lane = first; lane !== undefined; lane = lane.nextInTable) yield lane
  }

  #insert(lane: Lane): Lane {
    const bucket = lane.id & (this.#buckets.length - 1)
    lane.nextInTable = this.#buckets[bucket]
    this.#buckets[bucket] = lane
    return lane
  }

  #resize(buckets: number): void {
    const lanes = [...this].filter((lane) => lane !== this.#first)
    this.#buckets = Array(buckets).fill(undefined)
    for (const lane of lanes) this.#insert(lane)
  }
}
