import type { KafkaRecord } from '@heddle/core/records/record'
import { type DeadLetterInfo, readDeadLetterHeaders } from '@heddle/workers/failures/dead-letter-headers'
import type { OffsetRange } from '../options/flag-values.ts'

/** How many times a record has been replayed, in decimal. Each replay replaces it. */
export const REPLAYS_HEADER = 'heddle-replays'

export interface DeadLetter {
  /** `partition:offset` in the dead-letter topic. */
  readonly id: string
  readonly record: KafkaRecord
  readonly origin: DeadLetterInfo
  /** Round trips before this failure. */
  readonly replays: number
  /** Whether this dead letter has been resent, or null if the ledger may not be read. */
  readonly replayed: boolean | null
}

export interface Filters {
  originTopic?: string
  originPartition?: number
  originGroup?: string
  key?: string
  error?: string
  since?: Date
  until?: Date
  id?: OffsetRange[]
}

export function toDeadLetter(record: KafkaRecord, replayed: boolean | null): DeadLetter {
  const replays = Number(record.headers.get(REPLAYS_HEADER)?.toString())
  return {
    id: `${record.partition}:${record.offset}`,
    record,
    origin: readDeadLetterHeaders(record.headers),
    replays: Number.isSafeInteger(replays) && replays > 0 ? replays : 0,
    replayed,
  }
}

/** Whether it passes every filter that is set. */
export function matches({ record, origin }: DeadLetter, filters: Filters): boolean {
  const passes = <Wanted>(wanted: Wanted | undefined, test: (wanted: Wanted) => boolean | undefined): boolean =>
    wanted === undefined || test(wanted) === true
  const errorParts = [origin.errorName, origin.code, origin.message]
  return (
    passes(filters.originTopic, (topic) => origin.topic === topic) &&
    passes(filters.originPartition, (partition) => origin.partition === partition) &&
    passes(filters.originGroup, (groupId) => origin.groupId === groupId) &&
    passes(filters.key, (key) => record.key?.equals(Buffer.from(key))) &&
    passes(filters.error, (text) => errorParts.some((part) => part?.toLowerCase().includes(text.toLowerCase()))) &&
    passes(filters.since, (since) => record.timestamp >= since.getTime()) &&
    passes(filters.until, (until) => record.timestamp < until.getTime()) &&
    passes(filters.id, (ranges) =>
      ranges.some(
        ({ partition, first, last }) =>
          partition === record.partition && first <= record.offset && record.offset <= last,
      ),
    )
  )
}
