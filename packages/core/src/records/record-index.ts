import { BatchAttribute, BatchField } from './batch-layout.ts'
import { COLUMNS, Column } from './segment.ts'

/** A record with no key, value or headers still takes this much. */
const MIN_RECORD_BYTES = 7

/**
 * Finds the records in batch bodies, and checks that they are well formed. One instance serves a whole thread: it is
 * filled and taken within one synchronous call.
 */
export class RecordIndex {
  count = 0
  #index = new Int32Array(1024 * COLUMNS)
  #timestamps = new Float64Array(1024)
  #bytes: Uint8Array = new Uint8Array(0)
  #at = 0

  /**
   * Adds the records in `bytes` from `start` to `end`, or none of them if it throws. `firstSlot` is the slot of the
   * batch's base offset; records at negative slots are hidden.
   */
  addBatch(header: DataView, at: number, bytes: Uint8Array, start: number, end: number, firstSlot: number): void {
    const recordCount = header.getInt32(at + BatchField.recordCount)
    if (recordCount < 0 || recordCount * MIN_RECORD_BYTES > end - start) throw new Error('its record count is wrong')
    this.#reserve(this.count + recordCount)
    const lastDelta = header.getInt32(at + BatchField.lastOffsetDelta)
    const logAppendTime = header.getInt16(at + BatchField.attributes) & BatchAttribute.logAppendTime ? 1 : 0
    const baseTime = readInt64(header, at + (logAppendTime ? BatchField.maxTimestamp : BatchField.baseTimestamp))
    const index = this.#index
    let count = this.count
    let previousDelta = -1
    this.#bytes = bytes
    this.#at = start
    for (let n = 0; n < recordCount; n++) {
      const row = count * COLUMNS
      const recordEnd = this.#varint() + this.#at
      this.#at++
      const timeDelta = this.#varint()
      const delta = this.#varint()
      const keyLength = this.#varint()
      index[row + Column.keyStart] = this.#at
      index[row + Column.keyLength] = keyLength
      this.#skip(keyLength, end)
      const valueLength = this.#varint()
      index[row + Column.valueStart] = this.#at
      index[row + Column.valueLength] = valueLength
      this.#skip(valueLength, end)
      if (bytes[this.#at] === 0) {
        index[row + Column.headersStart] = 0
        this.#at++
      } else {
        index[row + Column.headersStart] = this.#at
        this.#skipHeaders(end)
      }
      if (this.#at !== recordEnd || recordEnd > end) throw new Error('a record has the wrong length')
      if (delta <= previousDelta || delta > lastDelta) throw new Error('its offsets are out of order')
      previousDelta = delta
      if (firstSlot + delta < 0) continue
      index[row + Column.slot] = firstSlot + delta
      index[row + Column.end] = recordEnd
      index[row + Column.logAppendTime] = logAppendTime
      this.#timestamps[count++] = logAppendTime ? baseTime : baseTime + timeDelta
    }
    if (this.#at !== end) throw new Error('it has bytes after its last record')
    this.count = count
  }

  take(): { index: Int32Array; timestamps: Float64Array } {
    const count = this.count
    this.count = 0
    return { index: this.#index.slice(0, count * COLUMNS), timestamps: this.#timestamps.slice(0, count) }
  }

  #reserve(count: number): void {
    if (count <= this.#timestamps.length) return
    const index = this.#index
    const timestamps = this.#timestamps
    this.#index = new Int32Array(count * 2 * COLUMNS)
    this.#timestamps = new Float64Array(count * 2)
    this.#index.set(index)
    this.#timestamps.set(timestamps)
  }

  #skip(length: number, end: number): void {
    if (length < -1 || length > end - this.#at) throw new Error('a field runs past its end')
    if (length > 0) this.#at += length
  }

  #skipHeaders(end: number): void {
    const count = this.#varint()
    if (count < 0) throw new Error('a header count is negative')
    for (let n = 0; n < count; n++) {
      const nameLength = this.#varint()
      if (nameLength < 0) throw new Error('a header has no name')
      this.#skip(nameLength, end)
      this.#skip(this.#varint(), end)
    }
  }

  #varint(): number {
    const first = this.#bytes[this.#at++]!
    if (first < 0x80) return (first >>> 1) ^ -(first & 1)
    const second = this.#bytes[this.#at]!
    if (!(second < 0x80)) return this.#longVarint()
    this.#at++
    const zigzag = (first & 0x7f) | (second << 7)
    return (zigzag >>> 1) ^ -(zigzag & 1)
  }

  #longVarint(): number {
    const bytes = this.#bytes
    const negative = bytes[--this.#at]! & 1
    let magnitude = 0
    for (let scale = 0.5; scale < 2 ** 63 && this.#at < bytes.length; scale *= 128) {
      const byte = bytes[this.#at++]!
      magnitude += Math.floor((byte & 0x7f) * scale)
      if (byte < 0x80) return negative ? -magnitude - 1 : magnitude
    }
    throw new Error('a varint has no end')
  }
}

function readInt64(view: DataView, at: number): number {
  return view.getInt32(at) * 2 ** 32 + view.getUint32(at + 4)
}
