import { isTransient, KafkaCode, KafkaError } from '../cluster/kafka-error.ts'

export type Outcome =
  /** Send it again as it is. */
  | 'retry'
  /** It does not follow on from what the broker has, and nothing ahead of it could fill the gap. */
  | 'restart'
  | 'too-large'
  | 'refused'

/** What to do about a batch that was not acknowledged. `first` says that no earlier batch is still unsettled. */
export function outcomeOf(error: unknown, first: boolean, transactional: boolean): Outcome {
  switch (error instanceof KafkaError ? error.kafkaCode : undefined) {
    case KafkaCode.OUT_OF_ORDER_SEQUENCE_NUMBER:
    case KafkaCode.UNKNOWN_PRODUCER_ID:
      if (!first) return 'retry'
      return transactional ? 'refused' : 'restart'
    case KafkaCode.MESSAGE_TOO_LARGE:
    case KafkaCode.RECORD_LIST_TOO_LARGE:
      return 'too-large'
    default:
      return isTransient(error) ? 'retry' : 'refused'
  }
}
