import { HeddleError } from '../../errors.ts'
import { TOPIC_NAME, TOPIC_NAME_RULE } from '../../topic-partition.ts'

export type OutputHeaderValue = Uint8Array | string | null

/** A record to produce. Bytes, strings and null go as they are, anything else as JSON. */
export interface OutputRecord {
  topic: string
  key?: unknown
  /** Null for a tombstone. */
  value: unknown
  headers?: Iterable<readonly [string, OutputHeaderValue]> | Record<string, OutputHeaderValue> | undefined
  /** By default the one that Java's producer picks for the key. */
  partition?: number | undefined
  /** Milliseconds since 1970. By default the time at which the record's batch is made. */
  timestamp?: number | undefined
}

/** For test data, where a value that is left out is null. */
export type SampleRecord = Omit<OutputRecord, 'topic' | 'value'> & { value?: unknown }

/** A key, a value, or a header's name or value, ready to write. */
export type Field = Uint8Array | string | null

export function invalidOutput(problem: string, options?: ErrorOptions): HeddleError {
  return new HeddleError('HEDDLE_INVALID_OUTPUT', `Cannot produce a record: ${problem}.`, options)
}

export function noSuchPartition(topic: string, partition: number, partitionCount: number): HeddleError {
  return invalidOutput(`topic ${topic} has partitions 0 to ${partitionCount - 1}, and no partition ${partition}`)
}

export function checkTopicName(topic: unknown): void {
  if (typeof topic !== 'string' || !TOPIC_NAME.test(topic)) {
    throw invalidOutput(`its topic must be a name of ${TOPIC_NAME_RULE}`)
  }
}

export function checkWholeNumber(value: number | undefined, name: string, max: number): void {
  if (value !== undefined && !(Number.isInteger(value) && value >= 0 && value <= max)) {
    throw invalidOutput(`its ${name} must be a whole number from 0 to ${max}`)
  }
}

export function toField(data: unknown, role: string): Field {
  if (typeof data === 'string') return data
  if (data === null || data === undefined) return null
  if (ArrayBuffer.isView(data)) {
    return data instanceof Uint8Array ? data : new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
  }
  if (data instanceof ArrayBuffer) return new Uint8Array(data)
  // JSON would turn a forgotten await into "{}".
  if (data instanceof Promise) throw invalidOutput(`its ${role} is a promise; await it first`)
  let text: string | undefined
  try {
    text = JSON.stringify(data)
  } catch (cause) {
    throw invalidOutput(`its ${role} has no JSON form, as with a bigint or a cycle`, { cause })
  }
  if (text === undefined) throw invalidOutput(`its ${role} has no JSON form, as with a function or a symbol`)
  return text
}

/** Names and values in turn. */
export function toHeaderFields(headers: NonNullable<OutputRecord['headers']>): Field[] {
  if (typeof headers !== 'object') throw invalidOutput('its headers must be an object or a list of pairs')
  const fields: Field[] = []
  for (const header of Symbol.iterator in headers ? headers : Object.entries(headers)) {
    if (!Array.isArray(header) || typeof header[0] !== 'string') {
      throw invalidOutput('each header must be a pair of a name and a value')
    }
    fields.push(header[0], toField(header[1], 'header value'))
  }
  return fields
}
