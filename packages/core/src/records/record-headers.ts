import { COLUMNS, Column, type Segment } from './segment.ts'

export type Header = readonly [name: string, value: Buffer | null]

/** A record's headers, in wire order. Names may repeat. */
export class RecordHeaders implements Iterable<Header> {
  readonly entries: readonly Header[]

  constructor(entries: readonly Header[]) {
    this.entries = entries
  }

  get size(): number {
    return this.entries.length
  }

  /** The last value under `name`, as Java's `lastHeader` gives; undefined if there is none. */
  get(name: string): Buffer | null | undefined {
    return this.entries.findLast((header) => header[0] === name)?.[1]
  }

  getAll(name: string): (Buffer | null)[] {
    return this.entries.filter((header) => header[0] === name).map((header) => header[1])
  }

  [Symbol.iterator](): Iterator<Header> {
    return this.entries[Symbol.iterator]()
  }

  toJSON(): [string, string | null][] {
    return this.entries.map(([name, value]) => [name, value?.toString() ?? null])
  }
}

const NO_HEADERS = new RecordHeaders(Object.freeze([]))

/** Records of a topic mostly repeat the same names in the same places, and comparing is cheaper than decoding. */
const recentNames: string[] = []
const MAX_RECENT_NAMES = 64

let at = 0

/** Reads headers that the record index has already checked. */
export function readHeaders(segment: Segment, i: number): RecordHeaders {
  const start = segment.index[i * COLUMNS + Column.headersStart]!
  return start === 0 ? NO_HEADERS : new RecordHeaders(readEntries(segment, start))
}

function readEntries(segment: Segment, start: number): Header[] {
  at = start
  const entries: Header[] = []
  for (let n = 0, count = readVarint(segment.bytes); n < count; n++) {
    const name = readName(segment.bytes, n)
    const length = readVarint(segment.bytes)
    entries.push([name, segment.view(at, length)])
    if (length > 0) at += length
  }
  return entries
}

function readName(bytes: Buffer, place: number): string {
  const length = readVarint(bytes)
  const start = at
  at += length
  const recent = recentNames[place]
  if (recent?.length === length) {
    let same = 0
    while (same < length && bytes[start + same]! < 0x80 && bytes[start + same] === recent.charCodeAt(same)) same++
    if (same === length) return recent
  }
  const name = bytes.toString('utf8', start, at)
  if (place < MAX_RECENT_NAMES) recentNames[place] = name
  return name
}

function readVarint(bytes: Buffer): number {
  let zigzag = 0
  for (let shift = 0; ; shift += 7) {
    const byte = bytes[at++]!
    zigzag |= (byte & 0x7f) << shift
    if (byte < 0x80) return (zigzag >>> 1) ^ -(zigzag & 1)
  }
}
