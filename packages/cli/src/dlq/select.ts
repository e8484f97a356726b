import type { Cluster } from '@heddle/core/cluster/cluster'
import { partitionsOf, type TopicMetadata } from '@heddle/core/cluster/cluster-view'
import { higher, lower } from '@heddle/core/offsets'
import { abortable } from '@heddle/core/waits'
import { type LogRange, logRanges } from '../connection.ts'
import type { OffsetRange } from '../options/flag-values.ts'
import type { ConnectionFlags } from '../options/gather-options.ts'
import { type DeadLetter, type Filters, matches, toDeadLetter } from './dead-letter.ts'
import { readRanges } from './read-ranges.ts'
import type { ReplayedOffsets } from './replayed-offsets.ts'

export interface DlqFlags extends ConnectionFlags, Filters {
  topic: string
  ledger?: string
  limit?: number
  json?: boolean
}

/** Those that pass the filters and exist now, partition by partition. `replayed` is undefined if it is not known. */
export async function* selectDeadLetters(
  cluster: Cluster,
  topic: TopicMetadata,
  replayed: ReplayedOffsets | undefined,
  filters: Filters,
  stop?: AbortSignal,
): AsyncGenerator<DeadLetter> {
  // These only save reading. The filters still decide, since older records may follow the first one of a period.
  const { id, since } = filters
  const ids = id && Map.groupBy(id, ({ partition }) => partition)
  const partitions = partitionsOf(topic).filter(({ partition }) => ids?.has(partition) ?? true)
  const logs = await abortable(logRanges(cluster, partitions, since), stop)
  const ranges = ids ? logs.map((log) => spanOf(ids.get(log.partition)!, log)) : logs
  for await (const record of readRanges(cluster, ranges, stop)) {
    const letter = toDeadLetter(record, replayed?.has(record.partition, record.offset) ?? null)
    if (matches(letter, filters)) yield letter
  }
}

/** The part of a partition's log from the lowest of its IDs to the highest. */
function spanOf(ids: readonly OffsetRange[], log: LogRange): LogRange {
  const start = ids.map(({ first }) => first).reduce(lower)
  const end = ids.map(({ last }) => last + 1n).reduce(higher)
  return { ...log, start: higher(log.start, start), end: lower(log.end, end) }
}
