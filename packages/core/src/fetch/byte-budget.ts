export interface BudgetAccount {
  bufferedBytes: number
}

/** The part of the budget that is split evenly, so that every partition has some whatever the others hold. */
const RESERVED = 1 / 4

/** How much of the unused rest one partition may take. What it leaves is for those that wake up later. */
const APPETITE = 2 / 3

/** How far past the budget partitions that hold nothing may go, once stuck ones have filled it. */
const OVERDRAFT = 1 / 2

/** Shares one number of bytes among partitions. Idle ones leave most of theirs to the busy. */
export class ByteBudget {
  readonly limit: number
  #total = 0
  #reserve = 0
  /** What all accounts hold beyond their reserves. */
  #excess = 0
  #overdrawn = false
  readonly #holders = new Set<BudgetAccount>()

  constructor(limit: number) {
    this.limit = limit
  }

  get total(): number {
    return this.#total
  }

  get isFull(): boolean {
    return this.#total >= this.limit
  }

  /** How many more bytes may be fetched now. */
  get room(): number {
    return this.limit * (this.#overdrawn ? 1 + OVERDRAFT : 1) - this.#total
  }

  splitAmong(partitions: number): void {
    this.#reserve = Math.ceil((this.limit * RESERVED) / Math.max(partitions, 1))
    this.#excess = 0
    for (const holder of this.#holders) this.#excess += this.#excessOf(holder)
  }

  shareOf(account: BudgetAccount): number {
    const unused = this.limit * (1 - RESERVED) - (this.#excess - this.#excessOf(account))
    return this.#reserve + Math.floor(Math.max(unused, 0) * APPETITE)
  }

  /** Whether this account may fetch, given that there is `room`. */
  admits(account: BudgetAccount): boolean {
    return account.bufferedBytes === 0 || (!this.isFull && account.bufferedBytes < this.shareOf(account))
  }

  charge(account: BudgetAccount, bytes: number): void {
    this.#excess -= this.#excessOf(account)
    account.bufferedBytes += bytes
    this.#excess += this.#excessOf(account)
    this.#total += bytes
    if (account.bufferedBytes === 0) this.#holders.delete(account)
    else this.#holders.add(account)
    if (this.#total < this.limit * (1 - RESERVED)) this.#overdrawn = false
  }

  /** Lasts until the total is well under the limit again. */
  allowOverdraft(): void {
    this.#overdrawn = true
  }

  #excessOf(account: BudgetAccount): number {
    return Math.max(account.bufferedBytes - this.#reserve, 0)
  }
}
