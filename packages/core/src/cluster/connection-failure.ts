import { AuthenticationError, ProtocolError } from '@platformatic/kafka'
import { HeddleError, messageOf } from '../errors.ts'
import { KafkaCode } from './kafka-error.ts'

export interface FailureContext {
  readonly address: string
  readonly mechanism: string | undefined
  /** Whether Node refused the broker's certificate. */
  readonly certificateRefused: boolean
  /** Whether the cluster has ever answered. After that, a credential callback that fails may recover. */
  readonly started: boolean
}

type Cause = Error & { code?: string; errors?: unknown[]; response?: { mechanisms?: string[] } }

const refusedByTls = /^ERR_OSSL_|^ERR_SSL_.*(CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE|VERSION|KEY|PEM)/

function tlsAdvice(code: string): string {
  if (/UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED/.test(code)) {
    return " Give the broker's authority in tls.ca, or in the property ssl.truststore.location or ssl.ca.location."
  }
  if (/ALERT_.*(CERTIFICATE|UNKNOWN_CA)/.test(code)) {
    return ' The broker wants a client certificate that it trusts, in tls.cert and tls.key, or in the property ssl.keystore.location or ssl.certificate.location.'
  }
  return ''
}

/** The error and its causes, outermost first. */
function causesOf(error: unknown): Cause[] {
  const causes: Cause[] = []
  for (let next = error; next instanceof Error && causes.length < 10;) {
    causes.push(next)
    next = next.cause ?? (next as Cause).errors?.[0]
  }
  return causes
}

/**
 * Names why a connection failed, and so whether to try again. The library's error is not kept as a cause, since it
 * can hold the bytes of a SASL exchange.
 */
export function connectionFailure(error: unknown, context: FailureContext): HeddleError {
  const { address, mechanism } = context
  const causes = causesOf(error)
  const root = causes.at(-1)
  const reason = (root?.message.trim() || root?.code) ?? messageOf(error)
  const authentication = (why: string): HeddleError =>
    new HeddleError('HEDDLE_AUTHENTICATION', `SASL ${mechanism} authentication with ${address} failed: ${why}`)

  const provider = causes.find((cause) => cause instanceof AuthenticationError && / provider /.test(cause.message))
  if (provider) {
    const why = provider === root ? reason : `${provider.message} ${messageOf(provider.cause)}`
    if (!context.started) return authentication(why)
    return new HeddleError('HEDDLE_BROKER_UNAVAILABLE', `No credentials for ${address}: ${why}`)
  }
  if (root instanceof ProtocolError) {
    if (root.apiCode === KafkaCode.UNSUPPORTED_SASL_MECHANISM) {
      const offered = causes.find((cause) => cause.response)?.response?.mechanisms
      return authentication(`the broker offers only ${offered?.join(', ')}`)
    }
    if (root.apiCode === KafkaCode.ILLEGAL_SASL_STATE && !context.started) {
      return authentication('this listener does not use SASL')
    }
    if (root.apiCode === KafkaCode.SASL_AUTHENTICATION_FAILED) return authentication(root.serverErrorMessage ?? reason)
  }
  // A connection that merely broke during the exchange is also wrapped as an authentication error, but not at the root.
  if (root instanceof AuthenticationError) return authentication(reason)
  if (context.certificateRefused || refusedByTls.test(root?.code ?? '')) {
    const code = root?.code ? ` (${root.code})` : ''
    return new HeddleError('HEDDLE_TLS', `TLS with ${address} failed: ${reason}${code}.${tlsAdvice(code)}`)
  }
  if (reason === 'Broker requires TLS.') {
    return new HeddleError('HEDDLE_TLS', `${address} expects TLS, and the "tls" option is not set`)
  }
  return new HeddleError('HEDDLE_BROKER_UNAVAILABLE', `No answer from ${address}: ${reason}`)
}
