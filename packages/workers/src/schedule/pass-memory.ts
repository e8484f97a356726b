import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import type { InflatedBudget } from './inflated-budget.ts'

/** What one pass holds beyond its fetched chunks, kept charged to its partition's share and to the inflated budget. */
export class PassMemory {
  readonly #owned: Pick<OwnedPartition, 'hold'>
  readonly #budget: InflatedBudget
  readonly #isPaused: () => boolean
  #inflatedBytes = 0
  #undealtBytes = 0
  #bookkeepingBytes = 0

  constructor(owned: Pick<OwnedPartition, 'hold'>, budget: InflatedBudget, isPaused: () => boolean) {
    this.#owned = owned
    this.#budget = budget
    this.#isPaused = isPaused
  }

  /** What threads hold for the pass. */
  get inflatedBytes(): number {
    return this.#inflatedBytes
  }

  /** Negative to refund. */
  addInflated(bytes: number): void {
    this.#inflatedBytes += bytes
    this.#owned.hold(bytes)
    this.recharge()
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
  recharge(): void {
    this.#budget.charge(this, this.#isPaused() ? 0 : this.#inflatedBytes)
  }

  refundAll(): void {
    this.addInflated(-this.#inflatedBytes)
    this.addBookkeeping(-this.#bookkeepingBytes)
  }
}
