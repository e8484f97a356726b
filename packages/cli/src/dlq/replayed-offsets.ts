import { z } from 'zod'

const offset = z.string().regex(/^\d+$/).transform(BigInt)

/** One record of the ledger: offsets of one partition of a dead-letter topic that were resent. */
export const ledgerEntry = z.object({
  topic: z.string(),
  /** A topic that is deleted and made again starts its offsets afresh, under a new id. */
  topicId: z.string().nullable(),
  partition: z.int(),
  /** Inclusive. */
  ranges: z.array(z.tuple([offset, offset])),
})

export type LedgerEntry = z.output<typeof ledgerEntry>
type Range = LedgerEntry['ranges'][number]

/** Ascending offsets as inclusive runs. */
export function toRanges(offsets: readonly bigint[]): Range[] {
  return merged(offsets.map((each) => [each, each]))
}

function merged(ranges: readonly Range[]): Range[] {
  const result: Range[] = []
  for (const [first, last] of ranges.toSorted(([a], [b]) => Number(a - b))) {
    const previous = result.at(-1)
    if (previous === undefined || first > previous[1] + 1n) result.push([first, last])
    else if (last > previous[1]) previous[1] = last
  }
  return result
}

/** The union of a ledger's entries. */
export class ReplayedOffsets {
  readonly #ranges = new Map<number, Range[]>()

  constructor(entries: readonly Pick<LedgerEntry, 'partition' | 'ranges'>[]) {
    for (const [partition, group] of Map.groupBy(entries, (entry) => entry.partition)) {
      this.#ranges.set(partition, merged(group.flatMap((entry) => entry.ranges)))
    }
  }

  has(partition: number, offset: bigint): boolean {
    const ranges = this.#ranges.get(partition) ?? []
    let low = 0
    for (let high = ranges.length; low < high;) {
      const middle = (low + high) >>> 1
      if (ranges[middle]![1] < offset) low = middle + 1
      else high = middle
    }
    return low < ranges.length && ranges[low]![0] <= offset
  }
}
