import type { Cluster } from '@heddle/core/cluster/cluster'
import { abortable } from '@heddle/core/waits'
import { type LogRange, logRanges, requireTopic } from '../connection.ts'
import type { OffsetRange } from '../options/flag-values.ts'
import type { ConnectionFlags } from '../options/gather-options.ts'
import { type DeadLetter, type Filters, matches, toDeadLetter } from './dead-letter.ts'
import { Ledger } from './ledger.ts'
import { readRanges } from './read-ranges.ts'

export interface DlqFlags extends ConnectionFlags, Filters {
  topic: string
  ledger?: string
  limit?: number
  json?: boolean
}

export interface Selection {
  readonly ledger: Ledger
  /** Those that pass the filters and exist now, partition by partition. */
  readonly letters: AsyncIterable<DeadLetter>
}

export async function selectDeadLetters(cluster: Cluster, flags: DlqFlags, stop?: AbortSignal): Promise<Selection> {
  const topic = await abortable(requireTopic(cluster, flags.topic), stop)
  const ledger = await abortable(Ledger.find(cluster, topic, flags.ledger), stop)
  const replayed = await ledger.read(stop)

  async function* letters(): AsyncGenerator<DeadLetter> {
    // These only save reading. The filters still decide, since older records may follow the first one of a period.
    const logs = await abortable(logRanges(cluster, [topic], flags.since), stop)
    const { id } = flags
    for await (const record of readRanges(cluster, id ? logs.flatMap((log) => spanOf(id, log)) : logs, stop)) {
      const letter = toDeadLetter(record, replayed.has(record.partition, record.offset))
      if (matches(letter, flags)) yield letter
    }
  }
  return { ledger, letters: letters() }
}

/** The part of a partition's log from the lowest of its IDs to the highest, if it has any. */
function spanOf(ids: readonly OffsetRange[], log: LogRange): LogRange[] {
  const own = ids.filter(({ partition }) => partition === log.partition)
  if (own.length === 0) return []
  const start = own.map(({ first }) => first).reduce(min)
  const end = own.map(({ last }) => last + 1n).reduce(max)
  return [{ ...log, start: max(log.start, start), end: min(log.end, end) }]
}

const min = (a: bigint, b: bigint): bigint => (a < b ? a : b)
const max = (a: bigint, b: bigint): bigint => (a > b ? a : b)
