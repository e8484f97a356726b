import { higher } from '@heddle/core/offsets'

/** The offsets from `from` up to, but not including, `to`. */
export interface OffsetRange {
  readonly from: bigint
  readonly to: bigint
}

export function sizeOfRanges(ranges: readonly OffsetRange[]): number {
  return ranges.reduce((sum, { from, to }) => sum + Math.max(Number(to - from), 0), 0)
}

/** The offsets that are in either list, in order. */
export function union(left: readonly OffsetRange[], right: readonly OffsetRange[]): OffsetRange[] {
  const merged: OffsetRange[] = []
  for (const range of [...left, ...right].sort((a, b) => (a.from < b.from ? -1 : 1))) {
    const last = merged.at(-1)
    if (last === undefined || last.to < range.from) merged.push(range)
    else if (last.to < range.to) merged[merged.length - 1] = { from: last.from, to: range.to }
  }
  return merged
}

/** How many offsets are in both lists, each of which is in order. */
export function overlap(left: readonly OffsetRange[], right: readonly OffsetRange[]): number {
  let total = 0
  for (let i = 0, j = 0; i < left.length && j < right.length;) {
    const from = higher(left[i]!.from, right[j]!.from)
    const { to } = left[i]!.to < right[j]!.to ? left[i++]! : right[j++]!
    total += sizeOfRanges([{ from, to }])
  }
  return total
}
