import type { Death } from '../pool/slot.ts'
import type { OpenChunk, Progress } from '../progress/progress.ts'
import { type ChunkStates, State } from '../protocol/chunk-states.ts'
import type { Blame } from '../protocol/messages.ts'

/** A partition's records that may have brought a thread down. Only one that did so while running alone is blamed. */
export class Suspects {
  #suspects: bigint[] = []
  /** Those whose chunks are yet to be sent. */
  #unmarked: bigint[] = []
  /** Records whose keys were being found at a death. Once may be chance, as when another's leak fills the heap. */
  readonly #unkeyed = new Set<bigint>()
  readonly #blames = new Map<bigint, Blame>()

  /** Looks at what was running when the threads died. Once a culprit is known, the other suspects are let off. */
  investigate({ id, progress }: { id: number; progress: Progress }, deaths: readonly Death[], resumeAt: bigint): void {
    for (const past of [this.#blames, this.#unkeyed]) {
      for (const offset of past.keys()) if (offset < resumeAt) past.delete(offset)
    }
    const running = progress.started().flatMap(({ offset, state }) => (state === State.running ? [offset] : []))
    // Or the culprits of two partitions could take turns, each clearing the other before it has run alone.
    const untried = this.#suspects.filter(
      (at) => at >= resumeAt && (progress.stateOf(at) ?? State.waiting) < State.running,
    )
    this.#suspects = deaths.every((death) => death.culpritKnown) ? [] : [...untried, ...running]
    this.#unmarked = this.#suspects
    for (const { culprits, error } of deaths) {
      for (const { feed, offset, unkeyed = false } of culprits) {
        if (feed !== id) continue
        if (unkeyed && !this.#unkeyed.has(offset)) this.#unkeyed.add(offset)
        else if (unkeyed || progress.stateOf(offset) === State.running) this.#blame(offset, error, unkeyed)
      }
    }
  }

  clear(): void {
    this.#suspects = []
    this.#unmarked = []
    this.#unkeyed.clear()
    this.#blames.clear()
  }

  mark(chunk: OpenChunk, { slots }: ChunkStates): void {
    for (const offset of [...this.#unmarked, ...this.#blames.keys()]) {
      const slot = Number(offset - chunk.baseOffset)
      if (slots[slot] === State.waiting) slots[slot] = State.suspect
    }
    this.#unmarked = this.#unmarked.filter((offset) => chunk.slotOf(offset) === chunk.span)
  }

  /** By slot. */
  blamesIn(chunk: OpenChunk): Map<number, Blame> | undefined {
    if (this.#blames.size === 0) return undefined
    return new Map([...this.#blames].map(([offset, blame]) => [Number(offset - chunk.baseOffset), blame]))
  }

  #blame(offset: bigint, error: Blame['error'], unkeyed: boolean): void {
    const { attempts = 0, unkeyed: wasUnkeyed = false } = this.#blames.get(offset) ?? {}
    this.#blames.set(offset, { attempts: attempts + 1, error, at: Date.now(), unkeyed: unkeyed || wasUnkeyed })
  }
}
