import { isRetriableCode, KafkaCode, KafkaError, kafkaErrorName } from '../cluster/kafka-error.ts'
import { HeddleError } from '../errors.ts'
import type { MemberIdentity } from '../group/coordinator.ts'
import { partitionName, type TopicPartition } from '../topic-partition.ts'

/** The coordinator does not accept this generation or member id. Membership decides whether that is final. */
export const identityRefusals: readonly number[] = [
  KafkaCode.ILLEGAL_GENERATION,
  KafkaCode.UNKNOWN_MEMBER_ID,
  KafkaCode.REBALANCE_IN_PROGRESS,
  KafkaCode.GROUP_ID_NOT_FOUND,
  KafkaCode.FENCED_INSTANCE_ID,
  KafkaCode.FENCED_MEMBER_EPOCH,
  KafkaCode.STALE_MEMBER_EPOCH,
]

export function notAMember(groupId: string): HeddleError {
  const message = `Could not commit: this consumer is no longer a member of group "${groupId}"`
  return new HeddleError('HEDDLE_COMMIT_FAILED', `${message}, and others may own its partitions`)
}

/** What one partition's code in a commit reply means for the caller. */
export function outcomeOf(
  code: number,
  partition: TopicPartition,
  { groupId, generation }: MemberIdentity,
): 'stored' | 'retry' | HeddleError {
  if (code === KafkaCode.NONE) return 'stored'
  const action = `commit ${partitionName(partition)} for group "${groupId}"`
  if (code === KafkaCode.OFFSET_METADATA_TOO_LARGE || code === KafkaCode.INVALID_COMMIT_OFFSET_SIZE) {
    return new HeddleError('HEDDLE_COMMIT_METADATA_TOO_LARGE', `Kafka refused to ${action}: ${kafkaErrorName(code)}`)
  }
  if (!identityRefusals.includes(code)) return isRetriableCode(code) ? 'retry' : new KafkaError(code, action)
  if (generation >= 0) return 'retry'
  const hint = 'A consumer that uses assign() can commit only to a group with no members'
  return new HeddleError('HEDDLE_COMMIT_FAILED', `Kafka refused to ${action}: ${kafkaErrorName(code)}. ${hint}.`)
}
