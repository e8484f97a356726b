import { higher } from '@heddle/core/offsets'
import { decodeOffsetMap } from '../progress/offset-map.ts'
import { overlap, sizeOfRanges } from '../progress/offset-range.ts'
import { State } from '../protocol/chunk-states.ts'
import type { Pass } from '../schedule/pass.ts'

export interface Unrecorded {
  /** Offsets that were started and that the commit does not cover. They will repeat. */
  readonly started: number
  /** Offsets that were not started and that it does cover. They are lost. */
  readonly unstarted: number
  /** An unanswered commit may have covered more unstarted ones than the ledger knows of. */
  readonly unsure: boolean
}

/** How a pass's work and its last commit disagree. */
export function unrecorded({ ledger, progress, firstOffset, resumedAt = 0n }: Pass): Unrecorded {
  if (firstOffset === undefined) return { started: 0, unstarted: 0, unsure: false }
  const committed = ledger.offset ?? firstOffset
  const waiting = progress.lowest(State.running)
  const highWater = progress.highWater(State.running)
  const started = [
    { from: firstOffset, to: waiting ?? higher(highWater, resumedAt) },
    ...progress.doneRanges(State.running),
  ]
  const recorded = [{ from: firstOffset, to: committed }, ...decodeOffsetMap(committed, ledger.metadata).ranges]
  const both = overlap(started, recorded)
  // Otherwise all that it took has started, and the commit can be ahead only by offsets that hold no record.
  const pending = waiting !== undefined || resumedAt > highWater
  return {
    started: sizeOfRanges(started) - both,
    unstarted: pending ? sizeOfRanges(recorded) - both : 0,
    unsure: pending && ledger.inDoubt,
  }
}
