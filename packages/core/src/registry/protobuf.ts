import type { IConversionOptions, Type } from 'protobufjs'
import { explainMissing, type PayloadDecoder, SchemaViolation } from './format.ts'
import { PayloadCursor } from './payload-cursor.ts'
import { loadFiles, messagesIn, type ProtobufLibrary } from './protobuf-files.ts'
import { resolveTypes } from './protobuf-types.ts'
import type { RegisteredSchema } from './registry-client.ts'

export interface ProtobufOptions {
  /** The text of .proto files, by import path, that the registry has built in, such as `google/type/date.proto`. */
  protobufImports?: Record<string, string> | undefined
  /** The full name of the type to read, such as `shop.Order.Line`, when a record's message indexes fit several. */
  protobufType?: string | undefined
}

const conversion: IConversionOptions = { longs: BigInt, enums: String, defaults: true, oneofs: true }

export async function protobufDecoder(
  schema: RegisteredSchema,
  { protobufImports, protobufType }: ProtobufOptions = {},
): Promise<PayloadDecoder> {
  const { default: protobuf } = await import('protobufjs').catch(explainMissing('protobufjs', 'Decoding Protobuf'))
  const files = await loadFiles(protobuf, schema, protobufImports)
  resolveTypes(protobuf, files)

  return (payload) => {
    // The payload opens with the path to its message among those of the file. An empty path means the first.
    const cursor = new PayloadCursor(payload)
    const depth = cursor.varint()
    const outermost = files.topLevel[depth === 0 ? 0 : cursor.varint()]
    let fitting = outermost === undefined || depth < 0 ? [] : [outermost]
    for (let level = 1; level < depth && fitting.length > 0; level++) {
      const index = cursor.varint()
      fitting = fitting.flatMap((type) => nestedAt(protobuf, type, index))
    }
    const type = choose(fitting, protobufType)
    return type.toObject(type.decode(payload.subarray(cursor.position)), conversion)
  }
}

/**
 * The messages in `parent` that a writer may mean by `index`. Some writers give each map a position and others do not,
 * and the schema that a registry serves need not keep the order of maps and messages.
 */
function nestedAt(protobuf: ProtobufLibrary, parent: Type, index: number): Type[] {
  const maps = parent.fieldsArray.filter((field) => field.map).length
  return messagesIn(protobuf, parent)
    .filter((message) => !message.getOption('map_entry'))
    .filter((_, position) => position <= index && index <= position + maps)
}

function choose(fitting: readonly Type[], wanted: string | undefined): Type {
  if (fitting.length === 1) return fitting[0]!
  if (fitting.length === 0) throw new SchemaViolation('its message indexes, which are missing or name no message')
  const names = fitting.map((type) => type.fullName.slice(1))
  const type = fitting.find((_, i) => names[i] === wanted)
  if (type !== undefined) return type
  throw new SchemaViolation(
    `its message indexes, which can mean ${names.join(' or ')}, since writers count maps differently. Name one in protobufType`,
  )
}
