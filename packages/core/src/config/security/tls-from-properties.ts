import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { getCiphers } from 'node:tls'
import { invalidOption } from '../parse-options.ts'
import { splitList } from '../property-types.ts'
import type { SecurityProperties } from './security-properties.ts'
import { convertKeystore, type TlsOptions } from './tls.ts'

type Name = keyof SecurityProperties

const javaKeystoreMagic = /^(feedfeed|cececece)/

/** The `ssl.*` properties of Java and librdkafka as Node's TLS settings. Reads the files that they name. */
export function tlsFromProperties(properties: SecurityProperties): TlsOptions {
  /** The PEM blocks of one kind from whichever of `names` is set. */
  function pem(kind: string, ...names: Name[]): string | undefined {
    const [name, second] = names.filter((candidate) => properties[candidate] !== undefined)
    if (second !== undefined) throw invalidOption(`${name} and ${second} are both set. Set only one of them.`)
    if (name === undefined) return undefined
    const value = String(properties[name])
    if (name === 'ssl.ca.location' && value === 'probe') return undefined
    const blocks = pemBlocks(name.endsWith('.location') ? read(name, value).toString() : value, kind)
    if (blocks.length > 0) return blocks.join('')
    const advice =
      name === 'ssl.truststore.location'
        ? ' Node cannot read a JKS or PKCS12 truststore. Convert it with: keytool -list -rfc -keystore FILE > ca.pem'
        : ''
    throw invalidOption(`${name} holds no ${kind.toLowerCase()} in PEM form.${advice}`)
  }

  const pfx = readPkcs12(properties['ssl.keystore.location'])
  const pemKeystore: Name[] = pfx === undefined ? ['ssl.keystore.location'] : []
  const identification = properties['ssl.endpoint.identification.algorithm']
  return {
    ca: pem('CERTIFICATE', 'ssl.truststore.location', 'ssl.truststore.certificates', 'ssl.ca.location', 'ssl.ca.pem'),
    cert: pem(
      'CERTIFICATE',
      ...pemKeystore,
      'ssl.keystore.certificate.chain',
      'ssl.certificate.location',
      'ssl.certificate.pem',
    ),
    key: pem('PRIVATE KEY', ...pemKeystore, 'ssl.keystore.key', 'ssl.key.location', 'ssl.key.pem'),
    crl: pem('CRL', 'ssl.crl.location'),
    pfx,
    passphrase: (pfx && properties['ssl.keystore.password']) ?? properties['ssl.key.password'],
    rejectUnauthorized: properties['enable.ssl.certificate.verification'],
    checkServerIdentity: identification === '' || identification === 'none' ? () => undefined : undefined,
    ciphers: ciphers(properties['ssl.cipher.suites']),
    ...versions(properties),
  }
}

function read(name: Name, path: string): Buffer {
  try {
    if (!statSync(path).isDirectory()) return readFileSync(path)
    const files = readdirSync(path).map((entry) => join(path, entry))
    return Buffer.concat(
      files.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile()).map((file) => readFileSync(file)),
    )
  } catch (error) {
    // A key pasted where its path belongs must not come back in the message.
    const shown = path.includes('-----BEGIN')
      ? 'it holds PEM text, not a path'
      : `${path} (${(error as NodeJS.ErrnoException).code})`
    throw invalidOption(`Cannot read ${name}: ${shown}.`)
  }
}

/** The keystore, unless it is PEM. */
function readPkcs12(path: string | undefined): Buffer | undefined {
  if (path === undefined) return undefined
  const keystore = read('ssl.keystore.location', path)
  if (javaKeystoreMagic.test(keystore.toString('hex', 0, 4))) {
    throw invalidOption(`ssl.keystore.location is a JKS file, which Node cannot read. ${convertKeystore}`)
  }
  return keystore.includes('-----BEGIN ') ? undefined : keystore
}

// A properties file joins continued lines, and OpenSSL needs the markers on lines of their own.
function pemBlocks(text: string, kind: string): string[] {
  return [...text.matchAll(/-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \1-----/gs)]
    .filter(([, label]) => label!.endsWith(kind))
    .map(([whole, label, body]) => {
      if (body!.includes('Proc-Type:')) return `${whole}\n`
      const lines = body!.replaceAll(/\s/g, '').match(/.{1,64}/g) ?? []
      return `-----BEGIN ${label}-----\n${lines.join('\n')}\n-----END ${label}-----\n`
    })
}

function ciphers(list: string | undefined): string | undefined {
  if (list === undefined) return undefined
  const suites = splitList(list.replaceAll(':', ','))
  // Node would drop Java's name for a TLS 1.2 suite without a word.
  const foreign = suites.find((suite) => suite.startsWith('TLS_') && !getCiphers().includes(suite.toLowerCase()))
  if (foreign) throw invalidOption(`ssl.cipher.suites: Node does not know ${foreign}. Use OpenSSL's name for it.`)
  return suites.join(':')
}

function versions(properties: SecurityProperties): Pick<TlsOptions, 'minVersion' | 'maxVersion'> {
  const { 'ssl.enabled.protocols': enabled, 'ssl.protocol': newest } = properties
  if (enabled === undefined && newest !== 'TLSv1.2') return {}
  const allowed = (['TLSv1.2', 'TLSv1.3'] as const).filter((version) =>
    enabled === undefined ? version === newest : splitList(enabled).includes(version),
  )
  if (allowed.length === 0) throw invalidOption('ssl.enabled.protocols must allow TLSv1.2 or TLSv1.3.')
  return { minVersion: allowed[0], maxVersion: newest === 'TLSv1.2' ? allowed[0] : allowed.at(-1) }
}
