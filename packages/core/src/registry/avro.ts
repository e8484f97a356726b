import type { ForSchemaOptions, Schema, Type, types } from 'avsc'
import { explainMissing, type PayloadDecoder } from './format.ts'
import { PayloadCursor } from './payload-cursor.ts'
import type { RegisteredSchema } from './registry-client.ts'

/** Items such as null take no bytes, so the payload's length alone does not bound their number. */
const MAX_EMPTY_ITEMS = 2 ** 20

export async function avroDecoder({ text, references }: RegisteredSchema): Promise<PayloadDecoder> {
  const { default: avro } = await import('avsc').catch(explainMissing('avsc', 'Decoding Avro'))
  const long = avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value: unknown) => typeof value === 'bigint',
    compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
  })
  class MapWithAnyKey extends avro.types.MapType {
    _read(tap: Tap): object {
      return readMap(tap, this.valuesType)
    }
  }
  const typeHook = (schema: Schema, options: ForSchemaOptions): Type | undefined =>
    (schema as Definition).type === 'map' ? new MapWithAnyKey(schema, options) : undefined
  const registry: Record<string, Type> = { long }
  const parse = (schema: string): Type =>
    avro.Type.forSchema(essentials(JSON.parse(schema)) as Schema, { registry, typeHook, omitRecordMethods: true })
  for (const reference of references) parse(reference.text)
  const type = parse(text)
  for (const named of Object.values(registry)) {
    if (!(named instanceof avro.types.RecordType && named.fields.some(({ name }) => name === '__proto__'))) continue
    // Hides the inherited setter, so that avsc's assignment makes a property.
    Object.defineProperty(named.recordConstructor.prototype, '__proto__', { writable: true })
  }
  // Confluent's serializers write a schema that is only "bytes" with no length.
  if (type.typeName === 'bytes') return (payload) => payload
  const hasCollections = /"type":"(array|map)"/.test(JSON.stringify(type.schema()))
  return (payload) => {
    if (hasCollections) checkLengths(type, payload)
    const { value, offset } = type.decode(payload)
    if (offset !== payload.length) throw new RangeError('it has the wrong length')
    return value
  }
}

/** avsc's cursor, which its typings leave out. */
interface Tap {
  readLong(): number
  readString(): string
}

/** avsc's own reader takes the key `__proto__` for the map's prototype. */
function readMap(tap: Tap, values: { _read(tap: Tap): unknown }): object {
  const map: Record<string, unknown> = {}
  for (let count = tap.readLong(); count !== 0; count = tap.readLong()) {
    if (count < 0) tap.readLong()
    for (let left = Math.abs(count); left > 0; left--) {
      const key = tap.readString()
      if (key === '__proto__') Object.defineProperty(map, key, { enumerable: true, writable: true, configurable: true })
      map[key] = values._read(tap)
    }
  }
  return map
}

type AvroSchema = string | AvroSchema[] | Definition

interface Definition {
  type: AvroSchema
  name?: string | undefined
  namespace?: string | undefined
  fields?: { name: string; type: AvroSchema }[] | undefined
  items?: AvroSchema | undefined
  values?: AvroSchema | undefined
  symbols?: string[] | undefined
  size?: number | undefined
}

/** Only what decoding needs. Registries hold schemas whose defaults avsc refuses, such as null for a string. */
function essentials(schema: AvroSchema): AvroSchema {
  if (typeof schema === 'string') return legalName(schema)
  if (Array.isArray(schema)) return schema.map(essentials)
  const { type, name, namespace, fields, items, values, symbols, size } = schema
  if (!['record', 'error', 'enum', 'fixed', 'array', 'map'].includes(type as string)) return essentials(type)
  return {
    type,
    name: name && legalName(name),
    namespace: namespace && legalName(namespace),
    fields: fields?.map((field) => ({ name: field.name, type: essentials(field.type) })),
    items: items && essentials(items),
    values: values && essentials(values),
    symbols,
    size,
  }
}

/**
 * Connectors make namespaces of the names of servers and tables, with hyphens and digits that avsc refuses. It also
 * takes a name that every object inherits, such as `constructor`, for one that is in use.
 */
function legalName(name: string): string {
  return name.replaceAll(/[^\w.]|(?<=^|\.)(?=\d)/g, '_').replace(/\w+$/, (last) => (last in {} ? `_${last}` : last))
}

/** avsc believes the item counts in a payload, so a few damaged bytes could spin it for ever or fill the heap. */
function checkLengths(root: Type, payload: Buffer): void {
  const cursor = new PayloadCursor(payload)
  let itemsLeft = payload.length + MAX_EMPTY_ITEMS

  const skipBlocks = (items: Type, keyed: boolean): void => {
    for (let count = cursor.varint(); count !== 0; count = cursor.varint()) {
      // A negative count is followed by the block's size.
      if (count < 0) cursor.varint()
      itemsLeft -= Math.abs(count)
      if (!(itemsLeft >= 0)) throw new RangeError('it has too many items')
      for (let left = Math.abs(count); left > 0; left--) {
        if (keyed) cursor.skip(cursor.varint())
        skip(items)
      }
    }
  }

  const skip = (type: Type): void => {
    switch (type.typeName) {
      case 'null':
        break
      case 'boolean':
        cursor.skip(1)
        break
      case 'float':
        cursor.skip(4)
        break
      case 'double':
        cursor.skip(8)
        break
      case 'fixed':
        cursor.skip((type as types.FixedType).size)
        break
      case 'bytes':
      case 'string':
        cursor.skip(cursor.varint())
        break
      case 'record':
      case 'error':
        for (const field of (type as types.RecordType).fields) skip(field.type)
        break
      case 'union:wrapped':
      case 'union:unwrapped':
        skip((type as types.UnwrappedUnionType).types[cursor.varint()]!)
        break
      case 'array':
        skipBlocks((type as types.ArrayType).itemsType, false)
        break
      case 'map':
        skipBlocks((type as types.MapType).valuesType as Type, true)
        break
      default:
        cursor.varint()
    }
  }

  skip(root)
}
