import { HeddleError, messageOf } from '../errors.ts'
import { partitionName } from '../topic-partition.ts'
import { bytesDeserializer, type Deserializer } from './deserializers.ts'
import { parseField } from './json-runs.ts'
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
  /** Undefined where the bytes stay as they are. */
  readonly #key: PartDecoder | undefined
  readonly #value: PartDecoder | undefined

  constructor(key?: Deserializer<Key>, value?: Deserializer<Value>) {
    this.#key = partDecoder('key', key)
    this.#value = partDecoder('value', value)
  }

  /** Returns a promise only if a deserializer did. */
  decode(segment: Segment, i: number): KafkaRecord<Key, Value> | Promise<KafkaRecord<Key, Value>> {
    const headers = readHeaders(segment, i)
    if (this.#key === undefined) return this.#withKey(segment, i, segment.key(i), headers)
    const key = this.#key.decode(segment, i, headers)
    if (key instanceof Promise) return this.#afterKey(segment, i, key, headers)
    return this.#withKey(segment, i, key, headers)
  }

  /** A closure in `decode` would cost every record a context, whether or not its key is async. */
  async #afterKey(
    segment: Segment,
    i: number,
    key: Promise<unknown>,
    headers: RecordHeaders,
  ): Promise<KafkaRecord<Key, Value>> {
    return this.#withKey(segment, i, await key, headers)
  }

  #withKey(
    segment: Segment,
    i: number,
    key: unknown,
    headers: RecordHeaders,
  ): KafkaRecord<Key, Value> | Promise<KafkaRecord<Key, Value>> {
    if (this.#value === undefined) return new KafkaRecord(segment, i, key as Key, segment.value(i) as Value, headers)
    const value = this.#value.decode(segment, i, headers)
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

function partDecoder(part: Part, using: Deserializer<unknown> = bytesDeserializer): PartDecoder | undefined {
  return using === bytesDeserializer ? undefined : new PartDecoder(part, using)
}

/** Runs a deserializer on the keys, or on the values. */
class PartDecoder {
  readonly #part: Part
  readonly #using: Deserializer<unknown>
  readonly #column: number

  constructor(part: Part, using: Deserializer<unknown>) {
    this.#part = part
    this.#using = using
    this.#column = part === 'key' ? Column.keyStart : Column.valueStart
  }

  decode(segment: Segment, i: number, headers: RecordHeaders): unknown {
    const using = this.#using
    const part = this.#part
    const start = segment.index[i * COLUMNS + this.#column]!
    const length = segment.index[i * COLUMNS + this.#column + 1]!
    try {
      const result =
        using.fromJson !== undefined && length >= 0
          ? using.fromJson(parseField(segment, this.#column, i))
          : using.deserialize(segment.view(start, length), { topic: segment.topic, part, headers })
      return result instanceof Promise ? explainRejection(result, part, segment, i) : result
    } catch (error) {
      throw new DeserializationError(rawRecord(segment, i), part, error)
    }
  }
}

function explainRejection(result: Promise<unknown>, part: Part, segment: Segment, i: number): Promise<unknown> {
  return result.catch((error: unknown) => {
    throw new DeserializationError(rawRecord(segment, i), part, error)
  })
}
