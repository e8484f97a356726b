import { parseJson } from '../records/deserializers.ts'
import { explainMissing, type PayloadDecoder } from './format.ts'
import type { RegisteredSchema } from './registry-client.ts'

/** A payload that is well formed and breaks its schema. Unlike a parser's, its message quotes only the schema. */
export class SchemaViolation extends TypeError {}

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
  const ajv = new Validator({ strict: false, validateSchema: false, validateFormats: false })
  for (const reference of references) ajv.addSchema(JSON.parse(reference.text), reference.name)
  const check = ajv.compile(schema)
  return (payload) => {
    const value = parseJson(payload)
    if (check(value)) return value
    throw new SchemaViolation(check.errors![0]!.schemaPath)
  }
}
