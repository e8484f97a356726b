import { parseJson } from './deserializers.ts'
import { COLUMNS, type Segment } from './segment.ts'

const MAX_RUN = 128

/** A longer text loses more by being widened than a run can gain. */
const MAX_TEXT_BYTES = 512

/**
 * Makes the text of a run two bytes wide. From one-byte text, V8 interns every string value of up to ten characters,
 * which costs 0.35 µs for each that varies, such as a code or a price. Values with none parse a tenth slower this way.
 */
const WIDENER = '\u0100'

/** Parses the keys or the values of small records in runs, for as long as a segment is read in order. */
export class JsonRuns {
  /** The index column of the field's start. Its length follows. */
  readonly #column: number
  #segment: Segment | undefined = undefined
  #nextIndex = 0
  /** The values from `#nextIndex` on are those from `#taken` on. Each is given out once. */
  #values: unknown[] = []
  #taken = 0
  #runLength = 1

  constructor(column: number) {
    this.#column = column
  }

  /** The field must not be null. */
  parse(segment: Segment, i: number): unknown {
    const inOrder = segment === this.#segment && i === this.#nextIndex
    this.#nextIndex = i + 1
    // A segment can be large, and is not kept past its last record.
    if (i + 1 === segment.count) this.#segment = undefined
    else if (!inOrder) this.#segment = segment
    const usedUp = this.#taken === this.#values.length
    if (inOrder && !usedUp) return this.#values[this.#taken++]
    this.#runLength = inOrder || (i === 0 && usedUp) ? Math.min(this.#runLength * 2, MAX_RUN) : 1
    this.#values = this.#parseRun(segment, i, Math.min(i + this.#runLength, segment.count))
    this.#taken = 0
    return this.#values.length > 0 ? this.#values[this.#taken++] : parseJson(this.#text(segment, i))
  }

  /** Ends before a field that is null, long or malformed. */
  #parseRun(segment: Segment, from: number, to: number): unknown[] {
    let count = 0
    while (from + count < to && this.#isShort(segment, from + count)) count++
    if (count < 2) return []
    const texts: string[] = new Array(count + 1)
    for (let n = 0; n < count; n++) texts[n] = this.#text(segment, from + n)
    texts[count] = WIDENER
    const wide = texts.join('')
    const values: unknown[] = new Array(count)
    for (let n = 0, start = 0; n < count; start += texts[n++]!.length) {
      try {
        values[n] = JSON.parse(wide.slice(start, start + texts[n]!.length))
      } catch {
        // That record fails when its turn comes.
        this.#runLength = 1
        return values.slice(0, n)
      }
    }
    return values
  }

  #isShort({ index }: Segment, i: number): boolean {
    const length = index[i * COLUMNS + this.#column + 1]!
    return length >= 0 && length <= MAX_TEXT_BYTES
  }

  #text({ bytes, index }: Segment, i: number): string {
    const start = index[i * COLUMNS + this.#column]!
    return bytes.toString('utf8', start, start + index[i * COLUMNS + this.#column + 1]!)
  }
}
