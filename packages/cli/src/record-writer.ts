import type { Cluster } from '@heddle/core/cluster/cluster'
import { Producer } from '@heddle/core/produce/producer'
import {
  BatchAccumulator,
  type EncodedOutput,
  OutputEncoder,
  type OutputRecord,
} from '@heddle/core/records/write/index'
import { partitionName } from '@heddle/core/topic-partition'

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

  /** Resolves once all are acknowledged. Those that were are added to `accepted`, even if it rejects. */
  async send(outputs: readonly EncodedOutput[], accepted?: Set<EncodedOutput>): Promise<void> {
    const { 'compression.type': codec, 'max.request.size': maxBatchBytes } = this.#cluster.config.kafka
    const accumulator = new BatchAccumulator({ codec, maxBatchBytes })
    const counts = new Map<string, number>()
    for (const { topic } of outputs)
      if (!counts.has(topic)) counts.set(topic, await this.#producer.partitionCount(topic))
    const byPartition = Map.groupBy(outputs, (output) =>
      partitionName({ topic: output.topic, partition: accumulator.add(output, counts.get(output.topic)!) }),
    )
    const batches = accumulator.drain().map((batch) => ({ ...batch, written: new Uint8Array(batch.recordCount) }))
    await this.#producer.send(batches).finally(() => {
      // A partition's batches hold its outputs in the order in which they were added.
      for (const batch of batches) {
        const held = byPartition.get(partitionName(batch))!.splice(0, batch.recordCount)
        for (const [index, output] of held.entries()) if (batch.written[index]) accepted?.add(output)
      }
    })
  }
}
