import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { invalidOption } from '@heddle/core/config/parse-options'
import { messageOf } from '@heddle/core/errors'
import { getProperties } from 'properties-file'

/** Options as the user wrote them. The library checks them. */
export type UncheckedOptions = Record<string, unknown> & { kafka?: Record<string, unknown> }

/** The options in a `--config` file: a module's default export, or else Kafka properties. */
export async function readConfigFile(path: string): Promise<UncheckedOptions> {
  try {
    return /\.[cm]?[jt]s$/.test(path) ? await importOptions(path) : { kafka: await readPropertiesFile(path) }
  } catch (error) {
    throw invalidOption(`Cannot load the --config file ${path}: ${messageOf(error)}`, { cause: error })
  }
}

async function importOptions(path: string): Promise<UncheckedOptions> {
  const options = await (await import(pathToFileURL(resolve(path)).href)).default
  if (typeof options === 'object' && options !== null && !Array.isArray(options)) return options
  throw new Error('its default export must be an object of options')
}

async function readPropertiesFile(path: string): Promise<Record<string, string>> {
  // Any text is valid as properties, so these would otherwise be refused for their names, line by line.
  if (/\.(json|ya?ml|toml)$/i.test(path)) {
    throw new Error('it must be a properties file or a TypeScript or JavaScript module, not JSON, YAML or TOML')
  }
  const properties = parseProperties(new TextDecoder().decode(await readFile(path)))
  // Bytes that are not UTF-8 become U+FFFD, which does no harm in a comment, but would change a password.
  for (const [name, value] of properties) {
    // UTF-16 with no byte-order mark passes for UTF-8 with a NUL beside each letter.
    if (name.includes('\ufffd') || name.includes('\0')) throw new Error('a name is not UTF-8. Save the file as UTF-8.')
    if (value.includes('\ufffd')) throw new Error(`the value of ${name} is not UTF-8. Save the file as UTF-8.`)
  }
  // Kafka's own clients trim each value, passwords too.
  return Object.fromEntries(properties.map(([name, value]) => [name, value.trim()]))
}

function parseProperties(text: string): [name: string, value: string][] {
  try {
    return Object.entries(getProperties(text))
  } catch {
    // The parser's own message quotes the text, which may be part of a password.
    throw new Error('a \\u is not followed by four hex digits. A backslash in a password or a path is written twice.')
  }
}
