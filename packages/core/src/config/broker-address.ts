import { invalidOption } from './parse-options.ts'

export interface BrokerAddress {
  readonly host: string
  readonly port: number
}

const addressPattern = /^(?:(?<scheme>\w+):\/\/)?(?:\[(?<ipv6>[\da-f:.]+)\]|(?<name>[\w.-]+))(?::(?<port>\d+))?$/i

/** Reads `host`, `host:port` or `[::1]:port`, with or without a listener's prefix such as `SASL_SSL://`. */
export function parseBrokerAddress(address: string, usesTls: boolean): BrokerAddress {
  const { scheme, ipv6, name, port = '9092' } = addressPattern.exec(address)?.groups ?? {}
  const host = ipv6 ?? name
  if (host === undefined || Number(port) < 1 || Number(port) > 65_535) {
    const shown = address.replace(/.*@/s, '…@')
    throw invalidOption(`The broker address '${shown}' is not of the form host:port.`)
  }
  if (!usesTls && scheme?.toUpperCase().endsWith('SSL')) {
    throw invalidOption(`The broker address '${address}' asks for TLS. Set the \`tls\` option or security.protocol.`)
  }
  return { host, port: Number(port) }
}
