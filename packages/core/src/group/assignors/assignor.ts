import type { TopicPartition } from '../../topic-partition.ts'

/** What one member told the group when it joined. */
export interface GroupMember {
  readonly memberId: string
  /** Its `group.instance.id`, if it is a static member. */
  readonly instanceId: string | null
  readonly topics: readonly string[]
  /** What it is still consuming. Empty for a member that rebalances eagerly. */
  readonly owned: readonly TopicPartition[]
  /** The generation in which it owned them, or -1. */
  readonly generation: number
  readonly rack: string | null
  /** What its assignor's `userData` returned. */
  readonly userData: Uint8Array
}

/** Partitions by member id. A member that is left out gets none. */
export type Assignment = ReadonlyMap<string, readonly TopicPartition[]>

/** Shares partitions among a classic group's members. Runs on the member that the coordinator made leader. */
export interface Assignor {
  /** The protocol name that members vote on. Every member of the group must offer it. */
  readonly name: string
  /**
   * Members keep consuming through a rebalance. `assign` still returns the final result: Heddle holds back each
   * partition that changes owner until its old owner has let go, and then calls `assign` again.
   */
  readonly cooperative?: boolean
  /** Bytes for the leader, sent with each join. `previous` is this member's last assignment, if it has had one. */
  userData?(previous: { partitions: readonly TopicPartition[]; generation: number } | undefined): Uint8Array | undefined
  /**
   * `members` come in Kafka's order: static ones by instance id, then the others by member id. `partitionCounts` has
   * each subscribed topic that exists. A partition may go to one member only, which must subscribe to its topic.
   */
  assign(
    members: readonly GroupMember[],
    partitionCounts: ReadonlyMap<string, number>,
  ): Assignment | Promise<Assignment>
}
