import type { INamespace, ReflectionObject, Root, Type } from 'protobufjs'
import { isDescriptor, parseDescriptor } from './protobuf-descriptor.ts'
import type { RegisteredSchema } from './registry-client.ts'

export type ProtobufLibrary = typeof import('protobufjs')

export interface ProtobufFiles {
  readonly root: Root
  /** The main file's messages, in the order of their declarations. */
  readonly topLevel: readonly Type[]
  /** Imports that are nowhere to be had. They may only define options, and then no type needs them. */
  readonly missing: readonly string[]
}

/** `builtIn` holds the text of files that the registry knows by itself, and so does not list as references. */
export async function loadFiles(
  protobuf: ProtobufLibrary,
  { text, references }: RegisteredSchema,
  builtIn: Readonly<Record<string, string>> = {},
): Promise<ProtobufFiles> {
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
      if (wellKnown) root.addJSON(withProtoNames(wellKnown).nested!)
      else if (file !== undefined) await loadImports((await parse(file)).imports)
      else missing.push(name)
    }
  }

  const loadMain = async (file: string): Promise<Type[]> => {
    const { package: scope, imports } = await parse(file)
    // Taken before the imports add theirs to the same package.
    const messages = messagesIn(protobuf, scope === undefined ? root : root.lookup(`.${scope}`))
    // To Confluent, a file with only an `import public` stands for the file that it imports.
    const wrapped = references.find(({ name }) => imports?.includes(name) && name !== 'confluent/meta.proto')
    if (messages.length === 0 && wrapped !== undefined && file === text) return loadMain(wrapped.text)
    await loadImports(imports)
    return messages
  }

  return { root, topLevel: await loadMain(text), missing }
}

export function messagesIn(protobuf: ProtobufLibrary, scope: ReflectionObject | null): Type[] {
  return scope instanceof protobuf.Namespace ? scope.nestedArray.filter((each) => each instanceof protobuf.Type) : []
}

/** protobufjs's own copy of struct.proto has `stringValue` for `string_value`, and so on. */
function withProtoNames(file: INamespace): INamespace {
  return JSON.parse(JSON.stringify(file).replaceAll(/"([a-z]+)Value"/g, '"$1_value"'))
}
