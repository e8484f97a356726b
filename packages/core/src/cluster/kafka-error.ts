import { protocolErrors, protocolErrorsCodesById } from '@platformatic/kafka'
import { HeddleError } from '../errors.ts'

/** The Kafka error codes that Heddle reacts to by name. */
export const KafkaCode = {
  UNKNOWN_SERVER_ERROR: -1,
  NONE: 0,
  OFFSET_OUT_OF_RANGE: 1,
  CORRUPT_MESSAGE: 2,
  UNKNOWN_TOPIC_OR_PARTITION: 3,
  LEADER_NOT_AVAILABLE: 5,
  NOT_LEADER_OR_FOLLOWER: 6,
  REQUEST_TIMED_OUT: 7,
  REPLICA_NOT_AVAILABLE: 9,
  MESSAGE_TOO_LARGE: 10,
  OFFSET_METADATA_TOO_LARGE: 12,
  NETWORK_EXCEPTION: 13,
  COORDINATOR_LOAD_IN_PROGRESS: 14,
  COORDINATOR_NOT_AVAILABLE: 15,
  NOT_COORDINATOR: 16,
  INVALID_TOPIC_EXCEPTION: 17,
  ILLEGAL_GENERATION: 22,
  INCONSISTENT_GROUP_PROTOCOL: 23,
  INVALID_GROUP_ID: 24,
  UNKNOWN_MEMBER_ID: 25,
  INVALID_SESSION_TIMEOUT: 26,
  REBALANCE_IN_PROGRESS: 27,
  INVALID_COMMIT_OFFSET_SIZE: 28,
  TOPIC_AUTHORIZATION_FAILED: 29,
  GROUP_AUTHORIZATION_FAILED: 30,
  CLUSTER_AUTHORIZATION_FAILED: 31,
  UNSUPPORTED_SASL_MECHANISM: 33,
  ILLEGAL_SASL_STATE: 34,
  UNSUPPORTED_VERSION: 35,
  INVALID_REQUEST: 42,
  OUT_OF_ORDER_SEQUENCE_NUMBER: 45,
  DUPLICATE_SEQUENCE_NUMBER: 46,
  INVALID_PRODUCER_EPOCH: 47,
  INVALID_TXN_STATE: 48,
  INVALID_PRODUCER_ID_MAPPING: 49,
  CONCURRENT_TRANSACTIONS: 51,
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: 53,
  KAFKA_STORAGE_ERROR: 56,
  SASL_AUTHENTICATION_FAILED: 58,
  UNKNOWN_PRODUCER_ID: 59,
  GROUP_ID_NOT_FOUND: 69,
  FETCH_SESSION_ID_NOT_FOUND: 70,
  INVALID_FETCH_SESSION_EPOCH: 71,
  FENCED_LEADER_EPOCH: 74,
  UNKNOWN_LEADER_EPOCH: 75,
  OFFSET_NOT_AVAILABLE: 78,
  MEMBER_ID_REQUIRED: 79,
  GROUP_MAX_SIZE_REACHED: 81,
  FENCED_INSTANCE_ID: 82,
  UNSTABLE_OFFSET_COMMIT: 88,
  PRODUCER_FENCED: 90,
  UNKNOWN_TOPIC_ID: 100,
  INCONSISTENT_TOPIC_ID: 103,
  FETCH_SESSION_TOPIC_ID_ERROR: 106,
  FENCED_MEMBER_EPOCH: 110,
  UNRELEASED_INSTANCE_ID: 111,
  UNSUPPORTED_ASSIGNOR: 112,
  STALE_MEMBER_EPOCH: 113,
  TRANSACTION_ABORTABLE: 120,
  INVALID_REGULAR_EXPRESSION: 128,
  REBOOTSTRAP_REQUIRED: 129,
} as const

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
