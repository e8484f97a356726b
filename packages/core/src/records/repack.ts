import { COLUMNS, Column, type Segment, type SegmentData, type SegmentPlace } from './segment.ts'

const ROW_BYTES = Float64Array.BYTES_PER_ELEMENT + COLUMNS * Int32Array.BYTES_PER_ELEMENT

/** Views of what `repack` wrote. */
export function unpack(place: SegmentPlace, memory: ArrayBufferLike, count: number, spareBytes = 0): SegmentData {
  const timestamps = new Float64Array(memory, spareBytes, count)
  return {
    topic: place.topic,
    partition: place.partition,
    baseOffset: place.baseOffset,
    bytes: new Uint8Array(memory, spareBytes + count * ROW_BYTES),
    index: new Int32Array(memory, spareBytes + timestamps.byteLength, count * COLUMNS),
    timestamps,
  }
}

/**
 * Copies the chosen records onto one new ArrayBuffer, which may be transferred. Its first `spareBytes`, a multiple of
 * 8, are left for the caller.
 */
export function repack(segment: Segment, chosen: Int32Array, spareBytes = 0): SegmentData {
  const count = chosen.length
  let size = spareBytes + count * ROW_BYTES
  for (let n = 0; n < count; n++) size += segment.recordBytes(chosen[n]!)
  const data = unpack(segment, Buffer.allocUnsafeSlow(size).buffer, count, spareBytes)
  const { bytes, index, timestamps } = data
  const from = segment.index
  let used = 0
  for (let n = 0; n < count; n++) {
    const source = chosen[n]! * COLUMNS
    const row = n * COLUMNS
    const start = from[source + Column.keyStart]!
    const end = from[source + Column.end]!
    const headersStart = from[source + Column.headersStart]!
    const shift = used - start
    index[row + Column.slot] = from[source + Column.slot]!
    index[row + Column.keyStart] = used
    index[row + Column.keyLength] = from[source + Column.keyLength]!
    index[row + Column.valueStart] = from[source + Column.valueStart]! + shift
    index[row + Column.valueLength] = from[source + Column.valueLength]!
    index[row + Column.headersStart] = headersStart === 0 ? 0 : headersStart + shift
    index[row + Column.end] = end + shift
    index[row + Column.logAppendTime] = from[source + Column.logAppendTime]!
    timestamps[n] = segment.timestamps[chosen[n]!]!
    used += segment.bytes.copy(bytes, used, start, end)
  }
  return data
}
