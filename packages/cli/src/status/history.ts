export const SAMPLE_INTERVAL_MS = 1000
const KEPT_MS = 15 * 60_000

export interface Sample {
  readonly at: number
  readonly handled: number
  readonly lag: number
  /** How many partitions that lag covers. */
  readonly measured: number
  /** Records per second since the sample before. */
  readonly rate: number
}

interface Reading {
  readonly totals: { readonly handled: number }
  readonly lag: number
  readonly partitions?: readonly { readonly lag?: number | undefined }[]
}

/** The recent past of a processor, so that whoever looks sees how it came to be as it is. */
export class History {
  readonly samples: Sample[] = []

  add(at: number, { totals: { handled }, lag, partitions = [] }: Reading): void {
    // The clock was set back. Waiting for it to catch up would freeze the rates for as long.
    if (at < (this.samples.at(-1)?.at ?? at)) this.samples.length = 0
    const last = this.samples.at(-1)
    if (at === last?.at) return
    const rate = last === undefined ? 0 : ((handled - last.handled) * 1000) / (at - last.at)
    const measured = partitions.filter((partition) => partition.lag !== undefined).length
    this.samples.push({ at, handled, lag, measured, rate })
    while (at - this.samples[0]!.at > KEPT_MS) this.samples.shift()
  }
}

/** How fast `field` changed, per second, over the last `spanMs`. */
export function trend(samples: readonly Sample[], field: 'handled' | 'lag', spanMs: number): number {
  const last = samples.at(-1)
  const first = last && samples.find(({ at }) => last.at - at <= spanMs)
  if (last === undefined || first === undefined || first === last) return 0
  return ((last[field] - first[field]) * 1000) / (last.at - first.at)
}
