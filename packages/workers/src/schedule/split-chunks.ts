import type { Chunk } from '@heddle/core/records/chunk'
import type { Pool } from '../pool/pool.ts'
import type { Slot } from '../pool/slot.ts'
import type { Thread } from '../pool/thread.ts'
import type { OpenChunk } from '../progress/progress.ts'
import { moving } from '../protocol/link.ts'
import type { SplitJob, SplitResult } from '../protocol/messages.ts'
import type { InflatedBudget } from './inflated-budget.ts'
import type { Dispatcher, Pass } from './pass.ts'

/** What one step of a split inflates. */
const STEP_BYTES = 2 ** 20

/** Splitting is about a quarter of the work of a part whose handler does little. */
const SPLITS_PER_PART = 4

/** Chunks that each thread is splitting. */
const splits = new WeakMap<Slot, number>()

/** Key order, or none: one thread opens the chunk, and the pieces that it cuts are passed on, unread, to all threads. */
export class SplitChunks implements Dispatcher {
  readonly #pass: Pass
  readonly #pool: Pool
  readonly #inflated: InflatedBudget

  constructor(pass: Pass, pool: Pool, inflated: InflatedBudget) {
    this.#pass = pass
    this.#pool = pool
    this.#inflated = inflated
  }

  async dispatch(chunk: Chunk, open: OpenChunk): Promise<void> {
    const pass = this.#pass
    const pool = this.#pool
    while (pool.threads.length < pool.slots.length) await pool.ready(pool.slots.length, pass.signal)
    pass.signal.throwIfAborted()
    const { threads } = pool
    for (const thread of threads) pass.threads.add(thread)
    // Splitting goes to the thread that is ahead. Else one falls ever further behind, and its pieces fill the budget.
    const unread = this.#unreadParts()
    const splitter = pool.cheapest((slot) => unread[slot.index]! + (splits.get(slot) ?? 0) / SPLITS_PER_PART)!
    splits.set(splitter, (splits.get(splitter) ?? 0) + 1)
    try {
      let begin: SplitJob['begin'] = { chunk, states: open.states!.memory, blames: pass.blamesIn(open) }
      const { link } = threads[splitter.index]!
      const forward = async (asked: Promise<SplitResult>): Promise<SplitResult> =>
        this.#forward(await asked, threads, open)
      // A paused partition is not counted, so what it opened would be beyond the budget.
      const paused = (): boolean => pass.ceilings.has('pause')
      for (let done = false; !done;) {
        await pass.until(() => !pass.broken && !paused() && this.#hasRoom())
        const step = await this.#inflated.withRoom(pass.signal, async () =>
          paused() ? undefined : forward(link.ask('split', this.#job(begin))),
        )
        if (step === undefined) continue
        begin = undefined
        // What waits is counted already, so it needs no room.
        done = (step.waitingBytes > 0 ? await forward(link.ask('dealWaiting', pass.id)) : step).done
      }
    } finally {
      splits.set(splitter, splits.get(splitter)! - 1)
    }
  }

  #job(begin: SplitJob['begin']): SplitJob {
    const { id, owned, signal } = this.#pass
    signal.throwIfAborted()
    return { feed: id, begin, maxBytes: Math.min(STEP_BYTES, owned.share / 2, this.#inflated.splitBytes) }
  }

  #forward(result: SplitResult, threads: readonly Thread[], open: OpenChunk): SplitResult {
    const pass = this.#pass
    pass.signal.throwIfAborted()
    pass.memory.setUndealt(result.waitingBytes)
    result.piecesByThread.forEach((pieces, index) => {
      if (pieces.length === 0) return
      const thread = threads[index]!
      const bytes = pieces.reduce((sum, piece) => sum + piece.bytes.length, 0)
      thread.link.tell('run', moving({ ...pass.addPart(open, thread, bytes), pieces }, pieces))
    })
    return result
  }

  /** Within the partition's share, and some thread has opened all that it was sent. */
  #hasRoom(): boolean {
    const { parts, memory, owned } = this.#pass
    if (parts.size > 0 && memory.inflatedBytes >= owned.share) return false
    return this.#unreadParts().includes(0)
  }

  /** By thread. */
  #unreadParts(): number[] {
    const unread = this.#pool.slots.map(() => 0)
    for (const thread of this.#pass.unread.values()) unread[thread.index]!++
    return unread
  }
}
