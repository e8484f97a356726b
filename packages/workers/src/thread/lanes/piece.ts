import { repack, unpack } from '@heddle/core/records/repack'
import { Segment, type SegmentPlace } from '@heddle/core/records/segment'
import type { Piece } from '../../protocol/messages.ts'

const LANE_BYTES = Float64Array.BYTES_PER_ELEMENT

/** Copies the chosen records, behind the lane of each. */
export function cutPiece(segment: Segment, lanes: Float64Array, chosen: Int32Array): Piece {
  const count = chosen.length
  const memory = repack(segment, chosen, count * LANE_BYTES).bytes.buffer
  const own = new Float64Array(memory, 0, count)
  for (let n = 0; n < count; n++) own[n] = lanes[chosen[n]!]!
  return { count, bytes: new Uint8Array(memory) }
}

/** Uses the piece up. */
export function openPiece({ count, bytes }: Piece, place: SegmentPlace): { segment: Segment; lanes: Float64Array } {
  // The old object may have aged while it waited, and would then keep the memory until a full collection.
  const memory = (bytes.buffer as ArrayBuffer).transfer()
  const segment = new Segment(unpack(place, memory, count, count * LANE_BYTES))
  return { segment, lanes: new Float64Array(memory, 0, count) }
}
