import type { ClusterState } from '../broker/cluster-state.ts'
import type { PartitionLog } from '../log/partition-log.ts'
import type { Topic } from '../log/topics.ts'
import type { ApiName, ReplyOf, RequestOf } from '../protocol/apis.ts'
import { KafkaError } from '../protocol/kafka-errors.ts'

export interface Call {
  readonly cluster: ClusterState
  readonly nodeId: number
  readonly version: number
  readonly clientId: string
  /** Aborts when the connection closes. */
  readonly signal: AbortSignal
  /** Set by a fault: change nothing, and answer with this code wherever the reply has a place for one. */
  readonly forcedError: number
}

export type Handlers<Names extends ApiName> = {
  [Name in Names]: (request: RequestOf<Name>, call: Call) => ReplyOf<Name> | Promise<ReplyOf<Name>>
}

/** Asking for one large thing many times must not multiply the reply. */
export function distinct<T>(items: readonly T[], identity: (item: T) => unknown = (item) => item): T[] {
  return [...new Map(items.map((item) => [identity(item), item])).values()]
}

/** Answers each partition of each topic in turn, keeping the names and numbers that were asked for. */
export function eachPartition<Asked extends { partition: number }, Answer>(
  topics: readonly { name: string; partitions: Asked[] }[],
  answer: (asked: Asked, topic: string) => Answer,
): { name: string; partitions: (Answer & { partition: number })[] }[] {
  return topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map((asked) => ({ partition: asked.partition, ...answer(asked, name) })),
  }))
}

/** The log, if this node may serve it to a client that believes in that leader epoch; otherwise the error code. */
export function servedLog(
  call: Call,
  topic: Topic | undefined,
  { partition, currentLeaderEpoch = -1 }: { partition: number; currentLeaderEpoch?: number },
  followerMayServe = false,
): PartitionLog | number {
  const log = topic?.partitions[partition]
  if (call.forcedError) return call.forcedError
  if (!log) return KafkaError.UNKNOWN_TOPIC_OR_PARTITION
  if (currentLeaderEpoch > log.leaderEpoch) return KafkaError.UNKNOWN_LEADER_EPOCH
  if (currentLeaderEpoch >= 0 && currentLeaderEpoch < log.leaderEpoch) return KafkaError.FENCED_LEADER_EPOCH
  return log.leader === call.nodeId || followerMayServe ? log : KafkaError.NOT_LEADER_OR_FOLLOWER
}

/** `eachPartition`, with the error filled in for those that this node cannot serve. */
export function eachLog<Asked extends { partition: number }, Answer>(
  call: Call,
  topics: readonly { name: string; partitions: Asked[] }[],
  answer: (log: PartitionLog, asked: Asked) => Answer,
): ReturnType<typeof eachPartition<Asked, Answer | { errorCode: number }>> {
  return eachPartition(topics, (asked, name) => {
    const log = servedLog(call, call.cluster.topics.named(name), asked)
    return typeof log === 'number' ? { errorCode: log } : answer(log, asked)
  })
}
