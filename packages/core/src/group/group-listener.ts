import type { RetryOptions } from '../cluster/retry.ts'
import type { HeddleError } from '../errors.ts'
import type { TopicPartition } from '../topic-partition.ts'

/**
 * What a group tells its user. Calls come one at a time while heartbeats go on, except that `lost` cuts in at once.
 * Each is awaited only until shortly before the group would evict this member.
 */
export interface GroupListener {
  /**
   * After every rebalance, with the new partitions only, even if there are none. `obsolete` aborts when the member
   * stops or loses its partitions. A rejection before that is passed to `failed`.
   */
  assigned(partitions: readonly TopicPartition[], obsolete: AbortSignal): Promise<void>
  /** Commits are still accepted, and those asked for before this settles land before the partitions are given up. */
  revoked(partitions: readonly TopicPartition[], deadline: AbortSignal): Promise<void>
  /** Follows each `revoked`, once its commits have landed or its deadline has passed, unless `lost` came first. */
  released(partitions: readonly TopicPartition[]): void
  /** Others may own these already. They are released from the moment of the call. */
  lost(partitions: readonly TopicPartition[]): Promise<void>
  /** Awaited before each attempt at a commit, even during another call. It releases the partitions of deleted topics. */
  confirmTopics?(options: RetryOptions): Promise<void>
  /** Membership cannot go on. */
  failed(error: HeddleError): void
}

export interface GroupStatus {
  readonly state: 'connecting' | 'joining' | 'stable' | 'closed'
  /** Stable, `assigned` is done, and no follow-up round is known to be due. */
  readonly settled: boolean
  /** A heartbeat or a join has failed to reach the coordinator, and none has succeeded since. */
  readonly cutOff: boolean
  /** The generation, or the member epoch under `group.protocol=consumer`. -1 outside a group. */
  readonly generation: number
  readonly memberId: string
  /** The elected assignor's name, or `consumer`. */
  readonly protocol: string | undefined
  readonly leader: boolean
  /** Why the group makes no headway, in words for an operator. */
  readonly waitingFor: string | undefined
}
