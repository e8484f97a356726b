import type { ContestantName } from '../contestants.ts'

export const METRICS = {
  rate: 'records/s',
  records: 'records',
  cpuMicros: 'CPU µs/record',
  mainThreadPercent: 'main thread % at 1M/s',
  peakMiB: 'peak MiB',
  firstRecordMs: 'first record ms',
  p50Ms: 'p50 ms',
  p99Ms: 'p99 ms',
  keptPauseMs: 'kept partitions pause ms',
  movedPauseMs: 'moved partitions pause ms',
  ackMs: "producer's wait ms",
  assignMs: 'assign ms',
}

export type Metric = keyof typeof METRICS
export type Figures = Partial<Record<Metric, number>>

/** Each round's figures. */
export type ScenarioResults = Partial<Record<ContestantName, Figures[]>>

export interface Results {
  /** Hardware and versions. */
  machine: string
  scenarios: Record<string, ScenarioResults>
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]!
}

export function median(rounds: readonly Figures[] | undefined, metric: Metric): number | undefined {
  const values = (rounds ?? []).map((figures) => figures[metric]!).filter(Number.isFinite)
  return values.length > 0 ? percentile(values, 0.5) : undefined
}

export function format(value: number | undefined): string {
  return (
    value?.toLocaleString(
      'en',
      Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
    ) ?? ''
  )
}
