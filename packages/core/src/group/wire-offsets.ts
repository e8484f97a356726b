import type { offsetCommitV9 } from '@platformatic/kafka/apis'
import type { PartitionOffset } from '../topic-partition.ts'
import { byTopic } from './partition-sets.ts'

/** Offsets as both OffsetCommit and TxnOffsetCommit take them. */
export function wireOffsets(
  offsets: readonly (PartitionOffset & { readonly leaderEpoch?: number })[],
): offsetCommitV9.OffsetCommitRequestTopic[] {
  return [...byTopic(offsets)].map(([name, some]) => ({
    name,
    partitions: some.map(({ partition, offset, leaderEpoch, metadata }) => ({
      partitionIndex: partition,
      committedOffset: offset,
      committedLeaderEpoch: leaderEpoch ?? -1,
      committedMetadata: metadata ?? '',
    })),
  }))
}
