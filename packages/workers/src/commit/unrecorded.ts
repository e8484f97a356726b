import { decodeOffsetMap, type OffsetRange } from '../progress/offset-map.ts'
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
  const recorded = [{ from: firstOffset, to: committed }, ...decodeOffsetMap(committed, ledger.metadata)]
  const both = overlap(started, recorded)
  const pending = progress.lowest(State.running) !== undefined
  return { started: size(started) - both, unstarted: pending ? size(recorded) - both : 0 }
}

function size(ranges: readonly OffsetRange[]): number {
  return ranges.reduce((sum, { from, to }) => sum + Math.max(Number(to - from), 0), 0)
}

/** Both lists are in order. */
function overlap(left: readonly OffsetRange[], right: readonly OffsetRange[]): number {
  let total = 0
  for (let i = 0, j = 0; i < left.length && j < right.length; ) {
    const a = left[i]!
    const b = right[j]!
    total += size([{ from: a.from > b.from ? a.from : b.from, to: a.to < b.to ? a.to : b.to }])
    if (a.to < b.to) i++
    else j++
  }
  return total
}
