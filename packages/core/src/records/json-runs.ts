import { randomInt } from 'node:crypto'
import { parseJson } from './deserializers.ts'
import { COLUMNS, Column, type ParsedAhead, type Segment } from './segment.ts'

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

const OPEN_BRACE = 0x7b

/** No string may span the line break. */
const SEPARATOR = Buffer.from(',\n')

/** A comma, nine digits and the separator. */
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
    run.values = run.end - i < 2 ? [] : parseRun(segment, column, run)
  }
  const at = i - run.first
  if (at >= run.values.length) return parseAlone(segment, column, i)
  const value = run.values[at]
  run.values[at] = undefined
  return value
}

function parseAlone(segment: Segment, column: number, i: number): unknown {
  const at = i * COLUMNS + column
  return parseJson(segment.view(segment.index[at]!, segment.index[at + 1]!)!)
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

/** Parses the fields of a run as one array. If any is malformed, the result is empty. */
function parseRun(segment: Segment, column: number, run: ParsedAhead): unknown[] {
  try {
    const values = run.needsFences ? undefined : parseObjects(segment, column, run)
    run.needsFences = values === undefined
    return values ?? parseFenced(segment, column, run)
  } catch {
    return []
  }
}

/**
 * For objects with no arrays in them, and undefined otherwise. Only in an array may `{` follow a comma, so these cannot
 * run together, and one that adds elements shows in the count. V8 parses an object faster right after one of its shape.
 */
function parseObjects(segment: Segment, column: number, run: ParsedAhead): unknown[] | undefined {
  const { bytes, index } = segment
  for (let i = run.first; i < run.end; i++) if (bytes[index[i * COLUMNS + column]!] !== OPEN_BRACE) return undefined
  const text = openArray(segment, column, run, SEPARATOR)
  if (text.includes('[', 1)) return undefined
  const values: unknown[] = JSON.parse(text + WIDE_END)
  return values.length === run.end - run.first + 1 ? values : []
}

/**
 * Follows each field with a fence: a number drawn afresh, as the boundary of a multipart body is. Malformed fields that
 * run together, or add elements, displace a fence.
 */
function parseFenced(segment: Segment, column: number, run: ParsedAhead): unknown[] {
  const count = run.end - run.first
  const fence = randomInt(10 ** 8, 10 ** 9)
  const values: unknown[] = JSON.parse(openArray(segment, column, run, Buffer.from(`,${fence},\n`)) + WIDE_END)
  if (values.length !== 2 * count + 1) return []
  for (let n = 0; n < count; n++) {
    if (values[2 * n + 1] !== fence) return []
    values[n] = values[2 * n]
  }
  values.length = count
  return values
}

/** An opening bracket, then each field and the separator. */
function openArray({ bytes, index }: Segment, column: number, { first, end }: ParsedAhead, separator: Buffer): string {
  const origin = index[first * COLUMNS + column]!
  const last = (end - 1) * COLUMNS + column
  bytes.copy(workspace, 0, origin, index[last]! + index[last + 1]!)
  let used = RUN_BYTES + workspace.write('[', RUN_BYTES)
  for (let at = first * COLUMNS + column; at <= last; at += COLUMNS) {
    const start = index[at]! - origin
    workspace.copyWithin(used, start, start + index[at + 1]!)
    used += index[at + 1]!
    for (let n = 0; n < separator.length; n++) workspace[used++] = separator[n]!
  }
  return workspace.toString('utf8', RUN_BYTES, used)
}
