import { randomUUID } from 'node:crypto'
import { TOPIC_NAME, TOPIC_NAME_RULE } from '@heddle/core/topic-partition'
import { type Refusal, refusal } from '../protocol/kafka-errors.ts'
import { PartitionLog } from './partition-log.ts'
import { checkConfigs, type TopicConfigs } from './topic-configs.ts'

/** Keeps one request from asking for more memory than a test has. */
const MAX_PARTITIONS = 20_000

export interface TopicOptions {
  /** Default 1. */
  readonly partitions?: number
  /** The offset of each partition's first record. Default 0. */
  readonly startOffset?: bigint
  /** They decide only what the topic refuses: large batches, stray timestamps and, if compacted, keyless records. */
  readonly configs?: Readonly<Record<string, string>>
}

export interface Topic {
  readonly name: string
  readonly id: string
  readonly configs: TopicConfigs
  readonly partitions: PartitionLog[]
}

/** The topics of a cluster. Call a `check` method before the change that it guards. */
export class Topics {
  readonly #byName = new Map<string, Topic>()
  readonly #byId = new Map<string, Topic>()
  readonly #chooseLeader: (partition: number) => number
  #partitionCount = 0

  constructor(chooseLeader: (partition: number) => number) {
    this.#chooseLeader = chooseLeader
  }

  get all(): Topic[] {
    return [...this.#byName.values()]
  }

  named(name: string): Topic | undefined {
    return this.#byName.get(name)
  }

  withId(id: string): Topic | undefined {
    return this.#byId.get(id)
  }

  checkCreate(name: string, { partitions = 1, configs = {} }: TopicOptions): Refusal | undefined {
    if (!TOPIC_NAME.test(name)) {
      return refusal('INVALID_TOPIC_EXCEPTION', `A topic's name is ${TOPIC_NAME_RULE}.`)
    }
    if (this.#byName.has(name)) return refusal('TOPIC_ALREADY_EXISTS', `Topic '${name}' already exists.`)
    return this.#checkCount(0, partitions) ?? checkConfigs(configs)
  }

  checkGrow(name: string, partitions: number): Refusal | undefined {
    const topic = this.#byName.get(name)
    return topic
      ? this.#checkCount(topic.partitions.length, partitions)
      : refusal('UNKNOWN_TOPIC_OR_PARTITION', 'There is no such topic.')
  }

  create(name: string, { partitions = 1, startOffset = 0n, configs = {} }: TopicOptions): Topic {
    const topic = { name, id: randomUUID().replaceAll('-', ''), configs, partitions: [] }
    this.#byName.set(name, topic)
    this.#byId.set(topic.id, topic)
    this.grow(name, partitions, startOffset)
    return topic
  }

  grow(name: string, count: number, startOffset = 0n): void {
    const { partitions } = this.#byName.get(name)!
    for (let partition = partitions.length; partition < count; partition++) {
      partitions.push(new PartitionLog({ topic: name, partition }, this.#chooseLeader(partition), startOffset))
      this.#partitionCount++
    }
  }

  delete({ name, id, partitions }: Topic): void {
    this.#byName.delete(name)
    this.#byId.delete(id)
    this.#partitionCount -= partitions.length
    for (const log of partitions) log.wake()
  }

  #checkCount(current: number, wanted: number): Refusal | undefined {
    if (!Number.isInteger(wanted) || wanted <= current) {
      return refusal('INVALID_PARTITIONS', `The number of partitions must be a whole number above ${current}.`)
    }
    if (this.#partitionCount + wanted - current <= MAX_PARTITIONS) return undefined
    return refusal('INVALID_PARTITIONS', `The embedded broker holds at most ${MAX_PARTITIONS} partitions.`)
  }
}
