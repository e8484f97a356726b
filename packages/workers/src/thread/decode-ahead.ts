import type { KafkaRecord } from '@heddle/core/records/record'
import type { RecordDecoder } from '@heddle/core/records/record-decoder'
import type { Segment } from '@heddle/core/records/segment'

const MAX_AHEAD = 64

/** A larger record gains nothing, and could exhaust the heap while another stands to be blamed. */
const MAX_RECORD_BYTES = 2048

type Decoded = KafkaRecord<unknown, unknown>

/**
 * Decodes in runs while a segment is read in order: taking turns with the handler for each record made JSON a tenth
 * slower. Only for deserializers that run none of the user's code, so that nobody can tell.
 */
export class DecodeAhead {
  readonly #decoder: RecordDecoder
  #segment: Segment | undefined = undefined
  #nextIndex = 0
  /** The records from `#nextIndex` on, last first. */
  #ready: Decoded[] = []
  #length = 1

  constructor(decoder: RecordDecoder) {
    this.#decoder = decoder
  }

  decode(segment: Segment, index: number): Decoded {
    const inOrder = segment === this.#segment && index === this.#nextIndex
    this.#nextIndex = index + 1
    // A segment can be large, and is not kept past its last record.
    this.#segment = index + 1 < segment.count ? segment : undefined
    if (inOrder && this.#ready.length > 0) return this.#ready.pop()!
    this.#length = inOrder || (index === 0 && this.#ready.length === 0) ? Math.min(this.#length * 2, MAX_AHEAD) : 1
    this.#ready = []
    const record = this.#decoder.decode(segment, index) as Decoded
    this.#ready = this.#run(segment, index + 1, Math.min(index + this.#length, segment.count))
    return record
  }

  #run(segment: Segment, start: number, end: number): Decoded[] {
    const records: Decoded[] = []
    try {
      for (let i = start; i < end && segment.recordBytes(i) <= MAX_RECORD_BYTES; i++) {
        records.push(this.#decoder.decode(segment, i) as Decoded)
      }
    } catch {
      // That record fails when its turn comes.
    }
    return records.reverse()
  }
}
