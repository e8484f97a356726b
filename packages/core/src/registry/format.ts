import { transientError } from './registry-client.ts'

/** Decodes what follows the schema id. Its errors never quote the payload. */
export type PayloadDecoder = (payload: Buffer) => unknown

/** Its message says where a payload breaks its schema. Unlike a parser's, it never quotes the payload. */
export class SchemaViolation extends TypeError {}

/** For `import(…).catch`, which also tells bundlers that the package is optional. */
export function explainMissing(name: string, purpose: string): (cause: unknown) => never {
  return (cause) => {
    const message = `${purpose} needs the package ${name}. Run "npm install ${name}", then restart.`
    throw transientError('HEDDLE_MISSING_DEPENDENCY', message, { cause })
  }
}
