import { type ConnectionOptions, createSecureContext } from 'node:tls'
import { z } from 'zod'
import { messageOf } from '../../errors.ts'
import { invalidOption } from '../parse-options.ts'

// Node takes a path given as `ca` for a list of no authorities, and then trusts nothing without saying why.
const pem = z.custom<string | Buffer | (string | Buffer)[]>(
  (value) =>
    [value].flat().every((item) => (typeof item === 'string' || Buffer.isBuffer(item)) && item.includes('-----BEGIN ')),
  'expected the contents of a PEM file, not its path',
)
const version = z.enum(['TLSv1.2', 'TLSv1.3'])

export const tlsSettings = z.strictObject({
  ca: pem.optional().describe("The authorities to trust, as PEM, in place of Node's own."),
  cert: pem.optional().describe("The client's certificate chain, as PEM, for mutual TLS."),
  key: pem.optional().describe("The client's private key, as PEM."),
  pfx: z
    .instanceof(Buffer)
    .optional()
    .describe("The client's key and certificates as PKCS12, in place of `key` and `cert`."),
  passphrase: z.string().optional().describe('The password of `key` or `pfx`.'),
  crl: pem.optional().describe('Revoked certificates, as PEM.'),
  servername: z
    .string()
    .min(1)
    .optional()
    .describe("The name to send and verify, in place of each broker's host name."),
  rejectUnauthorized: z.boolean().optional().describe('`false` turns all verification of the broker off.'),
  checkServerIdentity: z
    .custom<NonNullable<ConnectionOptions['checkServerIdentity']>>(
      (value) => typeof value === 'function',
      'expected a function',
    )
    .optional()
    .describe('Replaces the check of the host name, as in `tls.connect`.'),
  minVersion: version.optional().describe('The oldest TLS version to allow.'),
  maxVersion: version.optional().describe('The newest TLS version to allow.'),
  ciphers: z.string().optional().describe('Cipher suites, as in `tls.connect`.'),
})

export const tlsOption = z.union([z.boolean(), tlsSettings])
export type TlsOptions = z.output<typeof tlsSettings>

/** Merges the two sources of TLS settings, and proves that Node can use the keys before any connection needs them. */
export function resolveTls(option: TlsOptions, fromProperties: TlsOptions): ConnectionOptions {
  const entries = [option, fromProperties].flatMap(Object.entries).filter(([, value]) => value !== undefined)
  const twice = entries.find(([name], index) => entries.findIndex(([other]) => other === name) < index)
  if (twice) throw invalidOption(`tls.${twice[0]} is also set by an ssl.* property. Set only one of them.`)

  const tls: ConnectionOptions = { rejectUnauthorized: true, ...Object.fromEntries(entries) }
  // Node reads only the first revocation list of each string.
  tls.crl &&= [tls.crl].flat().flatMap((text) => String(text).match(/-----BEGIN .*?-----END [^-]*-----\n?/gs) ?? text)
  if ((tls.key === undefined) !== (tls.cert === undefined)) {
    throw invalidOption(
      `Mutual TLS needs both a private key and a certificate; the ${tls.key ? 'certificate' : 'key'} is missing.`,
    )
  }
  try {
    createSecureContext(tls)
  } catch (error) {
    throw invalidOption(`The TLS settings cannot be used: ${messageOf(error)}.${advice(tls, error)}`, { cause: error })
  }
  return tls
}

export const convertKeystore =
  'Convert it with: keytool -importkeystore -srckeystore FILE -destkeystore client.p12 -deststoretype PKCS12'

function advice({ key, pfx }: ConnectionOptions, error: unknown): string {
  if (pfx && (error as NodeJS.ErrnoException).code === 'ERR_CRYPTO_UNSUPPORTED_OPERATION') {
    return ` The keystore uses a cipher that is too old for Node. ${convertKeystore}`
  }
  return key || pfx ? " Check the client's key, its certificate and their password." : ''
}
