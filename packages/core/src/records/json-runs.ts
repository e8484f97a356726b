import { randomInt } from 'node:crypto'
import { parseJson } from './deserializers.ts'
import { COLUMNS, Column, type Segment } from './segment.ts'

const RUN_LENGTH = 64

/** From a run's first field to its last, with all that lies between. */
const RUN_BYTES = 32 * 1024

/** A longer text loses more by being widened than a run can gain. */
const MAX_TEXT_BYTES = 512

/**
 * Ends a run, and makes its text two bytes wide. From one-byte text, V8 interns every string value of up to ten
 * characters, which costs 0.35 µs for each that varies, such as a code or a price.
 */
const WIDE_END = '"\u0100"]'

/** A comma, nine digits, a comma and a line break, which no string may span. */
const FENCE_BYTES = 12

/** A copy of the run's bytes, and after it the array that is made of them. */
const workspace = Buffer.allocUnsafeSlow(2 * RUN_BYTES + RUN_LENGTH * FENCE_BYTES + 1)

/**
 * Parses a key or value that is not null, and those of the next few records with it. `column` is the index column of
 * the field's start; its length follows.
 */
export function parseField(segment: Segment, column: number, i: number): unknown {
  const run = column === Column.keyStart ? segment.keysAhead : segment.valuesAhead
  if (i < run.next) return parseAlone(segment, column, i)
  run.next = i + 1
  if (i >= run.end) {
    run.first = i
    run.end = endOfRun(segment, column, i)
    run.values = run.end - i < 2 ? [] : parseRun(segment, column, i, run.end)
  }
  const at = 2 * (i - run.first)
  if (at >= run.values.length) return parseAlone(segment, column, i)
  const value = run.values[at]
  run.values[at] = undefined
  return value
}

function parseAlone({ bytes, index }: Segment, column: number, i: number): unknown {
  const start = index[i * COLUMNS + column]!
  return parseJson(bytes.toString('utf8', start, start + index[i * COLUMNS + column + 1]!))
}

/** A run stops before a field that is null or long. */
function endOfRun({ index, count }: Segment, column: number, from: number): number {
  const most = Math.min(from + RUN_LENGTH, count)
  const lastStart = index[from * COLUMNS + column]! + RUN_BYTES - MAX_TEXT_BYTES
  for (let i = from; i < most; i++) {
    const length = index[i * COLUMNS + column + 1]!
    if (length < 0 || length > MAX_TEXT_BYTES || index[i * COLUMNS + column]! > lastStart) return i
  }
  return most
}

/**
 * Parses the fields as one array, each followed by a fence: a number drawn afresh, as the boundary of a multipart body
 * is. Malformed fields that run together, or add elements, displace a fence. If any is malformed, the result is empty.
 */
function parseRun(segment: Segment, column: number, from: number, end: number): unknown[] {
  const fence = randomInt(10 ** 8, 10 ** 9)
  let values: unknown[]
  try {
    values = JSON.parse(arrayText(segment, column, from, end, fence))
  } catch {
    return []
  }
  if (values.length !== 2 * (end - from) + 1) return []
  for (let at = 1; at < values.length; at += 2) if (values[at] !== fence) return []
  return values
}

function arrayText({ bytes, index }: Segment, column: number, from: number, end: number, fence: number): string {
  const origin = index[from * COLUMNS + column]!
  const last = (end - 1) * COLUMNS + column
  bytes.copy(workspace, 0, origin, index[last]! + index[last + 1]!)
  const fenceBytes = Buffer.from(`,${fence},\n`)
  let used = RUN_BYTES + workspace.write('[', RUN_BYTES)
  for (let at = from * COLUMNS + column; at <= last; at += COLUMNS) {
    const start = index[at]! - origin
    workspace.copyWithin(used, start, start + index[at + 1]!)
    used += index[at + 1]!
    for (let n = 0; n < FENCE_BYTES; n++) workspace[used++] = fenceBytes[n]!
  }
  return workspace.toString('utf8', RUN_BYTES, used) + WIDE_END
}
