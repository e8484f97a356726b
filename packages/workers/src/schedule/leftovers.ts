import { HeddleError } from '@heddle/core/errors'
import { abortable, sleep } from '@heddle/core/waits'
import type { Pool } from '../pool/pool.ts'
import type { Thread } from '../pool/thread.ts'

/** Handlers of earlier passes that are still running. A partition's next pass waits for them, so a lane never overlaps. */
export class Leftovers {
  readonly #pool: Pool
  readonly #graceMs: number
  readonly #byPartition = new Map<string, Map<Promise<void>, Thread>>()

  constructor(pool: Pool, graceMs: number) {
    this.#pool = pool
    this.#graceMs = graceMs
  }

  /** `gone` resolves when the thread has no handler of the partition running any more. */
  add(partition: string, thread: Thread, gone: Promise<void>): void {
    const running = this.#byPartition.getOrInsert(partition, new Map()).set(gone, thread)
    void gone.then(() => {
      running.delete(gone)
      if (running.size === 0) this.#byPartition.delete(partition)
    })
  }

  has(partition: string): boolean {
    return this.#byPartition.has(partition)
  }

  /** Their signals have been aborted. Those that ignore it past the grace lose their threads. */
  async outwait(partition: string, signal: AbortSignal): Promise<void> {
    const running = this.#byPartition.get(partition)
    if (running === undefined) return
    const waited = new AbortController()
    const evict = (): void => {
      const reason = new HeddleError(
        'HEDDLE_PARTITION_RELEASED',
        `A handler of ${partition} ignored its aborted signal.`,
      )
      for (const thread of running.values()) this.#pool.slots[thread.index]!.evict(thread, reason)
    }
    sleep(this.#graceMs, waited.signal).then(evict, () => {})
    await abortable(Promise.all(running.keys()), signal).finally(() => waited.abort())
  }
}
