import type { PartitionOffset, TopicPartition } from '../topic-partition.ts'

export interface MemberIdentity {
  readonly groupId: string
  /** The member epoch under `group.protocol=consumer`. */
  readonly generation: number
  readonly memberId: string
  readonly instanceId: string | null
}

export interface CommittedOffset extends PartitionOffset {
  /** Of the last batch before `offset`, or -1. */
  readonly leaderEpoch: number
}

export interface TopicDescription {
  readonly name: string
  readonly id: string | undefined
  readonly partitionCount: number
  readonly internal: boolean
}

/** `error` is a Kafka error code. A request that got no answer has NETWORK_EXCEPTION, with its cause in `detail`. */
export interface Reply {
  readonly error: number
  readonly detail?: string
}

/** A reply whose body may be missing when it carries an error. */
export type ReplyWith<Body> = Reply & Partial<Body>

export interface JoinRequest {
  readonly memberId: string
  readonly protocols: readonly { name: string; metadata: Buffer }[]
}

export interface JoinedMember {
  readonly memberId: string
  readonly instanceId: string | null
  readonly metadata: Buffer
}

export interface Joined {
  readonly memberId: string
  readonly generation: number
  readonly protocol: string
  readonly leader: string
  /** Everyone, for the leader only. */
  readonly members: readonly JoinedMember[]
  /** A static leader came back to a stable group, whose assignment stands. */
  readonly skipAssignment: boolean
}

export interface SyncRequest {
  readonly memberId: string
  readonly generation: number
  readonly protocol: string
  readonly assignments: readonly { memberId: string; assignment: Buffer }[]
}

export interface TopicIdPartitions {
  readonly topicId: string
  readonly partitions: number[]
}

export interface ConsumerHeartbeatRequest {
  readonly memberId: string
  readonly epoch: number
  /** Both are null when leaving. */
  readonly topics: readonly string[] | null
  readonly owned: readonly TopicIdPartitions[] | null
}

export interface ConsumerHeartbeatResult {
  readonly memberId: string | null
  readonly epoch: number
  readonly intervalMs: number
  /** Null means unchanged. */
  readonly assignment: readonly TopicIdPartitions[] | null
}

/**
 * All the I/O of one group. Each call is one attempt, ends when `signal` aborts, and rejects only for what no retry can
 * cure, such as wrong credentials. Joins, heartbeats and commits do not wait for one another.
 */
export interface Coordinator {
  join(request: JoinRequest, signal: AbortSignal): Promise<ReplyWith<Joined>>
  sync(request: SyncRequest, signal: AbortSignal): Promise<ReplyWith<{ assignment: Buffer }>>
  heartbeat(request: { memberId: string; generation: number }, signal: AbortSignal): Promise<Reply>
  leave(memberId: string, signal: AbortSignal): Promise<Reply>
  consumerHeartbeat(request: ConsumerHeartbeatRequest, signal: AbortSignal): Promise<ReplyWith<ConsumerHeartbeatResult>>
  /** The protocol that the group runs now, to explain a refused join. */
  describeGroup(signal: AbortSignal): Promise<ReplyWith<{ protocolType: string; protocol: string }>>
  refreshTopics(names: readonly string[] | 'all', signal: AbortSignal): Promise<Reply>
  /**
   * After each metadata reply, whoever asked, tells `listener` all topics known to exist, and Kafka's code for each that
   * it refuses to describe. Returns how to stop that.
   */
  onTopics(listener: (topics: readonly TopicDescription[], refusals: ReadonlyMap<string, number>) => void): () => void
  commit(
    member: MemberIdentity,
    offsets: readonly CommittedOffset[],
    signal: AbortSignal,
  ): Promise<ReplyWith<{ partitions: readonly (TopicPartition & Reply)[] }>>
  fetchOffsets(
    partitions: readonly TopicPartition[],
    signal: AbortSignal,
  ): Promise<ReplyWith<{ partitions: readonly (CommittedOffset & Reply)[] }>>
}
