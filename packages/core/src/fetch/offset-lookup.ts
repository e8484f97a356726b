import { listOffsetsV5, listOffsetsV6, offsetForLeaderEpochV3, offsetForLeaderEpochV4 } from '@platformatic/kafka/apis'
import type { Cluster } from '../cluster/cluster.ts'
import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { RetryOptions } from '../cluster/retry.ts'
import { type PartitionOffset, partitionName, type TopicPartition, topicsOf } from '../topic-partition.ts'
import { abortable } from '../waits.ts'

export type OffsetTarget = 'earliest' | 'latest' | Date

export interface OffsetAnswer {
  readonly errorCode: number
  /** −1 if there is none. */
  readonly offset: bigint
  readonly leaderEpoch: number
}

/** Answers by partition name. A partition that the broker left out has none. */
export type OffsetAnswers = Map<string, OffsetAnswer>

const LATEST = -1n
const EARLIEST = -2n

function byTopic<Ask extends TopicPartition, Fields>(
  cluster: Cluster,
  asks: readonly Ask[],
  fields: (ask: Ask) => Fields,
): { name: string; partitions: (Fields & { partitionIndex: number; currentLeaderEpoch: number })[] }[] {
  return [...Map.groupBy(asks, ({ topic }) => topic)].map(([name, ofTopic]) => ({
    name,
    partitions: ofTopic.map((ask) => ({
      partitionIndex: ask.partition,
      currentLeaderEpoch: cluster.view.partition(ask)?.leaderEpoch ?? -1,
      ...fields(ask),
    })),
  }))
}

/** One attempt at one leader. A time past the newest record gives the end of the log. */
export async function askOffsets<Ask extends TopicPartition>(
  cluster: Cluster,
  leader: number,
  asks: readonly Ask[],
  targetOf: (ask: Ask) => OffsetTarget,
): Promise<OffsetAnswers> {
  const isolation = cluster.config.kafka['isolation.level'] === 'read_committed' ? 1 : 0
  const list = async (some: readonly Ask[], timestampOf: (ask: Ask) => bigint): Promise<OffsetAnswers> => {
    if (some.length === 0) return new Map()
    const topics = byTopic(cluster, some, (ask) => ({ timestamp: timestampOf(ask) }))
    const channel = cluster.channel(leader, 'offsets')
    const reply = await channel.request([listOffsetsV6.api, listOffsetsV5.api], [-1, isolation, topics])
    return new Map(
      reply.topics.flatMap(({ name: topic, partitions }) =>
        partitions.map((answer) => [partitionName({ topic, partition: answer.partitionIndex }), answer] as const),
      ),
    )
  }
  // The end is asked for first: a record that arrives between the two requests is then not passed over.
  const timed = asks.filter((ask) => targetOf(ask) instanceof Date)
  const ends = await list(timed, () => LATEST)
  const answers = await list(asks, (ask) => {
    const target = targetOf(ask)
    if (target instanceof Date) return BigInt(Math.max(target.getTime(), 0))
    return target === 'latest' ? LATEST : EARLIEST
  })
  for (const [name, end] of ends) {
    const answer = answers.get(name)
    if (answer?.errorCode === KafkaCode.NONE && answer.offset < 0n) answers.set(name, end)
  }
  return answers
}

/** One attempt to learn where each partition's given leader epoch ends, or the last before it that the leader's log has. */
export async function askEpochEnds<Ask extends TopicPartition>(
  cluster: Cluster,
  leader: number,
  asks: readonly Ask[],
  epochOf: (ask: Ask) => number,
): Promise<OffsetAnswers> {
  if (asks.length === 0) return new Map()
  const topics = byTopic(cluster, asks, (ask) => ({ leaderEpoch: epochOf(ask) }))
  const versions = [offsetForLeaderEpochV4.api, offsetForLeaderEpochV3.api]
  const reply = await cluster.channel(leader, 'offsets').request(versions, [-1, topics])
  return new Map(
    reply.topics.flatMap(({ topic, partitions }) =>
      partitions.map(
        ({ partition, errorCode, endOffset, leaderEpoch }) =>
          [partitionName({ topic, partition }), { errorCode, offset: endOffset, leaderEpoch }] as const,
      ),
    ),
  )
}

/** Looks up an offset for each partition, following leaders until `default.api.timeout.ms`. */
export function listOffsets(
  cluster: Cluster,
  partitions: readonly TopicPartition[],
  targetOf: (partition: TopicPartition) => OffsetTarget,
  signal?: AbortSignal,
  onRetry?: RetryOptions['onRetry'],
): Promise<PartitionOffset[]> {
  let isViewGood = partitions.every((partition) => cluster.view.leaderOf(partition) >= 0)
  const attempt = async (deadline: AbortSignal): Promise<PartitionOffset[]> => {
    if (!isViewGood) await cluster.metadataOnce(topicsOf(partitions), deadline)
    isViewGood = false
    const asking = [...Map.groupBy(partitions, (partition) => cluster.view.leaderOf(partition))]
      .filter(([leader]) => leader >= 0)
      .map(([leader, led]) => askOffsets(cluster, leader, led, targetOf))
    const answers = new Map((await abortable(Promise.all(asking), deadline)).flatMap((some) => [...some]))
    return partitions.map(({ topic, partition }) => {
      const name = partitionName({ topic, partition })
      const answer = answers.get(name)
      const code = answer?.errorCode ?? cluster.view.leaderlessCode({ topic, partition })
      if (answer && code === KafkaCode.NONE && answer.offset >= 0n) return { topic, partition, offset: answer.offset }
      throw new KafkaError(code || KafkaCode.OFFSET_NOT_AVAILABLE, `list the offsets of ${name}`)
    })
  }
  return cluster.retry('list offsets', attempt, { signal, onRetry })
}
