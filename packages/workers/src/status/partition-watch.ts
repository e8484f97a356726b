import type { Progress } from '../progress/progress.ts'
import { State } from '../protocol/chunk-states.ts'
import type { FailureReport } from '../protocol/messages.ts'

export interface Trouble extends FailureReport {
  /** Its first failure, in ms since the epoch. */
  readonly since: number
}

/** Remembers what a pass's status needs and its progress does not show: for how long it has stood still, and why. */
export class PartitionWatch {
  readonly #troubles = new Map<bigint, Trouble>()
  #lowest: bigint | undefined
  #since = Date.now()
  #movedAt = performance.now()

  /** When the partition last moved or had nothing to do, in ms since the epoch. */
  get stillSince(): number {
    return this.#since
  }

  /** How long ago that was, even if the wall clock has been set since. */
  get stillForMs(): number {
    return performance.now() - this.#movedAt
  }

  get isTroubled(): boolean {
    return this.#troubles.size > 0
  }

  failed(failure: FailureReport): void {
    const { offset, outcome } = failure
    if (outcome === 'dead-letter' || outcome === 'skip' || outcome === 'lost') this.#troubles.delete(offset)
    else this.#troubles.set(offset, { ...failure, since: this.#troubles.get(offset)?.since ?? Date.now() })
  }

  look(progress: Progress, lowest: bigint | undefined, hasWork: boolean): void {
    if (lowest !== this.#lowest || !hasWork) {
      this.#since = Date.now()
      this.#movedAt = performance.now()
    }
    this.#lowest = lowest
    for (const offset of this.#troubles.keys()) {
      if ((progress.stateOf(offset) ?? State.finished) >= State.handled) this.#troubles.delete(offset)
    }
  }

  /** The lowest blocked record; failing that, the lowest unfinished one, if it has failed. */
  get trouble(): Trouble | undefined {
    let worst: Trouble | undefined
    for (const each of this.#troubles.values()) {
      if (each.outcome !== 'retry' && (worst === undefined || each.offset < worst.offset)) worst = each
    }
    return worst ?? (this.#lowest === undefined ? undefined : this.#troubles.get(this.#lowest))
  }
}
