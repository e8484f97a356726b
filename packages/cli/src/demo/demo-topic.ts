import { randomBytes } from 'node:crypto'
import type { Cluster } from '@heddle/core/cluster/cluster'
import { KafkaCode, KafkaError } from '@heddle/core/cluster/kafka-error'
import { messageOf } from '@heddle/core/errors'
import type { HistoryWriter } from '@heddle/testing/history/history-writer'
import { deleteGroupsV2, deleteTopicsV4 } from '@platformatic/kafka/apis'
import { createTopic } from '../connection.ts'
import { RecordWriter } from '../record-writer.ts'
import { sampleOrder } from './order.ts'

export const PARTITIONS = 12
const ORDERS_PER_WRITE = 6000

/** A topic of orders, and the group of the same name, that last for one demo. */
export class DemoTopic {
  readonly name: string = `heddle-demo-${randomBytes(4).toString('hex')}`
  readonly #cluster: Cluster
  readonly #history: HistoryWriter
  readonly #writer: RecordWriter
  #written = 0

  constructor(cluster: Cluster, history: HistoryWriter) {
    this.#cluster = cluster
    this.#history = history
    this.#writer = new RecordWriter(cluster)
  }

  async create(): Promise<void> {
    await createTopic(this.#cluster, this.name, PARTITIONS, {})
  }

  /** Adds orders until there are `total`. The topic is new and they go round it in turn, so each one's offset is known. */
  async fillTo(total: number, signal: AbortSignal): Promise<void> {
    while (this.#written < total) {
      signal.throwIfAborted()
      const records = Array.from({ length: Math.min(ORDERS_PER_WRITE, total - this.#written) }, () => {
        const order = sampleOrder(this.#written++)
        const offset = BigInt(Math.floor(order.id / PARTITIONS))
        return {
          topic: this.name,
          partition: order.id % PARTITIONS,
          offset,
          key: order.customer,
          value: JSON.stringify(order),
        }
      })
      await this.#writer.write(records)
      for (const record of records) this.#history.produced(record)
    }
  }

  /** A cluster that forbids this does not spoil the demo. */
  async remove(): Promise<void> {
    const cluster = this.#cluster
    try {
      const { nodeId } = await cluster.findCoordinator('group', this.name, { timeoutMs: 5000 })
      const channel = cluster.channel(nodeId, 'admin')
      await channel.request([deleteGroupsV2.api], [[this.name]])
      const { errorCode } = (await channel.request([deleteTopicsV4.api], [[{ name: this.name }], 10_000])).responses[0]!
      if (errorCode !== KafkaCode.NONE) throw new KafkaError(errorCode, 'delete it')
    } catch (error) {
      cluster.config.log.warn({ topic: this.name }, `The demo's topic is left behind: ${messageOf(error)}`)
    }
  }
}
