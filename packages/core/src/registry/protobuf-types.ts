import type { Field, Namespace, Type } from 'protobufjs'
import { messageOf } from '../errors.ts'
import { messagesIn, type ProtobufFiles, type ProtobufLibrary } from './protobuf-files.ts'

/** Resolves every type that a record can hold as protoc would, so that a faulty schema fails before its first record. */
export function resolveTypes(protobuf: ProtobufLibrary, { root, topLevel, missing }: ProtobufFiles): void {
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

  const seen = new Set<Type>()
  const resolve = (type: Type): void => {
    if (seen.has(type)) return
    seen.add(type)
    for (const field of type.fieldsArray) {
      qualify(field)
      const { resolvedType } = field.resolve() as typeof field
      if (!(resolvedType instanceof protobuf.Type)) continue
      resolve(resolvedType)
      // A schema that was registered from a generated class may spell a map as a list of entries.
      if (resolvedType.getOption('map_entry')) {
        const { key, value } = resolvedType.fields
        type.remove(field).add(new protobuf.MapField(field.name, field.id, key!.type, value!.type))
      }
    }
    messagesIn(protobuf, type).forEach(resolve)
  }

  try {
    topLevel.forEach(resolve)
  } catch (error) {
    if (missing.length === 0) throw error
    throw new Error(`${messageOf(error)}. Give the text of ${missing.join(', ')} in protobufImports.`)
  }
}
