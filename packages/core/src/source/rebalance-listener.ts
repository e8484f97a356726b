import type { PartitionOffset, TopicPartition } from '../topic-partition.ts'
import type { SeekTarget } from './owned-partition.ts'

/** What a listener may do while a rebalance waits for it. */
export interface RebalanceControls {
  /** Commits the progress so far, or `offsets`, and resolves once the broker has stored it. */
  commitSync(offsets?: readonly PartitionOffset[]): Promise<void>
  /** The same without waiting. A failure goes to `callback`, or else to the log. */
  commitAsync(offsets?: readonly PartitionOffset[], callback?: (error: Error | undefined) => void): void
  /** In `onPartitionsAssigned`, it takes effect before the partition's first fetch. */
  seek(partition: TopicPartition, target: SeekTarget): void
}

export type RebalanceCallback = (partitions: TopicPartition[], controls: RebalanceControls) => unknown

/** Told when this member gains or gives up partitions. A returned promise is awaited, and heartbeats go on meanwhile. */
export interface ConsumerRebalanceListener {
  /** After every rebalance, with the partitions that are new, which may be none. */
  onPartitionsAssigned?: RebalanceCallback
  /** Before the partitions go to another member. Commits are still accepted. */
  onPartitionsRevoked?: RebalanceCallback
  /** Others may own these already, so nothing can be committed for them. Defaults to `onPartitionsRevoked`. */
  onPartitionsLost?: RebalanceCallback
}
