import { protocolErrors, protocolErrorsCodesById } from '@platformatic/kafka'
import { HeddleError } from '../errors.ts'
import { KafkaCode } from './kafka-codes.ts'

export { KafkaCode }

const names = new Map<number, string>([
  ...Object.values(protocolErrors).map(({ code, id }) => [code, id] as const),
  ...Object.entries(KafkaCode).map(([name, code]) => [code, name] as const),
])

// Platformatic's parsers look each error code up in this table, and on a miss throw a TypeError that loses the reply.
// With a fallback for unlisted codes the reply survives, and still holds the true code.
Object.setPrototypeOf(
  protocolErrorsCodesById,
  new Proxy(
    {},
    { get: (base, key) => (/^-?\d+$/.test(String(key)) ? 'UNKNOWN_SERVER_ERROR' : Reflect.get(base, key)) },
  ),
)

/** Such as `NOT_COORDINATOR (16)`. */
export function kafkaErrorName(code: number): string {
  return `${names.get(code) ?? 'an unknown error'} (${code})`
}

/** Whether Kafka's protocol marks this code as one that may pass by itself. */
export function isRetriableCode(code: number): boolean {
  return protocolErrors[names.get(code) ?? '']?.canRetry ?? false
}

/** A broker's refusal. `action` completes "Kafka refused to …", such as `fetch orders-3`. */
export class KafkaError extends HeddleError {
  readonly kafkaCode: number

  constructor(kafkaCode: number, action: string, detail?: string | null) {
    const name = kafkaErrorName(kafkaCode)
    super(
      name.includes('AUTHORIZATION_FAILED') ? 'HEDDLE_AUTHORIZATION' : 'HEDDLE_KAFKA_ERROR',
      `Kafka refused to ${action}: ${name}${detail ? `: ${detail}` : ''}`,
    )
    this.kafkaCode = kafkaCode
  }
}

/** Whether a request got no answer: the broker is down, the connection broke, or the reply was late or unreadable. */
export function isUnavailable(error: unknown): error is HeddleError {
  return error instanceof HeddleError && error.code === 'HEDDLE_BROKER_UNAVAILABLE'
}

/** Whether trying again may help. */
export function isTransient(error: unknown): error is HeddleError {
  return isUnavailable(error) || (error instanceof KafkaError && isRetriableCode(error.kafkaCode))
}
