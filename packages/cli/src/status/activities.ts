import { byName } from '@heddle/core/topic-partition'
import type { PartitionActivity, PartitionStatus } from '@heddle/workers/status/processor-status'

/** From the most urgent to the least. */
export const activities: readonly PartitionActivity[] = ['blocked', 'retrying', 'slow', 'paused', 'working', 'idle']

export function mostUrgentFirst(partitions: readonly PartitionStatus[]): PartitionStatus[] {
  return partitions.toSorted((a, b) => byUrgency(a, b) || byName(a, b))
}

/** Idle ranks with working: a healthy partition flips between the two, and its row should stay where it is. */
export function byUrgency(a: PartitionStatus, b: PartitionStatus): number {
  const rank = ({ activity }: PartitionStatus): number => activities.indexOf(activity === 'idle' ? 'working' : activity)
  return rank(a) - rank(b)
}

/** The partitions that have work and are not moving, the most urgent first. */
export function heldUp(partitions: readonly PartitionStatus[]): PartitionStatus[] {
  return mostUrgentFirst(partitions.filter(({ activity }) => ['blocked', 'retrying', 'slow'].includes(activity)))
}

/** It stands still, and no record is the cause. */
export function isUnfetched({ activity, blocking }: PartitionStatus): boolean {
  return activity === 'slow' && blocking === undefined
}

export function countByActivity(partitions: readonly PartitionStatus[]): [PartitionActivity, number][] {
  const groups = Map.groupBy(partitions, ({ activity }) => activity)
  return activities.map((activity) => [activity, groups.get(activity)?.length ?? 0])
}
