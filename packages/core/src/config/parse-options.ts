import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import { HeddleError } from '../errors.ts'

export function invalidOption(message: string, options?: ErrorOptions): HeddleError {
  return new HeddleError('HEDDLE_INVALID_OPTION', message, options)
}

/**
 * Validates `input`, or throws one error that lists every fault by its path below `root`. No message repeats a value,
 * which could be a secret. Objects must be `z.strictObject`s for their unknown keys to be caught.
 */
export function parseOptions<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  root?: string,
): z.output<Schema> {
  const result = schema.safeParse(input, { error: explain })
  if (result.success) return result.data
  const faults = result.error.issues.flatMap((issue) => describe(issue, root === undefined ? [] : [root]))
  throw invalidOption(faults.join('\n'))
}

/** The known name that `name` is most likely a misspelling of, if any is close. */
export function suggest(name: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined
  const plain = (text: string): string => text.toLowerCase().replaceAll(/[^a-z0-9]/g, '')
  const wanted = plain(name)
  const candidates = known.map(plain)
  const nearest = closest(wanted, candidates)
  if (distance(wanted, nearest) <= Math.max(1, Math.min(4, wanted.length / 3)))
    return known[candidates.indexOf(nearest)]
  // A name that lacks its suffix: `timeout` for `timeoutMs`.
  return wanted.length < 4 ? undefined : known[candidates.findIndex((candidate) => candidate.startsWith(wanted))]
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type' && issue.input === undefined) return `required (${issue.expected})`
  if (issue.code !== 'unrecognized_keys') return undefined
  const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : []
  return [...new Set(issue.keys.map((key) => unknownName(key, known)))].join(' ')
}

/** Spelling would not find these, and would take `ssl` for `sasl`. */
const kafkaJsCounterparts = new Map([
  ['ssl', "'tls'"],
  ['clientId', "'client.id' under 'kafka'"],
  ['sessionTimeout', "'session.timeout.ms' under 'kafka'"],
  ['fromBeginning', "'startFrom'"],
])

function unknownName(name: string, known: readonly string[]): string {
  const counterpart = known.includes('kafka') ? kafkaJsCounterparts.get(name) : undefined
  if (counterpart !== undefined) return `'${name}' is unknown. Use ${counterpart}.`
  // The heading of a section, such as `[default]`, is no misspelling.
  const suggestion = name.startsWith('[') ? undefined : suggest(name, known)
  if (suggestion !== undefined) return `'${name}' is unknown. Did you mean '${suggestion}'?`
  if (known.includes('kafka') && name.includes('.')) return `'${name}' is unknown. Kafka's properties go under 'kafka'.`
  // In a properties file, a line of a key or a password that lost its backslash turns up here as a name.
  const namesAreDotted = known.includes('bootstrap.servers')
  if (namesAreDotted && !/^[a-z][a-z0-9_-]*(\.[\w-]+)+$/.test(name)) {
    return 'a name is not a Kafka property, and is not shown since it may be part of a secret. Each line must start with a name like bootstrap.servers. Does a line above it lack its closing backslash, or have a space after it?'
  }
  return `'${name}' is unknown.`
}

function describe(issue: z.core.$ZodIssue, parent: readonly PropertyKey[]): string[] {
  const path = [...parent, ...issue.path]
  let message = issue.message
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The branch that accepted the value's type has the useful complaint.
    const meant = issue.errors.find((branch) => !branch.some(rejectsType))
    if (meant !== undefined) return meant.flatMap((inner) => describe(inner, path))
    if (message === 'Invalid input') message = `expected ${issue.errors.flat().flatMap(expectation).join(' or ')}`
  }
  const subject = path.length === 0 ? 'options' : `option ${z.core.toDotPath(path)}`
  return [`Invalid ${subject}: ${message.replace(/^Invalid (input|option): /, '')}`]
}

function rejectsType(issue: z.core.$ZodIssue): boolean {
  return issue.path.length === 0 && ['invalid_type', 'invalid_value', 'custom'].includes(issue.code)
}

function expectation(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'invalid_type') return [issue.expected]
  if (issue.code === 'invalid_value')
    return issue.values.map((value) => (typeof value === 'string' ? `'${value}'` : String(value)))
  return issue.message === 'Invalid input' ? [] : [issue.message.replace(/^expected /, '')]
}
