import { inspect } from 'node:util'

/** Every code that Heddle raises, with what it means. The errors page is generated from this table. */
export const errorCodes = {
  HEDDLE_INVALID_OPTION: 'An option or Kafka property is unknown, or its value is not allowed.',
  HEDDLE_INVALID_STATE: 'A method was called at a time when it cannot work, such as after `close`.',
  HEDDLE_CORRUPT_BATCH: 'A record batch failed its checksum or is malformed. Its partition halts; the others go on.',
  HEDDLE_BATCH_TOO_LARGE: 'A batch inflates past `maxInflatedBatchBytes`. Its partition halts until that is raised.',
  HEDDLE_DESERIALIZATION: 'A key or value could not be deserialized, or failed its schema.',
  HEDDLE_INVALID_OUTPUT: 'A record to produce has a bad topic, partition, timestamp or header, or has no JSON form.',
  HEDDLE_OUTPUT_TOO_LARGE: 'A record to produce is larger than `max.request.size`, or than its topic accepts.',
  HEDDLE_REGISTRY_UNAVAILABLE:
    'The schema registry cannot be reached, or refuses the request. The record is retried, unless `onError` says otherwise.',
  HEDDLE_SCHEMA_NOT_FOUND: 'A record names a schema that the registry does not have.',
  HEDDLE_SCHEMA_UNUSABLE: 'A registered schema cannot be parsed, or uses a type that nothing defines.',
  HEDDLE_MISSING_DEPENDENCY: 'An optional package is not installed. The message says which.',
  HEDDLE_BROKER_UNREACHABLE:
    'No broker answered at start. Check the addresses, and that `tls` and `sasl` match the listener.',
  HEDDLE_BROKER_UNAVAILABLE: 'One request got no answer. Heddle tries again by itself.',
  HEDDLE_REQUEST_TIMEOUT: 'A call kept failing until its time ran out. The message gives the last reason.',
  HEDDLE_AUTHENTICATION:
    'The broker refused the SASL credentials or mechanism, or a credential callback failed at start.',
  HEDDLE_TLS: 'A certificate was refused, by either side, or the listener and the `tls` option do not match.',
  HEDDLE_AUTHORIZATION: 'The principal lacks an ACL for a topic, a group or a transactional id.',
  HEDDLE_UNSUPPORTED_BROKER: 'The broker lacks a request that Heddle needs. Kafka 2.8 is the oldest that works.',
  HEDDLE_KAFKA_ERROR: 'A broker refused a request. `kafkaCode` holds its error code.',
  HEDDLE_UNKNOWN_TOPIC: 'A topic or partition does not exist. At the start, `waitForTopics` waits instead.',
  HEDDLE_MALFORMED_REPLY: 'A fetch reply could not be read. Heddle reconnects and fetches again.',
  HEDDLE_NO_OFFSET:
    'The group has no usable offset for a partition, and `auto.offset.reset` is `none`. A seek resumes it.',
  HEDDLE_UNKNOWN_GROUP: '`heddle lag` was asked about a group that the cluster does not know.',
  HEDDLE_REPLAY_FAILED: 'Some dead letters have no topic to go to, or are too large. The others were replayed.',
  HEDDLE_DEMO_FAILED: '`heddle demo` stalled, or found a record lost, repeated or out of order.',
  HEDDLE_STATUS_SERVER: 'The status server could not listen on its host and port.',
  HEDDLE_MALFORMED_REQUEST: 'The embedded broker could not read a request, and closed its connection.',
  HEDDLE_WAIT_TIMEOUT: 'A wait in `heddle/testing` ran out of time. The message says what was still missing.',
  HEDDLE_DELIVERY_TIMEOUT:
    'A write was not acknowledged within `delivery.timeout.ms`. It may or may not be in the topic.',
  HEDDLE_TRANSACTION_ABORTED:
    'A transaction could not be completed. Its records are handled again from the committed offsets.',
  HEDDLE_PRODUCER_FENCED: 'Another producer has taken this `transactional.id`. Each process needs its own.',
  HEDDLE_NO_COMMON_ASSIGNOR:
    "The group's members share no assignor with this one. Add theirs to `partition.assignment.strategy`.",
  HEDDLE_ASSIGNOR_FAILED: 'An assignor threw, took too long, or returned an assignment that is not valid.',
  HEDDLE_FENCED: 'Another process has the same `group.instance.id`.',
  HEDDLE_COMMIT_FAILED: 'The group no longer counts this consumer as the owner, so the offsets were not stored.',
  HEDDLE_COMMIT_METADATA_TOO_LARGE: "A commit's metadata is larger than the broker's `offset.metadata.max.bytes`.",
  HEDDLE_INVALID_HISTORY: 'The history checker was given an event or a file that it cannot read.',
  HEDDLE_INTERNAL: 'Something failed that should not be able to. It is a bug in Heddle; the cause says where.',
  HEDDLE_LISTENER_FAILED: 'A method of the rebalance listener threw. The cause is its error.',
  HEDDLE_INVALID_HANDLER: 'A handler file is missing or throws on import, or the handler has the wrong shape.',
  HEDDLE_SETUP_FAILED: "A handler's `setup` threw, or took longer than `setupTimeoutMs`.",
  HEDDLE_HANDLER_TIMEOUT: 'A handler ran longer than `timeoutMs`. The attempt counts as failed.',
  HEDDLE_THREAD_DIED: 'A thread exited, threw an uncaught error or ran out of heap. It is replaced.',
  HEDDLE_PARTITION_RELEASED: "A running handler's partition was lost, or its drain deadline passed.",
  HEDDLE_DEAD_LETTER_FAILED:
    'A dead letter was refused. Its record stays unfinished, and the write is tried again, except under exactly-once.',
  HEDDLE_STOPPED_BY_HANDLER: "A handler's `onError` returned `'stop'`. Its record stays uncommitted.",
  HEDDLE_CALLBACK_FAILED: '`onPartitionsAssigned` or a commit policy threw, so the processor stopped.',
  HEDDLE_UNCLEAN_STOP:
    'The processor stopped without committing all that it should have. Those records will run again or, at most once, may be lost.',
} as const

export type ErrorCode = keyof typeof errorCodes

// A registered symbol, so that `instanceof` survives two copies of the package.
const brand = Symbol.for('heddle.error')

/** A failure with a stable `code`. Its message names the cause, and never holds secrets or record contents. */
export class HeddleError extends Error {
  override readonly name: string = 'HeddleError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
    Object.defineProperty(this, brand, { value: true })
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must keep the ordinary prototype check
    if (this !== HeddleError) return Function.prototype[Symbol.hasInstance].call(this, value)
    return typeof value === 'object' && value !== null && brand in value
  }
}

/** The message of anything that can be thrown. An object may hold record contents, so it is named and not shown. */
export function messageOf(error: unknown): string {
  // When every address of a host refuses a connection, Node throws one of these with no message.
  if (error instanceof AggregateError && !error.message) return Array.from(error.errors ?? [], messageOf).join('; ')
  if (error instanceof Error) return String(error.message)
  return typeof error === 'string' ? error : `${inspect(error, { depth: -1, customInspect: false })} was thrown`
}

/** Anything without a code is a fault of Heddle's own. */
export function asHeddleError(cause: unknown): HeddleError {
  return cause instanceof HeddleError ? cause : new HeddleError('HEDDLE_INTERNAL', messageOf(cause), { cause })
}
