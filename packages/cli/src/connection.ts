import { Cluster } from '@heddle/core/cluster/cluster'
import type { TopicMetadata } from '@heddle/core/cluster/cluster-view'
import { isTransient, KafkaCode, KafkaError } from '@heddle/core/cluster/kafka-error'
import { firstSuccess } from '@heddle/core/cluster/retry'
import {
  type ClientConfig,
  clientOptionsShape,
  parseOptions,
  resolveClientConfig,
} from '@heddle/core/config/client-options'
import { HeddleError } from '@heddle/core/errors'
import { listOffsets, type OffsetTarget } from '@heddle/core/fetch/offset-lookup'
import type { TopicPartition } from '@heddle/core/topic-partition'
import { processorOptions } from '@heddle/workers/options'
import { createTopicsV5 } from '@platformatic/kafka/apis'
import { z } from 'zod'
import type { UncheckedOptions } from './options/config-file.ts'

/** How long one broker may take to create a topic before the next is asked as well. */
const CREATE_PATIENCE_MS = 3000

/** One `--config` file serves every command, so the processor's options are allowed here, and have no effect. */
export function clientConfig(options: UncheckedOptions): ClientConfig {
  const unused = Object.fromEntries(Object.keys(processorOptions.shape).map((name) => [name, z.unknown().optional()]))
  const config = resolveClientConfig(parseOptions(z.strictObject({ ...unused, ...clientOptionsShape }), options))
  // Asking for a ledger would create it uncompacted, and retention would then make a replay send everything again.
  return { ...config, kafka: { ...config.kafka, 'allow.auto.create.topics': false } }
}

/** Connects, runs `work`, and closes whatever comes of it. `signal` ends only the wait to connect. */
export async function withCluster<Result>(
  config: ClientConfig,
  work: (cluster: Cluster) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const cluster = new Cluster(config)
  try {
    await cluster.connect([], signal)
    return await work(cluster)
  } finally {
    cluster.close()
  }
}

/** Undefined if it does not exist. */
export function findTopic(cluster: Cluster, name: string): Promise<TopicMetadata | undefined> {
  const action = `describe topic "${name}"`
  return cluster.retry(action, async (signal) => {
    const view = await cluster.metadataOnce([name], signal)
    const code = view.topicError(name) ?? KafkaCode.NONE
    if (code !== KafkaCode.NONE && code !== KafkaCode.UNKNOWN_TOPIC_OR_PARTITION) throw new KafkaError(code, action)
    return view.topic(name)
  })
}

export async function requireTopic(cluster: Cluster, name: string): Promise<TopicMetadata> {
  const topic = await findTopic(cluster, name)
  if (topic === undefined) throw new HeddleError('HEDDLE_UNKNOWN_TOPIC', `Topic "${name}" does not exist.`)
  return topic
}

export interface LogRange extends TopicPartition {
  readonly start: bigint
  /** The next offset to be written, or the last stable one under `read_committed`. */
  readonly end: bigint
}

export async function logRanges(
  cluster: Cluster,
  partitions: readonly TopicPartition[],
  from: OffsetTarget = 'earliest',
): Promise<LogRange[]> {
  const starts = await listOffsets(cluster, partitions, () => from)
  const ends = await listOffsets(cluster, partitions, () => 'latest')
  return partitions.map((partition, index) => ({
    ...partition,
    start: starts[index]!.offset,
    end: ends[index]!.offset,
  }))
}

/** Creates a topic with the cluster's own replication factor, unless it exists, and waits until it can be seen. */
export async function createTopic(
  cluster: Cluster,
  name: string,
  partitions: number,
  settings: Record<string, string>,
): Promise<TopicMetadata> {
  const action = `create topic "${name}"`
  const configs = Object.entries(settings).map(([setting, value]) => ({ name: setting, value }))
  const topic = { name, numPartitions: partitions, replicationFactor: -1, assignments: [], configs }
  return cluster.retry(action, async (signal) => {
    const attempts = [...cluster.view.brokers.keys()].map((nodeId) => async () => {
      const reply = await cluster
        .channel(nodeId, 'admin')
        .request([createTopicsV5.api], [[topic], 20_000, false], { signal })
      const { errorCode, errorMessage } = reply.topics[0]!
      if (errorCode !== KafkaCode.NONE && errorCode !== KafkaCode.TOPIC_ALREADY_EXISTS)
        throw new KafkaError(errorCode, action, errorMessage)
    })
    // A listed broker may be down, and under ZooKeeper only the one that is the controller accepts this request.
    await firstSuccess(attempts, isTransient, CREATE_PATIENCE_MS)
    const created = await findTopic(cluster, name)
    if (created === undefined) throw new KafkaError(KafkaCode.UNKNOWN_TOPIC_OR_PARTITION, action)
    return created
  })
}
