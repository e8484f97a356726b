import type { Chunk } from '../records/chunk.ts'
import type { BudgetAccount, ByteBudget } from './byte-budget.ts'
import type { SlabPool } from './slab-pool.ts'

/** What a chunk's own objects cost, so that a trickle of tiny chunks also fills a share. */
const CHUNK_OVERHEAD_BYTES = 256

/** The memory of one reply, which goes back to the pool with the last of its chunks. */
interface Loan {
  readonly slab: Buffer | undefined
  chunks: number
}

/** One partition's fetched chunks, from their arrival to their release. */
export class ChunkQueue implements BudgetAccount {
  bufferedBytes = 0
  /** Of the chunks not yet taken. */
  waitingBytes = 0
  readonly #waiting: Chunk[] = []
  readonly #loans = new Map<Chunk, Loan>()
  readonly #budget: ByteBudget
  readonly #pool: SlabPool

  constructor(budget: ByteBudget, pool: SlabPool) {
    this.#budget = budget
    this.#pool = pool
  }

  get isEmpty(): boolean {
    return this.#waiting.length === 0
  }

  /** Whether some chunk is taken and not yet released. */
  get isInUse(): boolean {
    return this.#loans.size > this.#waiting.length
  }

  /** Takes over `slab`, of which the chunks are views. */
  push(chunks: readonly Chunk[], slab?: Buffer): void {
    const loan: Loan = { slab, chunks: chunks.length }
    for (const chunk of chunks) {
      this.#waiting.push(chunk)
      this.#loans.set(chunk, loan)
      this.waitingBytes += chunk.bytes.length + CHUNK_OVERHEAD_BYTES
    }
    this.#budget.charge(this, (slab?.length ?? 0) + chunks.length * CHUNK_OVERHEAD_BYTES)
    if (chunks.length === 0) this.#repay(loan)
  }

  take(): Chunk | undefined {
    const chunk = this.#waiting.shift()
    if (chunk) this.waitingBytes -= chunk.bytes.length + CHUNK_OVERHEAD_BYTES
    return chunk
  }

  release(chunk: Chunk): void {
    const loan = this.#loans.get(chunk)
    if (!loan) return
    this.#loans.delete(chunk)
    this.#budget.charge(this, -CHUNK_OVERHEAD_BYTES)
    if (--loan.chunks === 0) this.#repay(loan)
  }

  dropWaiting(): void {
    for (const chunk of this.#waiting.splice(0)) this.release(chunk)
    this.waitingBytes = 0
  }

  #repay({ slab }: Loan): void {
    if (!slab) return
    this.#budget.charge(this, -slab.length)
    this.#pool.give(slab)
  }
}
