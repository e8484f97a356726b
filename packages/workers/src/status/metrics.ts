import { abortable, withDeadline } from '@heddle/core/cluster/retry'
import { type Attributes, type Histogram, metrics, type Observable } from '@opentelemetry/api'
import { flushTelemetry } from '../protocol/telemetry-sdk.ts'
import type { HandlerTime, ProcessorStatus, Totals } from './processor-status.ts'

/** The semantic conventions' boundaries, with finer ones below, where most of our handlers are. */
const BOUNDARIES = [0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10]

const FLUSH_MS = 1000

const counters: Record<keyof Totals, [name: string, unit: string]> = {
  handled: ['messaging.client.consumed.messages', '{message}'],
  emitted: ['messaging.client.sent.messages', '{message}'],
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
  readonly #counts = BOUNDARIES.map(() => 0)
  #count = 0
  #sumSeconds = 0
  #duration: Histogram | undefined
  #unregister: (() => void) | undefined

  constructor(groupId: string) {
    this.#attributes = {
      'messaging.system': 'kafka',
      'messaging.operation.name': 'process',
      'messaging.consumer.group.name': groupId,
    }
  }

  get handlerTime(): HandlerTime {
    let count = 0
    const buckets = BOUNDARIES.map((upToSeconds, i) => {
      count += this.#counts[i]!
      return { upToSeconds, count }
    })
    return { buckets, count: this.#count, sumSeconds: this.#sumSeconds }
  }

  timed(samplesMs: readonly number[]): void {
    for (const ms of samplesMs) {
      const seconds = ms / 1000
      const bucket = BOUNDARIES.findIndex((boundary) => seconds <= boundary)
      if (bucket >= 0) this.#counts[bucket]!++
      this.#count++
      this.#sumSeconds += seconds
      this.#duration?.record(seconds, this.#attributes)
    }
  }

  start(status: () => ProcessorStatus): void {
    const meter = metrics.getMeter('heddle')
    const common = this.#attributes
    const advice = { explicitBucketBoundaries: BOUNDARIES }
    this.#duration = meter.createHistogram('messaging.process.duration', { unit: 's', advice })
    const totals = Object.entries(counters).map(
      ([total, [name, unit]]) => [total as keyof Totals, meter.createObservableCounter(name, { unit })] as const,
    )
    const lag = meter.createObservableGauge('heddle.lag', { unit: '{message}' })
    const blocked = meter.createObservableGauge('heddle.partitions.blocked', { unit: '{partition}' })
    const buffered = meter.createObservableGauge('heddle.buffered', { unit: 'By' })
    const utilization = meter.createObservableGauge('heddle.thread.utilization', { unit: '1' })
    const instruments: Observable[] = [lag, blocked, buffered, utilization, ...totals.map(([, counter]) => counter)]
    const observe: Parameters<typeof meter.addBatchObservableCallback>[0] = (result) => {
      const now = status()
      for (const [total, counter] of totals) {
        result.observe(
          counter,
          now.totals[total],
          total === 'emitted' ? { ...common, 'messaging.operation.name': 'send' } : common,
        )
      }
      result.observe(buffered, now.bufferedBytes, common)
      result.observe(blocked, now.partitions.filter(({ activity }) => activity === 'blocked').length, common)
      for (const each of now.threads)
        result.observe(utilization, each.utilization, { ...common, 'heddle.thread': each.thread })
      for (const each of now.partitions) {
        const place = {
          'messaging.destination.name': each.topic,
          'messaging.destination.partition.id': String(each.partition),
        }
        if (each.lag !== undefined) result.observe(lag, each.lag, { ...common, ...place })
      }
    }
    meter.addBatchObservableCallback(observe, instruments)
    this.#unregister = () => meter.removeBatchObservableCallback(observe, instruments)
  }

  /** The last counts are collected first, since nothing can read them afterwards. */
  async stop(): Promise<void> {
    if (this.#unregister === undefined) return
    await withDeadline(FLUSH_MS, Error, [], (deadline) => abortable(flushTelemetry(), deadline)).catch(() => {})
    this.#unregister()
  }
}
