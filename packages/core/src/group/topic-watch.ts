import { KafkaCode, KafkaError, kafkaErrorName } from '../cluster/kafka-error.ts'
import type { TopicDescription } from './coordinator.ts'
import type { GroupConfig } from './group-config.ts'
import { matcher, type Subscription } from './subscription.ts'
import { Slot } from './task.ts'

/** How often to look while a topic is awaited. */
const AWAITED_TOPIC_MS = 500
const AWAITED_MATCH_MS = 2000

/** Turns a subscription into topic names, and decides when to ask what the cluster has. */
export class TopicWatch {
  readonly slot: Slot
  /** Sorted, and the same array for as long as the names stay the same. Undefined until a pattern is first expanded. */
  subscribed: readonly string[] | undefined
  known: ReadonlyMap<string, TopicDescription> = new Map()
  /** More topics to watch: a leader watches those of every member. */
  others: readonly string[] = []
  /** Set while the coordinator has named a topic id that is not known here. */
  awaitsId = false
  readonly #config: GroupConfig
  #pattern: RegExp | undefined
  #refreshedAt: number | undefined
  #missing: readonly string[] = []
  #othersMissing = false
  /** Kafka's code for each subscribed topic that it refuses to describe. */
  #refused: ReadonlyMap<string, number> = new Map()

  constructor(config: GroupConfig) {
    this.#config = config
    this.slot = new Slot(config)
  }

  /** What is awaited while Kafka refuses to describe a subscribed topic. */
  get refusal(): string | undefined {
    const [first] = this.#refused
    return first && `Kafka to describe the topic "${first[0]}": ${kafkaErrorName(first[1])}`
  }

  get waitingFor(): string | undefined {
    if (this.#refreshedAt === undefined) return this.slot.trouble
    if (this.#refused.size > 0) return this.refusal
    if (this.#missing.length > 0) return `topics that do not exist yet: ${this.#missing.join(', ')}`
    return this.#pattern && this.subscribed?.length === 0 ? `a topic that matches ${this.#pattern}` : undefined
  }

  subscribe(subscription: Subscription): void {
    this.#pattern = subscription instanceof RegExp ? matcher(subscription) : undefined
    if (!(subscription instanceof RegExp)) this.#setSubscribed(subscription)
    this.#refreshedAt = undefined
    this.slot.cancel()
    this.slot.succeeded(Number.NEGATIVE_INFINITY)
  }

  seen(topics: readonly TopicDescription[], refusals: ReadonlyMap<string, number>): void {
    // Before the review, which takes a refused topic out of a pattern's matches.
    this.#noteRefusals(refusals)
    this.known = new Map(topics.map((topic) => [topic.name, topic]))
    this.#review()
  }

  advance(now: number): void {
    if (this.#refreshedAt !== undefined) this.slot.hasten(this.#refreshedAt + this.#maxAgeMs())
    if (!this.slot.ready(now)) return
    this.slot.start({
      kind: 'refreshTopics',
      input: this.#pattern ? 'all' : [...new Set([...(this.subscribed ?? []), ...this.others])],
      timeoutMs: this.#config.kafka['request.timeout.ms'],
      done: (reply, now) => {
        if (reply.error !== KafkaCode.NONE) return this.slot.failed(now, `topic metadata: ${reply.detail}`)
        this.#refreshedAt = now
        this.slot.succeeded(Number.POSITIVE_INFINITY)
        this.#review()
      },
    })
  }

  #maxAgeMs(): number {
    const maxAgeMs = this.#config.kafka['metadata.max.age.ms']
    if (this.awaitsId) return Math.min(maxAgeMs, this.#config.kafka['retry.backoff.ms'])
    if (this.#missing.length > 0 || this.#othersMissing) return Math.min(maxAgeMs, AWAITED_TOPIC_MS)
    return this.#pattern && this.subscribed?.length === 0 ? Math.min(maxAgeMs, AWAITED_MATCH_MS) : maxAgeMs
  }

  #noteRefusals(refusals: ReadonlyMap<string, number>): void {
    const { groupId, log } = this.#config
    const refused = new Map(refusals.entries().filter(([topic]) => this.subscribed?.includes(topic)))
    for (const [topic, kafkaCode] of refused) {
      if (this.#refused.get(topic) === kafkaCode) continue
      const { code, message } = new KafkaError(kafkaCode, `describe the topic "${topic}"`)
      log.error({ groupId, topic, code }, `${message}. It is not read until that changes`)
    }
    this.#refused = refused
  }

  #review(): void {
    const pattern = this.#pattern
    if (pattern && this.#refreshedAt !== undefined) {
      const hideInternal = this.#config.kafka['exclude.internal.topics']
      const matches = this.known
        .values()
        .filter(({ name, internal }) => !(internal && hideInternal) && pattern.test(name))
      const before = this.subscribed
      this.#setSubscribed([...matches.map(({ name }) => name)])
      if (this.subscribed !== before && this.subscribed?.length === 0) {
        this.#config.log.warn({ groupId: this.#config.groupId }, `No topic matches ${pattern}`)
      }
    }
    this.#missing = this.subscribed?.filter((name) => !this.known.has(name)) ?? []
    this.#othersMissing = this.others.some((name) => !this.known.has(name))
  }

  #setSubscribed(names: readonly string[]): void {
    const sorted = [...new Set(names)].sort()
    if (sorted.join() !== this.subscribed?.join()) this.subscribed = sorted
  }
}
