import type { RecordHeaders } from './record-headers.ts'
import type { Segment } from './segment.ts'

export interface RawRecord {
  readonly key: Buffer | null
  readonly value: Buffer | null
}

/** One record. It stays valid for as long as it is kept, and keeps its batch's bytes alive that long. */
export class KafkaRecord<Key = Buffer | null, Value = Buffer | null> {
  // `declare` keeps each field from being set to undefined first.
  declare readonly topic: string
  declare readonly partition: number
  declare readonly offset: bigint
  /** Milliseconds since the epoch. */
  declare readonly timestamp: number
  declare readonly key: Key
  declare readonly value: Value
  declare readonly headers: RecordHeaders
  readonly #segment: Segment
  readonly #index: number

  constructor(segment: Segment, index: number, key: Key, value: Value, headers: RecordHeaders) {
    this.#segment = segment
    this.#index = index
    this.topic = segment.topic
    this.partition = segment.partition
    this.offset = segment.offset(index)
    this.timestamp = segment.timestamps[index]!
    this.key = key
    this.value = value
    this.headers = headers
  }

  /** The key and value as they were on the wire. Made on demand, so a spread or a print leaves it out. */
  get raw(): RawRecord {
    return { key: this.#segment.key(this.#index), value: this.#segment.value(this.#index) }
  }

  /** JSON has no 64-bit integers, so the offset becomes a string. */
  toJSON(): object {
    return { ...this, offset: String(this.offset) }
  }
}
