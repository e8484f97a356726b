import type { StandardSchemaV1 } from '@standard-schema/spec'
import { HeddleError, messageOf } from '../errors.ts'
import { type Deserializer, validator } from '../records/deserializers.ts'
import { MAX_TIMER_MS } from '../waits.ts'
import { avroDecoder } from './avro.ts'
import { type PayloadDecoder, SchemaViolation } from './format.ts'
import { jsonDecoder } from './json-schema.ts'
import { type ProtobufOptions, protobufDecoder } from './protobuf.ts'
import { type RegisteredSchema, RegistryClient, type RegistryConnection } from './registry-client.ts'

export interface SchemaRegistryOptions extends RegistryConnection, ProtobufOptions {
  /** Check JSON payloads against their registered schema. Off by default, as in Confluent's deserializers. */
  validateJson?: boolean | undefined
}

const optionNames = [
  'url',
  'auth',
  'headers',
  'tls',
  'timeoutMs',
  'validateJson',
  'protobufImports',
  'protobufType',
  'schema',
]

/** A zero byte, then the schema's id. */
const FRAME_BYTES = 5

/** How long a failed lookup answers for its id, so that many failing records make few requests. */
const FAILURE_MEMORY_MS = 500

/**
 * Avro, Protobuf or JSON in Confluent's framing, or null for a tombstone. With a `schema` (zod, or any Standard
 * Schema), the value is what that returns. It waits only the first time that it meets a schema id.
 */
export function schemaRegistry<Schema extends StandardSchemaV1>(
  options: SchemaRegistryOptions & { schema: Schema },
): Deserializer<StandardSchemaV1.InferOutput<Schema>>
export function schemaRegistry<T = unknown>(options: SchemaRegistryOptions): Deserializer<T | null>
export function schemaRegistry(options: SchemaRegistryOptions & { schema?: StandardSchemaV1 }): Deserializer<unknown> {
  checkOptions(options)
  const client = new RegistryClient(options)
  const validate = options.schema === undefined ? (value: unknown) => value : validator(options.schema)
  const decoders = new Map<number, PayloadDecoder | Promise<PayloadDecoder>>()

  const lookUp = (id: number): Promise<PayloadDecoder> => {
    const lookup = client.schema(id).then((schema) => compile(id, schema, options))
    decoders.set(id, lookup)
    lookup.then(
      (decoder) => decoders.set(id, decoder),
      () => setTimeout(() => decoders.delete(id), FAILURE_MEMORY_MS).unref(),
    )
    return lookup
  }

  return {
    deserialize(bytes) {
      if (bytes === null) return validate(null, true)
      if (bytes.length < FRAME_BYTES || bytes[0] !== 0) {
        throw new TypeError("it is not in Confluent's framing, which opens with a zero byte and a schema id")
      }
      // Signed, as the registry's ids are: it would take a larger number for a wrong path, which is retried for ever.
      const id = bytes.readInt32BE(1)
      const payload = bytes.subarray(FRAME_BYTES)
      const decoder = decoders.get(id) ?? lookUp(id)
      if (typeof decoder === 'function') return validate(decoder(payload), false)
      return decoder.then((decode) => validate(decode(payload), false))
    },
  }
}

async function compile(id: number, schema: RegisteredSchema, options: SchemaRegistryOptions): Promise<PayloadDecoder> {
  const decode = await decoderFor(schema, options).catch((cause: unknown) => {
    if (cause instanceof HeddleError) throw cause
    throw new HeddleError('HEDDLE_SCHEMA_UNUSABLE', `Schema ${id} cannot be used: ${messageOf(cause)}`, { cause })
  })
  return (payload) => {
    try {
      return decode(payload)
    } catch (error) {
      // The libraries' errors are left behind, since some quote the payload.
      const rule = error instanceof SchemaViolation ? ` at ${error.message}` : ''
      throw new TypeError(`it does not match ${schema.type} schema ${id}${rule}`)
    }
  }
}

async function decoderFor(schema: RegisteredSchema, options: SchemaRegistryOptions): Promise<PayloadDecoder> {
  if (schema.type === 'AVRO') return avroDecoder(schema)
  if (schema.type === 'PROTOBUF') return protobufDecoder(schema, options)
  if (schema.type === 'JSON') return jsonDecoder(schema, options.validateJson)
  throw new TypeError(`its type, ${schema.type}, is not AVRO, PROTOBUF or JSON`)
}

/** By hand, because threads do not load zod. */
function checkOptions(options: SchemaRegistryOptions): void {
  const refuse = (problem: string): never => {
    throw new HeddleError('HEDDLE_INVALID_OPTION', `schemaRegistry ${problem}.`)
  }
  if (typeof options !== 'object' || options === null) refuse('takes an object with a url')
  const unknown = Object.keys(options).find((name) => !optionNames.includes(name))
  if (unknown !== undefined) refuse(`has no option "${unknown}"; its options are ${optionNames.join(', ')}`)
  const { timeoutMs = 1, auth } = options
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > MAX_TIMER_MS)
    refuse('needs a positive, whole timeoutMs')
  if (auth === undefined) return
  const { token, username, password } = Object(auth)
  const basic = typeof username === 'string' && typeof password === 'string' && !('token' in auth)
  if (!basic && typeof token !== 'string' && typeof token !== 'function') {
    // As from an environment variable that is not set.
    const unset = ['username', 'password', 'token'].find(
      (name) => name in Object(auth) && Object(auth)[name] === undefined,
    )
    refuse(`needs auth to be { username, password } or { token }${unset ? `, but auth.${unset} is undefined` : ''}`)
  }
}
