import { HeddleError, messageOf } from '../errors.ts'
import { partitionName } from '../topic-partition.ts'
import { bytesDeserializer, type Deserializer } from './deserializers.ts'
import { KafkaRecord, type RawRecord } from './record.ts'
import { type RecordHeaders, readHeaders } from './record-headers.ts'
import { COLUMNS, Column, type Segment } from './segment.ts'

type Part = 'key' | 'value'

/** A key or value that its deserializer refused. */
export class DeserializationError extends HeddleError {
  override readonly name: string = 'DeserializationError'
  readonly topic: string
  readonly partition: number
  readonly offset: bigint
  /** The deserializer said that trying again may help. */
  readonly transient: boolean
  // Private, so that a logger which prints the error's fields does not print the payload.
  readonly #record: KafkaRecord

  constructor(record: KafkaRecord, part: Part, cause: unknown) {
    const place = `offset ${record.offset} of ${partitionName(record)}`
    super('HEDDLE_DESERIALIZATION', `The ${part} at ${place} cannot be deserialized: ${messageOf(cause)}`, { cause })
    this.topic = record.topic
    this.partition = record.partition
    this.offset = record.offset
    this.transient = (cause as { transient?: unknown } | undefined)?.transient === true
    this.#record = record
  }

  get raw(): RawRecord {
    return this.#record.raw
  }
}

/** The record with its key and value left as bytes. */
export function rawRecord(segment: Segment, i: number): KafkaRecord {
  return new KafkaRecord(segment, i, segment.key(i), segment.value(i), readHeaders(segment, i))
}

/** Makes record objects. Call it shortly before each is used, so that it dies young. */
export class RecordDecoder<Key = unknown, Value = unknown> {
  readonly #key: Deserializer<unknown>
  readonly #value: Deserializer<unknown>

  constructor(key?: Deserializer<Key>, value?: Deserializer<Value>) {
    this.#key = key ?? bytesDeserializer
    this.#value = value ?? bytesDeserializer
  }

  /** Returns a promise only if a deserializer did. */
  decode(segment: Segment, i: number): KafkaRecord<Key, Value> | Promise<KafkaRecord<Key, Value>> {
    const headers = readHeaders(segment, i)
    if (this.#key === bytesDeserializer) return this.#withKey(segment, i, segment.key(i), headers)
    const key = deserialize(this.#key, 'key', segment, i, headers)
    if (key instanceof Promise) return key.then((settled) => this.#withKey(segment, i, settled, headers))
    return this.#withKey(segment, i, key, headers)
  }

  #withKey(
    segment: Segment,
    i: number,
    key: unknown,
    headers: RecordHeaders,
  ): KafkaRecord<Key, Value> | Promise<KafkaRecord<Key, Value>> {
    if (this.#value === bytesDeserializer) {
      return new KafkaRecord(segment, i, key as Key, segment.value(i) as Value, headers)
    }
    const value = deserialize(this.#value, 'value', segment, i, headers)
    if (value instanceof Promise) return recordAfter(segment, i, key as Key, value, headers)
    return new KafkaRecord(segment, i, key as Key, value as Value, headers)
  }
}

async function recordAfter<Key, Value>(
  segment: Segment,
  i: number,
  key: Key,
  value: Promise<Value>,
  headers: RecordHeaders,
): Promise<KafkaRecord<Key, Value>> {
  return new KafkaRecord(segment, i, key, await value, headers)
}

function deserialize(
  using: Deserializer<unknown>,
  part: Part,
  segment: Segment,
  i: number,
  headers: RecordHeaders,
): unknown {
  const column = i * COLUMNS + (part === 'key' ? Column.keyStart : Column.valueStart)
  const start = segment.index[column]!
  const length = segment.index[column + 1]!
  try {
    const result =
      using.parseText !== undefined && length >= 0
        ? using.parseText(segment.bytes.toString('utf8', start, start + length))
        : using.deserialize(segment.view(start, length), { topic: segment.topic, part, headers })
    return result instanceof Promise ? explainRejection(result, part, segment, i) : result
  } catch (error) {
    throw new DeserializationError(rawRecord(segment, i), part, error)
  }
}

function explainRejection(result: Promise<unknown>, part: Part, segment: Segment, i: number): Promise<unknown> {
  return result.catch((error: unknown) => {
    throw new DeserializationError(rawRecord(segment, i), part, error)
  })
}
