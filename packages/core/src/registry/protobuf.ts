import type { Field, IConversionOptions, INamespace, Namespace, ReflectionObject, Root, Type } from 'protobufjs'
import { messageOf } from '../errors.ts'
import { explainMissing, type PayloadDecoder, SchemaViolation } from './format.ts'
import { PayloadCursor } from './payload-cursor.ts'
import { isDescriptor, parseDescriptor } from './protobuf-descriptor.ts'
import type { RegisteredSchema } from './registry-client.ts'

const conversion: IConversionOptions = { longs: BigInt, enums: String, defaults: true, oneofs: true }

/** `builtIn` holds the text of files that the registry knows by itself, and so does not list as references. */
export async function protobufDecoder(
  { text, references }: RegisteredSchema,
  builtIn: Readonly<Record<string, string>> = {},
): Promise<PayloadDecoder> {
  const { default: protobuf } = await import('protobufjs').catch(explainMissing('protobufjs', 'Decoding Protobuf'))
  const files = new Map([...Object.entries(builtIn), ...references.map(({ name, text }) => [name, text] as const)])
  const root: Root = new protobuf.Root()
  const loaded = new Set<string>()
  const missing: string[] = []
  const parse = async (file: string) =>
    isDescriptor(file) ? parseDescriptor(file, root) : protobuf.parse(file, root, { keepCase: true })
  const loadImports = async (names: readonly string[] = []): Promise<void> => {
    for (const name of names) {
      if (loaded.has(name)) continue
      loaded.add(name)
      const wellKnown = protobuf.common.get(name)
      const file = files.get(name)
      // A file that is nowhere to be had may only define options; a type that it would have defined fails below.
      if (wellKnown) root.addJSON(withProtoNames(wellKnown).nested!)
      else if (file !== undefined) await loadImports((await parse(file)).imports)
      else missing.push(name)
    }
  }
  const messagesIn = (scope: ReflectionObject | null): Type[] =>
    scope instanceof protobuf.Namespace ? scope.nestedArray.filter((nested) => nested instanceof protobuf.Type) : []

  const loadMain = async (file: string): Promise<Type[]> => {
    const { package: scope, imports } = await parse(file)
    // Taken before the imports add theirs to the same package.
    const messages = messagesIn(scope === undefined ? root : root.lookup(`.${scope}`))
    // To Confluent, a file with only an `import public` stands for the file that it imports.
    const wrapped = references.find(({ name }) => imports?.includes(name) && name !== 'confluent/meta.proto')
    if (messages.length === 0 && wrapped !== undefined && file === text) return loadMain(wrapped.text)
    await loadImports(imports)
    return messages
  }
  const topLevel = await loadMain(text)
  // Left to itself, protobufjs also searches inside other messages, and takes a namesake from there.
  const qualify = (field: Field): void => {
    if (field.type in protobuf.types.basic) return
    for (let scope: Namespace | null = (field.declaringField ?? field).parent; scope; scope = scope.parent) {
      const name = `${scope.fullName}.${field.type}`
      if (root.lookup(name, [protobuf.Type, protobuf.Enum])?.fullName !== name) continue
      field.type = name
      return
    }
  }
  const nested = new Map<Type, (Type | undefined)[]>()
  const prepare = (type: Type): void => {
    if (nested.has(type)) return
    // Confluent's JavaScript client leaves maps' entries out of its count, which shows only when an index lands on one.
    const counted = messagesIn(type)
    const declared = counted.filter((message) => !message.getOption('map_entry'))
    nested.set(
      type,
      counted.map((message, index) => (message.getOption('map_entry') ? declared[index] : message)),
    )
    for (const field of type.fieldsArray) {
      qualify(field)
      const { resolvedType } = field.resolve() as typeof field
      if (!(resolvedType instanceof protobuf.Type)) continue
      prepare(resolvedType)
      // A schema that was registered from a generated class may spell a map as a list of entries.
      if (resolvedType.getOption('map_entry')) {
        const { key, value } = resolvedType.fields
        type.remove(field).add(new protobuf.MapField(field.name, field.id, key!.type, value!.type))
      }
    }
    counted.forEach(prepare)
  }
  try {
    topLevel.forEach(prepare)
  } catch (error) {
    if (missing.length === 0) throw error
    throw new Error(`${messageOf(error)}. Give the text of ${missing.join(', ')} in protobufImports.`)
  }

  return (payload) => {
    // The payload opens with the path to its message among those of the file. An empty path means the first.
    const cursor = new PayloadCursor(payload)
    const depth = cursor.varint()
    let type = topLevel[depth === 0 ? 0 : cursor.varint()]
    for (let level = 1; level < depth && type !== undefined; level++) type = nested.get(type)![cursor.varint()]
    if (type === undefined || depth < 0)
      throw new SchemaViolation('its message indexes, which are missing or name no message')
    return type.toObject(type.decode(payload.subarray(cursor.position)), conversion)
  }
}

/** protobufjs's own copy of struct.proto has `stringValue` for `string_value`, and so on. */
function withProtoNames(file: INamespace): INamespace {
  return JSON.parse(JSON.stringify(file).replaceAll(/"([a-z]+)Value"/g, '"$1_value"'))
}
