import { isUtf8 } from 'node:buffer'
import { withoutDeadLetterHeaders } from '@heddle/workers/failures/dead-letter-headers'
import { type Cell, table } from '../terminal/table.ts'
import type { DeadLetter } from './dead-letter.ts'

/** Text where the bytes are text, so that nothing is lost either way. */
function readable(bytes: Buffer | null): string | null | { base64: string } {
  if (bytes === null) return null
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') }
}

function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text
}

function bytesCell(bytes: Buffer | null, length: number): Cell {
  return (
    bytes &&
    shortened(isUtf8(bytes) ? bytes.toString('utf8', 0, length * 4) : `0x${bytes.toString('hex', 0, length)}`, length)
  )
}

/** Null for a time that no calendar holds. */
function isoTime(timestamp: number | undefined): string | null {
  return new Date(timestamp ?? Number.NaN).toJSON()
}

export function letterJson({ id, record, origin, replays, replayed }: DeadLetter, withValue: boolean): object {
  const { topic, partition, offset, timestamp, groupId, attempts, errorName, code, message, stack } = origin
  return {
    id,
    time: isoTime(record.timestamp),
    origin: { topic, partition, offset, time: isoTime(timestamp), groupId },
    error: { name: errorName, code, message, stack },
    attempts,
    replays,
    replayed,
    key: readable(record.key),
    ...(withValue && {
      value: readable(record.value),
      headers: withoutDeadLetterHeaders(record.headers).map(([name, value]) => [name, readable(value)]),
    }),
  }
}

export function letterRow({ id, record, origin, replayed }: DeadLetter, withValue: boolean): Cell[] {
  return [
    id,
    isoTime(record.timestamp)?.replace(/\.\d+/, ''),
    origin.topic && `${origin.topic}-${origin.partition ?? '?'}@${origin.offset ?? '?'}`,
    bytesCell(record.key, 24),
    origin.attempts,
    replayed === null ? null : replayed ? 'yes' : 'no',
    shortened([origin.errorName, origin.message].filter(Boolean).join(': '), 100),
    ...(withValue ? [bytesCell(record.value, 200)] : []),
  ]
}

export function letterTable(rows: readonly Cell[][], withValue: boolean): string {
  return table(['ID', 'TIME', 'ORIGIN', 'KEY', 'ATTEMPTS', 'REPLAYED', 'ERROR', ...(withValue ? ['VALUE'] : [])], rows)
}
