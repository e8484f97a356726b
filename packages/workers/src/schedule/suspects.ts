import type { Death } from '../pool/slot.ts'
import type { OpenChunk, Progress } from '../progress/progress.ts'
import { type ChunkStates, State } from '../protocol/chunk-states.ts'
import type { Blame } from '../protocol/messages.ts'

/** A partition's records that may have brought a thread down. Only one that did so while running alone is blamed. */
export class Suspects {
  #suspects: bigint[] = []
  readonly #blames = new Map<bigint, Blame>()

  /** Looks at what was running when the threads died. Earlier suspects are let off: the culprit will show itself again. */
  investigate(progress: Progress, deaths: readonly Death[], resumeAt: bigint): void {
    this.#suspects = []
    for (const offset of this.#blames.keys()) if (offset < resumeAt) this.#blames.delete(offset)
    const error = deaths.at(-1)?.error
    if (error === undefined) return
    const culpritKnown = deaths.every((death) => death.culpritKnown)
    for (const { offset, state } of progress.started()) {
      if (state === State.running && !culpritKnown) this.#suspects.push(offset)
      if (state !== State.runningAlone) continue
      this.#blames.set(offset, { attempts: (this.#blames.get(offset)?.attempts ?? 0) + 1, error, at: Date.now() })
    }
  }

  clear(): void {
    this.#suspects = []
    this.#blames.clear()
  }

  mark(chunk: OpenChunk, { slots }: ChunkStates): void {
    for (const offset of [...this.#suspects, ...this.#blames.keys()]) {
      const slot = Number(offset - chunk.baseOffset)
      if (slots[slot] === State.waiting) slots[slot] = State.suspect
    }
    this.#suspects = this.#suspects.filter((offset) => chunk.slotOf(offset) === chunk.span)
  }

  /** By slot. */
  blamesIn(chunk: OpenChunk): Map<number, Blame> | undefined {
    if (this.#blames.size === 0) return undefined
    return new Map([...this.#blames].map(([offset, blame]) => [Number(offset - chunk.baseOffset), blame]))
  }
}
