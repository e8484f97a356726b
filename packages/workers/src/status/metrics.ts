import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import { partitionName, type TopicPartition } from '@heddle/core/topic-partition'
import { settlesWithin } from '@heddle/core/waits'
import { type Attributes, type Histogram, metrics, type Observable } from '@opentelemetry/api'
import type { CallSample } from '../protocol/messages.ts'
import { flushTelemetry } from '../protocol/telemetry-sdk.ts'
import type { HandlerTime, ProcessorStatus, Totals } from './processor-status.ts'

/** The semantic conventions' boundaries, with finer ones below, where most of our handlers are. */
const BOUNDARIES = [0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10]

const FLUSH_MS = 1000

const counters: Record<Exclude<keyof Totals, 'handled' | 'emitted'>, [name: string, unit: string]> = {
  retries: ['heddle.retries', '{attempt}'],
  deadLetters: ['heddle.dead_letters', '{message}'],
  skipped: ['heddle.skipped', '{message}'],
  lost: ['heddle.lost', '{message}'],
  commits: ['heddle.commits', '{commit}'],
  commitFailures: ['heddle.commit.failures', '{commit}'],
  rebalances: ['heddle.rebalances', '{rebalance}'],
  threadRestarts: ['heddle.thread.restarts', '{restart}'],
}

/** OpenTelemetry metrics for all threads, reported from the main thread. They are read only when an SDK collects. */
export class Metrics {
  readonly #attributes: Attributes
  /** For the conventions' metrics of what is read. */
  readonly #inputAttributes: Attributes
  readonly #sentByTopic = new Map<string, number>()
  /** The partitions that were owned at the last collection. */
  #owned = new Map<string, TopicPartition>()
  readonly #counts = BOUNDARIES.map(() => 0)
  #count = 0
  #sumSeconds = 0
  #duration: Histogram | undefined
  #unregister: (() => void) | undefined

  constructor(groupId: string, topics: readonly string[] | RegExp) {
    this.#attributes = {
      'messaging.system': 'kafka',
      'messaging.operation.name': 'process',
      'messaging.consumer.group.name': groupId,
    }
    const single = !(topics instanceof RegExp) && topics.length === 1
    this.#inputAttributes = { ...this.#attributes, ...(single && { 'messaging.destination.name': topics[0] }) }
  }

  get handlerTime(): HandlerTime {
    let count = 0
    const buckets = BOUNDARIES.map((upToSeconds, i) => {
      count += this.#counts[i]!
      return { upToSeconds, count }
    })
    return { buckets, count: this.#count, sumSeconds: this.#sumSeconds }
  }

  timed(samples: readonly CallSample[]): void {
    const input = this.#inputAttributes
    for (const { ms, errorType } of samples) {
      const seconds = ms / 1000
      const bucket = BOUNDARIES.findIndex((boundary) => seconds <= boundary)
      if (bucket >= 0) this.#counts[bucket]!++
      this.#count++
      this.#sumSeconds += seconds
      this.#duration?.record(seconds, errorType === undefined ? input : { ...input, 'error.type': errorType })
    }
  }

  /** The broker has acknowledged these. */
  sent(batches: readonly OutputBatch[]): void {
    const sent = this.#sentByTopic
    for (const { topic, recordCount } of batches) sent.set(topic, (sent.get(topic) ?? 0) + recordCount)
  }

  start(status: () => ProcessorStatus): void {
    const meter = metrics.getMeter('heddle')
    const common = this.#attributes
    const advice = { explicitBucketBoundaries: BOUNDARIES }
    this.#duration = meter.createHistogram('messaging.process.duration', { unit: 's', advice })
    const totals = Object.entries(counters).map(
      ([total, [name, unit]]) => [total as keyof Totals, meter.createObservableCounter(name, { unit })] as const,
    )
    const consumed = meter.createObservableCounter('messaging.client.consumed.messages', { unit: '{message}' })
    const sent = meter.createObservableCounter('messaging.client.sent.messages', { unit: '{message}' })
    const lag = meter.createObservableGauge('heddle.lag', { unit: '{message}' })
    const blocked = meter.createObservableGauge('heddle.partitions.blocked', { unit: '{partition}' })
    const buffered = meter.createObservableGauge('heddle.buffered', { unit: 'By' })
    const utilization = meter.createObservableGauge('heddle.thread.utilization', { unit: '1' })
    const instruments: Observable[] = [
      consumed,
      sent,
      lag,
      blocked,
      buffered,
      utilization,
      ...totals.map(([, counter]) => counter),
    ]
    const observe: Parameters<typeof meter.addBatchObservableCallback>[0] = (result) => {
      const now = status()
      const { handled, deadLetters, skipped, lost } = now.totals
      result.observe(consumed, handled + deadLetters + skipped + lost, this.#inputAttributes)
      for (const [topic, count] of this.#sentByTopic) {
        result.observe(sent, count, {
          ...common,
          'messaging.operation.name': 'send',
          'messaging.destination.name': topic,
        })
      }
      for (const [total, counter] of totals) result.observe(counter, now.totals[total], common)
      result.observe(buffered, now.bufferedBytes, common)
      result.observe(blocked, now.partitions.filter(({ activity }) => activity === 'blocked').length, common)
      for (const each of now.threads)
        result.observe(utilization, each.utilization, { ...common, 'heddle.thread': each.thread })
      for (const each of now.partitions) if (each.lag !== undefined) result.observe(lag, each.lag, this.#placeOf(each))
      const owned = new Map(now.partitions.map((each) => [partitionName(each), each]))
      // The SDK goes on exporting the last value of a series that is no longer observed.
      for (const [name, each] of this.#owned) if (!owned.has(name)) result.observe(lag, 0, this.#placeOf(each))
      this.#owned = owned
    }
    meter.addBatchObservableCallback(observe, instruments)
    this.#unregister = () => meter.removeBatchObservableCallback(observe, instruments)
  }

  /** The last counts are collected first, since nothing can read them afterwards. */
  async stop(): Promise<void> {
    if (this.#unregister === undefined) return
    await settlesWithin(FLUSH_MS, flushTelemetry())
    this.#unregister()
  }

  #placeOf({ topic, partition }: TopicPartition): Attributes {
    return {
      ...this.#attributes,
      'messaging.destination.name': topic,
      'messaging.destination.partition.id': String(partition),
    }
  }
}
