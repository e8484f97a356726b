import type { Root } from 'protobufjs'
import type { IDescriptorProto, IFileDescriptorProto } from 'protobufjs/ext/descriptor.js'
import { explainMissing } from './format.ts'

/** Confluent's clients, apart from Java's, register a compiled file in base64. Apicurio serves it as it came. */
export function isDescriptor(schema: string): boolean {
  return /^[A-Za-z0-9+/]+=*$/.test(schema)
}

/** What `protobuf.parse` does for text. protobufjs's `Root.fromDescriptor` would need every import at hand. */
export async function parseDescriptor(base64: string, root: Root): Promise<{ package?: string; imports: string[] }> {
  const missing = explainMissing('protobufjs', 'Decoding Protobuf')
  const { default: protobuf } = await import('protobufjs').catch(missing)
  const { default: descriptor } = await import('protobufjs/ext/descriptor.js').catch(missing)
  const { FileDescriptorProto } = descriptor
  const decoded = FileDescriptorProto.decode(Buffer.from(base64, 'base64'))
  const file = decoded as IFileDescriptorProto
  const { syntax = 'proto2', edition, options } = FileDescriptorProto.toObject(decoded, { enums: String })
  const features = Object.entries(options?.features ?? {}).map(([name, value]) => [snakeCase(name), value])
  const context = {
    edition: edition?.replace('EDITION_', '') ?? syntax,
    features: features.length > 0 ? Object.fromEntries(features) : undefined,
    keepCase: true,
  }
  const scope = file.package ? root.define(file.package) : root

  // protobufjs would drop a message that is marked as a map's entry, though a field names it.
  const entries: string[] = []
  const unmark = (messages: IDescriptorProto[] = [], parent: string): void => {
    for (const message of messages) {
      const name = `${parent}.${message.name}`
      unmark(message.nestedType, name)
      if (!message.options?.mapEntry) continue
      message.options.mapEntry = false
      entries.push(name)
    }
  }
  unmark(file.messageType, scope.fullName)
  for (const message of file.messageType!) scope.add(protobuf.Type.fromDescriptor(message, context))
  for (const enumeration of file.enumType!) scope.add(protobuf.Enum.fromDescriptor(enumeration, context))
  for (const extension of file.extension!) scope.add(protobuf.Field.fromDescriptor(extension, context))
  for (const name of entries) root.lookupType(name).setOption('map_entry', true)
  return { ...(file.package && { package: file.package }), imports: file.dependency }
}

function snakeCase(name: string): string {
  return name.replaceAll(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)
}
