import { repack } from '@heddle/core/records/repack'
import { Segment } from '@heddle/core/records/segment'
import type { Call } from './call.ts'
import type { Feed } from './feed.ts'

/**
 * Copies a feed's long-waiting records out of their segments, so that a stuck key keeps only its own bytes alive,
 * and tells the main thread what each part still holds.
 */
export function compact(feed: Feed): void {
  feed.lanes.trim()
  const shrunk = [...feed.parts].filter(
    (part) => part.stage !== undefined && Math.abs(part.retainedBytes - part.reportedBytes) > part.reportedBytes / 4,
  )
  if (shrunk.length === 0) return
  const parts = new Set(shrunk)
  for (const [segment, calls] of Map.groupBy(queuedCalls(feed), (call) => call.segment)) {
    if (parts.has(calls[0]!.part) && calls.length <= segment.count / 2) moveOut(segment, calls)
  }
  for (const part of shrunk) feed.report(part, part.stage!)
}

/** Gives the calls, which are all in `segment`, a segment of their own. */
export function moveOut(segment: Segment, calls: readonly Call[]): void {
  const indexes = Int32Array.from(calls, (call) => call.index)
  const copy = new Segment(repack(segment, indexes))
  calls.forEach((call, index) => {
    call.segment = copy
    call.index = index
  })
}

function* queuedCalls(feed: Feed): Generator<Call> {
  for (const lane of feed.lanes) {
    for (let call = lane.head; call !== undefined; call = call.next) yield call
  }
}
