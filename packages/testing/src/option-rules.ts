import { HeddleError } from '@heddle/core/errors'
import { isDeserializer } from '@heddle/core/records/deserializers'

/** Options are checked by hand here: loading zod would take much of the time that the broker has to start in. */
export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean]

export const whole = (min: number, max = 2 ** 31 - 1): Rule => [
  `a whole number from ${min} to ${max}`,
  (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
]
export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export const object: Rule = ['an object', isObject]
export const anything: Rule = ['anything', () => true]
export const text: Rule = ['a string', (value) => typeof value === 'string']
export const duration: Rule = ['a number from 0', (value) => typeof value === 'number' && value >= 0]
export const flag: Rule = ['true or false', (value) => typeof value === 'boolean']
export const deserializer: Rule = ['a deserializer, such as json() or string()', isDeserializer]
export const oneOf = (...values: string[]): Rule => [
  `one of ${values.join(', ')}`,
  (value) => values.includes(value as string),
]

export function invalidOption(message: string, options?: ErrorOptions): HeddleError {
  return new HeddleError('HEDDLE_INVALID_OPTION', message, options)
}

export function checkArgument(value: unknown, [expected, accepts]: Rule, name: string): void {
  if (!accepts(value)) throw invalidOption(`${name} must be ${expected}.`)
}

export function checkOptions(options: object, rules: Record<string, Rule>, owner: string): void {
  if (!isObject(options))
    throw invalidOption(`${owner}'s options must be an object, with any of ${Object.keys(rules).join(', ')}.`)
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name))
      throw invalidOption(`${owner} has no option '${name}'. It has ${Object.keys(rules).join(', ')}.`)
    if (value !== undefined) checkArgument(value, rules[name]!, `${owner}'s option '${name}'`)
  }
}

/** With `topic` and `offset`, which are ignored, so that what was read can be produced again. */
const recordFields = new Set(['key', 'value', 'headers', 'partition', 'timestamp', 'topic', 'offset'])

export function checkRecordList(records: unknown): void {
  if (!(Symbol.iterator in Object(records))) throw invalidOption('The records must be a list, even of one.')
}

/** A bare value, or one with a misspelt field, would otherwise become a tombstone without a word. */
export function checkRecord(record: unknown): void {
  if (typeof record === 'object' && record !== null && Object.keys(record).every((name) => recordFields.has(name)))
    return
  throw invalidOption(`A record must be an object with no fields but ${[...recordFields].join(', ')}.`)
}
