import type { Cluster } from '@heddle/core/cluster/cluster'
import { Producer } from '@heddle/core/produce/producer'
import {
  BatchAccumulator,
  type EncodedOutput,
  OutputEncoder,
  type OutputRecord,
} from '@heddle/core/records/write/index'

/** Produces from the main thread. It ends with its cluster. */
export class RecordWriter {
  readonly #cluster: Cluster
  readonly #producer: Producer
  readonly #encoder: OutputEncoder

  constructor(cluster: Cluster) {
    this.#cluster = cluster
    this.#producer = new Producer(cluster, cluster.config)
    this.#encoder = new OutputEncoder({ maxRecordBytes: cluster.config.kafka['max.request.size'] })
    cluster.closed.addEventListener('abort', () => void this.#producer.close())
  }

  /** Throws if the record could never be written. */
  encode(record: OutputRecord): EncodedOutput {
    return this.#encoder.encode(record)
  }

  write(records: readonly OutputRecord[]): Promise<void> {
    return this.send(records.map((record) => this.encode(record)))
  }

  /** Resolves once all are acknowledged. */
  async send(outputs: readonly EncodedOutput[]): Promise<void> {
    const { 'compression.type': codec, 'max.request.size': maxBatchBytes } = this.#cluster.config.kafka
    const accumulator = new BatchAccumulator({ codec, maxBatchBytes })
    for (const [topic, group] of Map.groupBy(outputs, (output) => output.topic)) {
      const partitionCount = await this.#producer.partitionCount(topic)
      for (const output of group) accumulator.add(output, partitionCount)
    }
    await this.#producer.send(accumulator.drain())
  }
}
