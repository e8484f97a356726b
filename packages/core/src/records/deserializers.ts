import type { StandardSchemaV1 } from '@standard-schema/spec'
import { HeddleError } from '../errors.ts'
import type { RecordHeaders } from './record-headers.ts'

export interface DeserializeContext {
  readonly topic: string
  readonly part: 'key' | 'value'
  readonly headers: RecordHeaders
}

/**
 * Turns a key or value into what the handler sees. An error fails the record without retries, unless it has
 * `transient: true`: then the record is retried for as long as it takes, unless `onError` says otherwise.
 */
export interface Deserializer<T> {
  deserialize(bytes: Buffer | null, context: DeserializeContext): T | Promise<T>
  /** A faster way in for JSON: when present, it gets all but null, already parsed. */
  fromJson?(value: unknown): T | Promise<T>
}

export function isDeserializer(value: unknown): value is Deserializer<unknown> {
  return typeof Object(value).deserialize === 'function'
}

export const bytesDeserializer: Deserializer<Buffer | null> = { deserialize: (bytes) => bytes }

const stringDeserializer: Deserializer<string | null> = {
  deserialize: (bytes) => (bytes === null ? null : bytes.toString()),
}

/** The bytes as they are, or null. */
export function bytes(): Deserializer<Buffer | null> {
  return bytesDeserializer
}

/** UTF-8 text, or null. */
export function string(): Deserializer<string | null> {
  return stringDeserializer
}

/** JSON, or null for a tombstone. With a schema (zod, or any Standard Schema), the value is what the schema returns. */
export function json<T = unknown>(): Deserializer<T | null>
export function json<Schema extends StandardSchemaV1>(
  schema: Schema,
): Deserializer<StandardSchemaV1.InferOutput<Schema>>
export function json(schema?: StandardSchemaV1): Deserializer<unknown> {
  const validate = schema === undefined ? (value: unknown): unknown => value : validator(schema)
  const fromJson = (value: unknown): unknown => validate(value, false)
  return {
    fromJson,
    deserialize: (bytes) => (bytes === null ? validate(null, true) : fromJson(parseJson(bytes))),
  }
}

const utf8 = new TextDecoder()

export function parseJson(bytes: Uint8Array): unknown {
  const text = utf8.decode(bytes)
  try {
    return JSON.parse(text)
  } catch (error) {
    // The engine's message quotes the payload, which must stay out of logs.
    const place = / at position \d+/.exec((error as Error).message)?.[0] ?? ''
    const hint = bytes[0] === 0 ? ': it opens with a zero byte, as what schemaRegistry() reads does' : ''
    throw new SyntaxError(`it is not valid JSON${place}${hint}`)
  }
}

export function validator(schema: StandardSchemaV1): (input: unknown, tombstone: boolean) => unknown {
  const standard = schema?.['~standard']
  if (typeof standard?.validate !== 'function') {
    throw new HeddleError(
      'HEDDLE_INVALID_OPTION',
      'A schema must be a Standard Schema, such as z.object({ … }) of zod.',
    )
  }
  const unwrap = (result: StandardSchemaV1.Result<unknown>, tombstone: boolean): unknown => {
    if (result.issues === undefined) return result.value
    if (tombstone) throw new TypeError('it is a tombstone (null), which the schema accepts only with .nullable()')
    const problems = result.issues.slice(0, 5).map((issue) => {
      const path = issue.path?.map((step) => String(typeof step === 'object' ? step.key : step)).join('.') || 'the root'
      // zod 4 names types in its messages; zod 3 and other libraries quote the values.
      return '_zod' in schema ? `${path} (${issue.message})` : path
    })
    throw new TypeError(`it fails its schema at ${problems.join(', ')}`)
  }
  return (input, tombstone) => {
    const result = standard.validate(input)
    return result instanceof Promise ? result.then((settled) => unwrap(settled, tombstone)) : unwrap(result, tombstone)
  }
}
