import type { ConnectionOptions } from '@platformatic/kafka'
import { invalidOption } from '../parse-options.ts'
import { resolveSasl, type SaslOptions } from './sasl.ts'
import { saslFromProperties } from './sasl-from-properties.ts'
import type { SecurityProperties } from './security-properties.ts'
import { resolveTls, type TlsOptions } from './tls.ts'
import { tlsFromProperties } from './tls-from-properties.ts'

/** Decides on TLS and SASL from options and properties together. Adds the properties that have no effect to `ignored`. */
export function resolveSecurity(
  options: { tls?: boolean | TlsOptions | undefined; sasl?: SaslOptions | undefined },
  properties: SecurityProperties,
  ignored: Map<string, string>,
): Pick<ConnectionOptions, 'tls' | 'sasl'> {
  const protocol = properties['security.protocol']

  function isOn(option: 'tls' | 'sasl', marker: 'SSL' | 'SASL'): boolean {
    const given = options[option]
    const on = protocol?.includes(marker) ?? Boolean(given)
    if (given !== undefined && Boolean(given) !== on) {
      throw invalidOption(`The option \`${option}\` contradicts security.protocol=${protocol}.`)
    }
    if (on) return true
    const unused = Object.keys(properties).filter((name) => name.split('.').includes(marker.toLowerCase()))
    // The Java client would go on in the clear. That is safe to follow only where the user has asked for it.
    if (unused.length > 0 && protocol === undefined) {
      throw invalidOption(
        `${unused.join(', ')} would have no effect: set security.protocol to one that uses ${marker}.`,
      )
    }
    for (const name of unused) ignored.set(name, `security.protocol is ${protocol}`)
    return false
  }

  const connection: Pick<ConnectionOptions, 'tls' | 'sasl'> = {}
  if (isOn('tls', 'SSL')) {
    connection.tls = resolveTls(typeof options.tls === 'object' ? options.tls : {}, tlsFromProperties(properties))
  }
  if (isOn('sasl', 'SASL')) connection.sasl = resolveSasl(saslFromProperties(properties, options.sasl))
  return connection
}
