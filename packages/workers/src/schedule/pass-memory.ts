import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import type { InflatedBudget } from './inflated-budget.ts'

/** What one pass holds beyond its fetched chunks, kept charged to its partition's share and to the inflated budget. */
export class PassMemory {
  readonly #owned: Pick<OwnedPartition, 'hold'>
  readonly #budget: InflatedBudget
  #inflatedBytes = 0
  #undealtBytes = 0
  #bookkeepingBytes = 0
  #paused: boolean

  constructor(owned: Pick<OwnedPartition, 'hold'>, budget: InflatedBudget, paused: boolean) {
    this.#owned = owned
    this.#budget = budget
    this.#paused = paused
  }

  /** What threads hold for the pass. */
  get inflatedBytes(): number {
    return this.#inflatedBytes
  }

  /** Negative to refund. */
  addInflated(bytes: number): void {
    this.#inflatedBytes += bytes
    this.#owned.hold(bytes)
    this.#budget.charge(this, this.#paused ? 0 : this.#inflatedBytes)
  }

  /** Sets what a thread has opened and cannot deal out yet. */
  setUndealt(bytes: number): void {
    this.addInflated(bytes - this.#undealtBytes)
    this.#undealtBytes = bytes
  }

  addBookkeeping(bytes: number): void {
    this.#bookkeepingBytes += bytes
    this.#owned.hold(bytes)
  }

  /** A paused partition is not counted in the inflated budget, where it would shut out those that run. */
  setPaused(paused: boolean): void {
    this.#paused = paused
    this.addInflated(0)
  }

  refundAll(): void {
    this.addInflated(-this.#inflatedBytes)
    this.addBookkeeping(-this.#bookkeepingBytes)
  }
}
