import type { Cluster } from '@heddle/core/cluster/cluster'
import { partitionsOf, type TopicMetadata } from '@heddle/core/cluster/cluster-view'
import { invalidOption } from '@heddle/core/config/parse-options'
import type { KafkaRecord } from '@heddle/core/records/record'
import { abortable } from '@heddle/core/waits'
import { createTopic, findTopic, logRanges } from '../connection.ts'
import type { RecordWriter } from '../record-writer.ts'
import { explained, lacksPermission } from '../terminal/explained.ts'
import { toJson } from '../terminal/format.ts'
import { cleanupPolicy } from './cleanup-policy.ts'
import { readRanges } from './read-ranges.ts'
import { type LedgerEntry, ledgerEntry, ReplayedOffsets, toRanges } from './replayed-offsets.ts'

/**
 * Remembers which dead letters were resent, in a compacted topic. A group's offset could not: filters leave holes,
 * commit metadata is too small for them, and Kafka forgets an idle group's offsets after a week.
 */
export class Ledger {
  readonly name: string
  readonly #cluster: Cluster
  readonly #deadLetters: TopicMetadata
  /** Undefined if nothing has been replayed yet. */
  readonly #topic: TopicMetadata | undefined

  /** Finds the ledger of `deadLetters`, and reads what it holds about them. */
  static async load(
    cluster: Cluster,
    deadLetters: TopicMetadata,
    name = `${deadLetters.name}.replayed`,
    stop?: AbortSignal,
  ): Promise<{ ledger: Ledger; replayed: ReplayedOffsets }> {
    try {
      const ledger = new Ledger(cluster, deadLetters, name, await abortable(findTopic(cluster, name), stop))
      return { ledger, replayed: await ledger.#read(stop) }
    } catch (error) {
      throw namingPermission(error, name, 'Read permission')
    }
  }

  private constructor(cluster: Cluster, deadLetters: TopicMetadata, name: string, topic: TopicMetadata | undefined) {
    this.#cluster = cluster
    this.#deadLetters = deadLetters
    this.name = name
    this.#topic = topic
  }

  async #read(stop: AbortSignal | undefined): Promise<ReplayedOffsets> {
    if (!this.#topic) return new ReplayedOffsets([])
    const ranges = await abortable(logRanges(this.#cluster, partitionsOf(this.#topic)), stop)
    const entries: LedgerEntry[] = []
    for await (const record of readRanges(this.#cluster, ranges, stop)) {
      const entry = this.#parse(record)
      const { name, id } = this.#deadLetters
      if (entry.topic === name && (!entry.topicId || !id || entry.topicId === id)) entries.push(entry)
    }
    return new ReplayedOffsets(entries)
  }

  /** Refuses an existing topic that retention would erase. */
  async checkRetention(): Promise<void> {
    const { name } = this
    if (!this.#topic) return
    const policy = await cleanupPolicy(this.#cluster, name)
    if (policy === undefined) {
      // The right to create a topic does not include this one, so a refusal could lock a user out of their own ledger.
      const message = `Cannot check that the ledger "${name}" is compacted: that needs the DescribeConfigs permission`
      this.#cluster.config.log.warn({ topic: name }, message)
    } else if (policy.includes('delete')) {
      throw invalidOption(
        `The ledger "${name}" has cleanup.policy=${policy}, so retention can erase it and a later replay would send ` +
          'the same dead letters again. Set cleanup.policy=compact on that topic.',
      )
    }
  }

  /** Creates the topic and proves that it can be written, so that nothing is resent which could not be recorded. */
  async open(writer: RecordWriter): Promise<void> {
    try {
      if (!this.#topic) await createTopic(this.#cluster, this.name, 1, { 'cleanup.policy': 'compact' })
      await this.#write(writer, [{ partition: 0, ranges: [] }])
    } catch (error) {
      throw namingPermission(error, this.name, this.#topic ? 'Write permission' : 'Create and Write permissions')
    }
  }

  add(writer: RecordWriter, resent: readonly KafkaRecord[]): Promise<void> {
    const byPartition = [...Map.groupBy(resent, ({ partition }) => partition)]
    const entries = byPartition.map(([partition, records]) => ({
      partition,
      ranges: toRanges(records.map(({ offset }) => offset)),
    }))
    return this.#write(writer, entries)
  }

  #write(writer: RecordWriter, entries: Pick<LedgerEntry, 'partition' | 'ranges'>[]): Promise<void> {
    const { name: topic, id: topicId = null } = this.#deadLetters
    return writer.write(
      entries.map(({ partition, ranges }) => ({
        topic: this.name,
        // No two entries with offsets share a key, so compaction removes none of them.
        key: [topic, topicId, partition, ranges[0]?.[0], ranges.at(-1)?.[1]].join(' '),
        value: toJson({ topic, topicId, partition, ranges }),
      })),
    )
  }

  #parse({ value, partition, offset }: KafkaRecord): LedgerEntry {
    try {
      return ledgerEntry.parse(JSON.parse(String(value)))
    } catch {
      throw invalidOption(
        `Topic "${this.name}" is not a replay ledger: see its record ${partition}:${offset}. Name another with --ledger.`,
      )
    }
  }
}

/** Kafka's own refusal names a topic that the user never gave, or the whole cluster if they may write nowhere. */
function namingPermission(error: unknown, ledger: string, permission: string): unknown {
  if (!lacksPermission(error)) return error
  return explained(error, `The ledger of what was replayed is topic "${ledger}", which needs the ${permission}.`)
}
