import { z } from 'zod'
import { parseOptions } from '../config/parse-options.ts'
import type { SeekTarget } from '../source/owned-partition.ts'
import type { ConsumerRebalanceListener } from '../source/rebalance-listener.ts'
import {
  type PartitionOffset,
  partitionName,
  TOPIC_NAME,
  TOPIC_NAME_RULE,
  type TopicPartition,
} from '../topic-partition.ts'

const topic = z.string().regex(TOPIC_NAME, `expected a topic name of ${TOPIC_NAME_RULE}`)
// Not strict, so that a record or an error can stand for its partition.
const topicPartition = z.object({ topic, partition: z.int32().nonnegative() })
const offset = z
  .bigint()
  .nonnegative()
  .max(2n ** 63n - 1n)
const callback = z.custom((value) => typeof value === 'function', 'expected a function').optional()

const topics = z.array(topic).min(1)
const partitions = z.array(topicPartition)
const offsets = z.array(topicPartition.extend({ offset, metadata: z.string().nullish() }))
const seekTarget = z.union([offset, z.enum(['earliest', 'latest']), z.date()], {
  error: "expected a bigint offset, 'earliest', 'latest' or a Date",
})
const hooks = { onPartitionsAssigned: callback, onPartitionsRevoked: callback, onPartitionsLost: callback }

export function checkTopics(given: readonly string[] | RegExp): readonly string[] | RegExp {
  return given instanceof RegExp ? given : [...new Set(parseOptions(topics, given, 'topics'))]
}

export function checkPartition(given: TopicPartition): TopicPartition {
  return parseOptions(topicPartition, given, 'partition')
}

/** Each partition once: records may stand for them, and Kafka refuses a lookup that names one twice. */
export function checkPartitions(given: readonly TopicPartition[]): TopicPartition[] {
  const checked = parseOptions(partitions, given, 'partitions')
  return [...new Map(checked.map((partition) => [partitionName(partition), partition])).values()]
}

export function checkOffsets(given: readonly PartitionOffset[]): PartitionOffset[] {
  return parseOptions(offsets, given, 'offsets')
}

export function checkSeekTarget(given: SeekTarget): SeekTarget {
  return parseOptions(seekTarget, given, 'target')
}

export function checkDate(given: Date): Date {
  return parseOptions(z.date(), given, 'time')
}

/** A misspelt method would never be called. An instance of a class may have other members. */
export function listenerSchema(given: unknown): z.ZodType {
  return z.core.util.isPlainObject(given) ? z.strictObject(hooks) : z.object(hooks)
}

export function checkListener(given: ConsumerRebalanceListener): void {
  parseOptions(listenerSchema(given), given, 'listener')
}
