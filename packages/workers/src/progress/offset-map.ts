import { deflateSync, inflateSync } from 'node:zlib'
import { higher } from '@heddle/core/offsets'
import type { OffsetRange } from './offset-range.ts'

export interface OffsetMap<Ranges = readonly OffsetRange[]> {
  /** The finished offsets, in order. */
  readonly ranges: Ranges
  /** None of their records was written in a later leader epoch. */
  readonly epoch: number
}

export const EMPTY_MAP: OffsetMap = { ranges: [], epoch: -1 }

export interface EncodedMap {
  readonly metadata: string
  /** Ranges from here on were left out. Undefined if all fit. */
  readonly cutAt: bigint | undefined
}

/** More would not fit in any metadata that brokers take, and would only cost time. */
const MAX_RANGES = 16_384
const MAX_TEXT_BYTES = MAX_RANGES * 2 * 20

const FORMAT = /^heddle:1:(\d+):([A-Za-z0-9+/]+=*)$/

/**
 * Commit metadata for the finished offsets beyond `offset`: `heddle:1:<offset>:<body>`. The body is the epoch, then
 * the lengths of unfinished and finished stretches in turn, as decimals joined by commas, in zlib and then base64. If
 * it is longer than `maxChars`, the highest ranges are left out.
 */
export function encodeOffsetMap(
  offset: bigint,
  { ranges, epoch }: OffsetMap<Iterable<OffsetRange>>,
  maxChars: number,
): EncodedMap {
  const starts: bigint[] = []
  const runs: string[] = []
  let at = offset
  for (const { from, to } of ranges) {
    if (to <= at) continue
    const start = higher(from, at)
    if (starts.push(start) > MAX_RANGES) break
    runs.push(`${start - at},${to - start}`)
    at = to
  }
  for (let count = runs.length; count > 0 && maxChars > 0;) {
    const body = deflateSync(`${epoch},${runs.slice(0, count).join()}`).toString('base64')
    const metadata = `heddle:1:${offset}:${body}`
    if (metadata.length <= maxChars) return { metadata, cutAt: starts[count] }
    count = Math.floor(((count * maxChars) / metadata.length) * 0.95)
  }
  return { metadata: '', cutAt: starts[0] }
}

/** Metadata that is foreign, damaged or written for another offset gives no ranges: that costs repeats, never a skip. */
export function decodeOffsetMap(offset: bigint, metadata: string | null | undefined): OffsetMap {
  const [, writtenFor, body] = FORMAT.exec(metadata ?? '') ?? []
  if (body === undefined || writtenFor !== String(offset)) return EMPTY_MAP
  let fields: string[]
  try {
    fields = inflateSync(Buffer.from(body, 'base64'), { maxOutputLength: MAX_TEXT_BYTES }).toString().split(',')
  } catch {
    return EMPTY_MAP
  }
  const [epoch = '', ...runs] = fields
  if (!/^(-1|\d{1,10})$/.test(epoch)) return EMPTY_MAP
  if (runs.length % 2 !== 0 || !runs.every((run) => /^\d{1,19}$/.test(run))) return EMPTY_MAP
  const ranges: OffsetRange[] = []
  for (let i = 0, at = offset; i < runs.length; i += 2) {
    const from = at + BigInt(runs[i]!)
    at = from + BigInt(runs[i + 1]!)
    ranges.push({ from, to: at })
  }
  return { ranges, epoch: Number(epoch) }
}
