import type { Link } from '../../protocol/link.ts'
import type { MainApi, OutputPurpose } from '../../protocol/messages.ts'

const REFRESH_MS = 5000

/** This thread's knowledge of how many partitions its output topics have. */
export class PartitionCounts {
  readonly #main: Link<MainApi>
  readonly #purpose: OutputPurpose
  readonly #counts = new Map<string, number>()
  readonly #lookUps = new Map<string, Promise<number>>()
  #refreshedAt = performance.now()

  constructor(main: Link<MainApi>, purpose: OutputPurpose) {
    this.#main = main
    this.#purpose = purpose
  }

  known(topic: string): number | undefined {
    return this.#counts.get(topic)
  }

  lookUp(topic: string, maxAgeMs?: number): Promise<number> {
    const pending = this.#lookUps.get(topic) ?? this.#ask(topic, maxAgeMs)
    this.#lookUps.set(topic, pending)
    return pending
  }

  /** Follows added partitions. A look-up that fails leaves the old count, and the write reports the trouble. */
  refreshIfOld(): void {
    if (performance.now() - this.#refreshedAt < REFRESH_MS) return
    this.#refreshedAt = performance.now()
    for (const topic of this.#counts.keys()) this.lookUp(topic).catch(() => {})
  }

  async #ask(topic: string, maxAgeMs: number | undefined): Promise<number> {
    try {
      const count = await this.#main.ask('partitionCount', topic, this.#purpose, maxAgeMs)
      this.#counts.set(topic, count)
      return count
    } finally {
      this.#lookUps.delete(topic)
    }
  }
}
