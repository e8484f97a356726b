import type { SASLOptions } from '@platformatic/kafka'
import { z } from 'zod'

/** A value, or a function that is asked for it at every authentication. */
export type Provided<Value> = Value | (() => Value | Promise<Value>)

const credential = z.custom<Provided<string>>(
  (value) => typeof value === 'function' || (typeof value === 'string' && value !== ''),
  'expected a string that is not empty, or a function that returns one',
)

// RFC 7628 allows only letters in a name, and a control character in a value would end it early.
const extensions = z.record(
  z.string().regex(/^(?!auth$)[A-Za-z]+$/),
  z.string().regex(/^[ -~\t\r\n]+$/, 'expected printable ASCII'),
  {
    error: (issue) => (issue.code === 'invalid_key' ? 'expected a name made of letters, other than `auth`' : undefined),
  },
)

// Piped, so that zod does not take a failure here for the union's nearest miss.
const extensionsProvider = z
  .custom((value) => typeof value === 'function', 'expected a function')
  .pipe(z.custom<Exclude<Provided<Record<string, string>>, Record<string, string>>>())

export const saslOption = z.discriminatedUnion(
  'mechanism',
  [
    z.strictObject({
      mechanism: z.enum(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']).describe('A mechanism that takes a password.'),
      username: credential.describe('The user, or a function that returns it.'),
      password: credential.describe('The password, or a function that returns it.'),
    }),
    z.strictObject({
      mechanism: z.literal('OAUTHBEARER').describe('The mechanism that takes a token.'),
      token: credential.describe('The token, or a function that is called for each connection and each renewal.'),
      extensions: z
        .union([extensions, extensionsProvider])
        .optional()
        .describe('SASL extensions by name, or a function that returns them.'),
    }),
  ],
  { error: 'expected a `mechanism` of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER' },
)

export type SaslOptions = z.output<typeof saslOption>

export function resolveSasl(sasl: SaslOptions): SASLOptions {
  if (sasl.mechanism === 'PLAIN') return sasl
  if (sasl.mechanism !== 'OAUTHBEARER') {
    const { username } = sasl
    return { ...sasl, username: async () => scramName(typeof username === 'string' ? username : await username()) }
  }
  return { mechanism: sasl.mechanism, token: sasl.token, oauthBearerExtensions: sasl.extensions }
}

/**
 * The network client escapes only the first comma of a name, and would escape the `=` of one that came escaped. So a name
 * with commas answers the client's `replaceAll` itself. That is safe while the client's version is exact.
 */
function scramName(name: string): string {
  if (typeof name !== 'string' || !name.includes(',')) return name
  return { replaceAll: () => name.replaceAll('=', '=3D').replaceAll(',', '=2C') } as unknown as string
}
