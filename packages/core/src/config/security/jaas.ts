import { invalidOption } from '../parse-options.ts'

export interface JaasEntry {
  /** The login module's class name, without its package. */
  readonly module: string
  readonly options: ReadonlyMap<string, string>
}

// Curly quotes, as from a pasted document, would otherwise become part of a bare password.
const option = String.raw`([\w.$-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|(?![“‘])([^\s;"']+)(?=[\s;]|$))`
const entry = new RegExp(
  String.raw`^(?:[\w$]+\.)*([\w$]+)\s+(?:required|requisite|sufficient|optional)((?:\s*${option})*)\s*;?$`,
  'is',
)
const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' }

/** Reads `sasl.jaas.config`: one login module, its flag, and `name="value"` pairs. */
export function parseJaas(text: string): JaasEntry {
  const [, module, pairs] = entry.exec(text) ?? []
  if (module === undefined || pairs === undefined) {
    throw invalidOption(
      'sasl.jaas.config is not of the form: LoginModule required name="value" …; Check its quotes, and that each continued line ends in a backslash.',
    )
  }
  const options = new Map<string, string>()
  for (const [, name, doubleQuoted, singleQuoted, bare] of pairs.matchAll(new RegExp(option, 'gs'))) {
    const quoted = (doubleQuoted ?? singleQuoted)?.replaceAll(
      /\\(.)/gs,
      (_, letter: string) => escapes[letter] ?? letter,
    )
    options.set(name!, quoted ?? bare!)
  }
  return { module, options }
}
