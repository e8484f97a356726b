import { parseJson } from './deserializers.ts'
import { COLUMNS, Column, type Segment } from './segment.ts'

const RUN_LENGTH = 64

/** A longer text loses more by being widened than a run can gain. */
const MAX_TEXT_BYTES = 512

/**
 * Makes the text of a run two bytes wide. From one-byte text, V8 interns every string value of up to ten characters,
 * which costs 0.35 µs for each that varies, such as a code or a price. Values with none parse a tenth slower this way.
 */
const WIDENER = '\u0100'

/**
 * Parses a key or value that is not null, and those of the next few records with it. `column` is the index column of
 * the field's start; its length follows.
 */
export function parseField(segment: Segment, column: number, i: number): unknown {
  const run = column === Column.keyStart ? segment.keysAhead : segment.valuesAhead
  if (i < run.next) return parseJson(textOf(segment, column, i))
  run.next = i + 1
  if (i >= run.first + run.values.length) {
    run.first = i
    run.values = parseRun(segment, column, i)
  }
  const value = run.values[i - run.first]
  if (value === undefined) return parseJson(textOf(segment, column, i))
  run.values[i - run.first] = undefined
  return value
}

/** Ends before a field that is null or long. From a malformed one on it has holes, and those fields are parsed alone. */
function parseRun(segment: Segment, column: number, from: number): unknown[] {
  const most = Math.min(RUN_LENGTH, segment.count - from)
  let count = 0
  while (count < most && isShort(segment, column, from + count)) count++
  if (count < 2) return []
  const texts: string[] = new Array(count + 1)
  for (let n = 0; n < count; n++) texts[n] = textOf(segment, column, from + n)
  texts[count] = WIDENER
  const wide = texts.join('')
  const values: unknown[] = new Array(count)
  for (let n = 0, start = 0; n < count; start += texts[n++]!.length) {
    try {
      values[n] = JSON.parse(wide.slice(start, start + texts[n]!.length))
    } catch {
      break
    }
  }
  return values
}

function isShort({ index }: Segment, column: number, i: number): boolean {
  const length = index[i * COLUMNS + column + 1]!
  return length >= 0 && length <= MAX_TEXT_BYTES
}

function textOf({ bytes, index }: Segment, column: number, i: number): string {
  const start = index[i * COLUMNS + column]!
  return bytes.toString('utf8', start, start + index[i * COLUMNS + column + 1]!)
}
