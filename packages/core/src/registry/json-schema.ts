import { parseJson } from '../records/deserializers.ts'
import { explainMissing, type PayloadDecoder, SchemaViolation } from './format.ts'
import type { RegisteredSchema } from './registry-client.ts'

/** Unicode mode refuses needless escapes such as `\-`, which Java accepts. Ajv wants `code` for validators that it saves. */
const regExp = Object.assign(
  (pattern: string, flags: string): RegExp => {
    try {
      return new RegExp(pattern, flags)
    } catch {
      return new RegExp(pattern)
    }
  },
  { code: 'regExp' },
)

/** Allows for rounding, without which 19.99 is no multiple of 0.01. */
function isMultiple(step: number, value: number): boolean {
  const quotient = Math.abs(value / step)
  return Math.abs(quotient - Math.round(quotient)) <= 2 * Number.EPSILON * quotient
}

export async function jsonDecoder({ text, references }: RegisteredSchema, validate = false): Promise<PayloadDecoder> {
  if (!validate) return parseJson
  const schema = JSON.parse(text)
  const dialect = String(schema.$schema)
  const missing = explainMissing('ajv', 'validateJson')
  const Validator = dialect.includes('2020-12')
    ? (await import('ajv/dist/2020.js').catch(missing)).Ajv2020
    : dialect.includes('2019-09')
      ? (await import('ajv/dist/2019.js').catch(missing)).Ajv2019
      : (await import('ajv').catch(missing)).Ajv
  // The registry has accepted the schema already, with whatever keywords and formats of its own.
  const lenient = { strict: false, validateSchema: false, validateFormats: false }
  const ajv = new Validator({ ...lenient, ownProperties: true, code: { regExp } })
  ajv.removeKeyword('multipleOf').addKeyword({ keyword: 'multipleOf', type: 'number', validate: isMultiple })
  for (const reference of references) {
    // A reference is named as its `$ref` spells it, which is relative to the schema's `$id`.
    ajv.addSchema(JSON.parse(reference.text), ajv.opts.uriResolver.resolve(schema.$id ?? '', reference.name))
  }
  const check = ajv.compile(schema)
  return (payload) => {
    const value = parseJson(payload)
    if (check(value)) return value
    throw new SchemaViolation(check.errors![0]!.schemaPath)
  }
}
