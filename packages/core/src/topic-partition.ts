export interface TopicPartition {
  readonly topic: string
  readonly partition: number
}

/** A group's place in a partition: `offset` is the next one to read. */
export interface PartitionOffset extends TopicPartition {
  readonly offset: bigint
  readonly metadata?: string | null
}

/** Kafka's own spelling, `orders-3`. Unique, so it also serves as a map key. */
export function partitionName({ topic, partition }: TopicPartition): string {
  return `${topic}-${partition}`
}

/** A copy with no other fields, to show to users or to post to a thread. */
export function plainPartition({ topic, partition }: TopicPartition): TopicPartition {
  return { topic, partition }
}

export function topicsOf(partitions: Iterable<TopicPartition>): string[] {
  return [...new Set(Array.from(partitions, ({ topic }) => topic))]
}

/** For sorting: by topic, then by number. */
export function byName(a: TopicPartition, b: TopicPartition): number {
  return a.topic === b.topic ? a.partition - b.partition : a.topic < b.topic ? -1 : 1
}

export const TOPIC_NAME: RegExp = /^(?!\.\.?$)[\w.-]{1,249}$/
export const TOPIC_NAME_RULE = "1 to 249 letters, digits, '.', '_' or '-'"
