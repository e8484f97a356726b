import { decodeOffsetMap } from '../progress/offset-map.ts'
import { overlap, sizeOfRanges } from '../progress/offset-range.ts'
import { State } from '../protocol/chunk-states.ts'
import type { Pass } from '../schedule/pass.ts'

/**
 * How a pass's work and its last commit disagree, in offsets: those started that the commit does not cover, which
 * will repeat, and those not started that it does cover, which are lost.
 */
export function unrecorded({ ledger, progress, firstOffset }: Pass): { started: number; unstarted: number } {
  if (firstOffset === undefined) return { started: 0, unstarted: 0 }
  const committed = ledger.offset ?? firstOffset
  const lowest = progress.lowest(State.running) ?? progress.highWater(State.running)
  const started = [{ from: firstOffset, to: lowest }, ...progress.doneRanges(State.running)]
  const recorded = [{ from: firstOffset, to: committed }, ...decodeOffsetMap(committed, ledger.metadata).ranges]
  const both = overlap(started, recorded)
  const pending = progress.lowest(State.running) !== undefined
  return { started: sizeOfRanges(started) - both, unstarted: pending ? sizeOfRanges(recorded) - both : 0 }
}
