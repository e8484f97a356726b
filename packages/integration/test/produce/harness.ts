import { Cluster } from '@heddle/core/cluster/cluster'
import {
  clientOptionsShape,
  type KafkaProperties,
  parseOptions,
  resolveClientConfig,
} from '@heddle/core/config/client-options'
import { Producer } from '@heddle/core/produce/producer'
import type { CodecName } from '@heddle/core/records/batch-layout'
import { BatchAccumulator, type OutputBatch, OutputEncoder, type OutputRecord } from '@heddle/core/records/write/index'
import type { TestContext } from 'vitest'
import { z } from 'zod'
import { type ClusterClient, rig } from '../../src/rig.ts'

const silent = { debug() {}, info() {}, warn() {}, error() {} }

/** A producer that is closed when the test ends. */
export function startProducer(
  test: TestContext,
  {
    brokers = rig.brokers,
    transactionalId,
    ...kafka
  }: KafkaProperties & { brokers?: string[]; transactionalId?: string } = {},
): Producer {
  const options = { brokers, logger: silent, kafka: { 'retry.backoff.ms': 20, 'retry.backoff.max.ms': 200, ...kafka } }
  const config = resolveClientConfig(parseOptions(z.strictObject(clientOptionsShape), options))
  const cluster = new Cluster(config)
  const producer = new Producer(cluster, config, transactionalId ?? config.kafka['transactional.id'])
  test.onTestFinished(async () => {
    await producer.close()
    cluster.close()
  })
  return producer
}

/** A bare string is a value without a key. */
export function batches(
  topic: string,
  records: readonly (string | Omit<OutputRecord, 'topic'>)[],
  { partitions = 1, codec = 'none' }: { partitions?: number; codec?: CodecName } = {},
): OutputBatch[] {
  const encoder = new OutputEncoder({ maxRecordBytes: Number.POSITIVE_INFINITY })
  const accumulator = new BatchAccumulator({ codec, maxBatchBytes: 2 ** 20 })
  for (const record of records) {
    accumulator.add(encoder.encode({ topic, ...(typeof record === 'string' ? { value: record } : record) }), partitions)
  }
  return accumulator.drain()
}

export function numbers(count: number, from = 0): string[] {
  return Array.from({ length: count }, (_, i) => String(from + i))
}

/** The same values for each partition. */
export function toEveryPartition(topic: string, partitions: number, values: string[]): OutputBatch[] {
  const records = values.flatMap((value) =>
    Array.from({ length: partitions }, (_, partition) => ({ partition, value })),
  )
  return batches(topic, records, { partitions })
}

/** The committed values, one partition after another. */
export async function valuesOf(topic: string, client: ClusterClient = rig): Promise<string[]> {
  return (await client.readTopic(topic)).map(({ value }) => String(value))
}
