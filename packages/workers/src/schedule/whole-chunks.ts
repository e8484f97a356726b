import type { Chunk } from '@heddle/core/records/chunk'
import { settlesWithin } from '@heddle/core/waits'
import type { Pool } from '../pool/pool.ts'
import type { Slot } from '../pool/slot.ts'
import type { OpenChunk } from '../progress/progress.ts'
import type { Dispatcher, Pass } from './pass.ts'

/** A move waits this long for acknowledgements. A handler that buffers takes longer, and then stays for a while. */
const FINISH_WAIT_MS = 50
const STAY_MS = 2000

export interface WholeChunksOptions {
  readonly pool: Pool
  /** The next chunk waits until this one is handled, and not only read. */
  readonly oneAtATime: boolean
  readonly transactional: boolean
}

/**
 * Partition order: each chunk goes unopened to one thread. A partition stays on its thread, which gets the next chunk
 * just before it needs it, and moves only when that evens the load and none of its records is left there.
 */
export class WholeChunks implements Dispatcher {
  readonly #pass: Pass
  readonly #options: WholeChunksOptions
  #slot: Slot | undefined
  #counted = false
  #stayUntil = 0

  constructor(pass: Pass, options: WholeChunksOptions) {
    this.#pass = pass
    this.#options = options
  }

  async dispatch(chunk: Chunk, open: OpenChunk): Promise<void> {
    const pass = this.#pass
    const { pool, oneAtATime, transactional } = this.#options
    if (this.#counted && this.#wantsToMove()) await this.#letPartsFinish()
    // Only then, because a handled record may still come back to its lane, and its outputs may not have left.
    if (pass.parts.size === 0) {
      while (pool.threads.length === 0) await pool.ready(1, pass.signal)
      const slot = pool.cheapest(({ load }) => load, this.#slot)
      if (transactional && this.#slot !== undefined && slot !== this.#slot) pass.moves.push(open.baseOffset)
      this.#slot = slot
    }
    pass.signal.throwIfAborted()
    // A pass that has lost a thread is broken, and only waits to be dropped.
    if (pass.broken) await pass.until(() => false)
    const thread = this.#slot!.thread!
    const header = pass.addPart(open, thread, 0)
    thread.link.tell('run', { ...header, chunk })
    this.update()
    await pass.until(() => (oneAtATime ? !this.#counted : !pass.unread.has(header.part)))
  }

  update(): void {
    const unhandled = this.#pass.unhandled.size > 0
    if (unhandled === this.#counted) return
    this.#counted = unhandled
    this.#slot!.load += unhandled ? 1 : -1
  }

  #wantsToMove(): boolean {
    const least = this.#options.pool.cheapest(({ load }) => load)?.load ?? Infinity
    return least + 1 < this.#slot!.load && performance.now() >= this.#stayUntil
  }

  async #letPartsFinish(): Promise<void> {
    const pass = this.#pass
    await pass.until(() => !this.#counted)
    const finished = pass.until(() => pass.parts.size === 0)
    if (!(await settlesWithin(FINISH_WAIT_MS, finished))) this.#stayUntil = performance.now() + STAY_MS
  }
}
