import { partitionName, type TopicPartition } from '../topic-partition.ts'

export function byTopic<T extends TopicPartition>(partitions: readonly T[]): Map<string, T[]> {
  return Map.groupBy(partitions, ({ topic }) => topic)
}

/** Partitions as most requests list them. */
export function nest(partitions: readonly TopicPartition[]): { topic: string; partitions: number[] }[] {
  return [...byTopic(partitions)].map(([topic, some]) => ({ topic, partitions: some.map((one) => one.partition) }))
}

export function without<T extends TopicPartition>(partitions: readonly T[], others: readonly TopicPartition[]): T[] {
  const names = new Set(others.map(partitionName))
  return partitions.filter((partition) => !names.has(partitionName(partition)))
}
