import { HeddleError } from '@heddle/core/errors'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { Link } from '../protocol/link.ts'
import type { MainApi, PartJob, SplitJob, SplitResult, WorkerApi, WorkerStart } from '../protocol/messages.ts'
import { Counter, type PoolMemory } from '../protocol/pool-memory.ts'
import type { Routes } from '../protocol/routes.ts'
import { sweepIntervalMs, type Tuning } from '../protocol/settings.ts'
import { hasTracingSdk } from '../protocol/telemetry-sdk.ts'
import { HandlerSet } from './handler-set.ts'
import { compact } from './lanes/compact.ts'
import { Feed } from './lanes/feed.ts'
import { Scheduler } from './lanes/scheduler.ts'
import { type HandlerSource, loadHandlers, preload } from './load-handler.ts'
import { OrderBy } from './order-by.ts'
import { DeadLetters } from './output/dead-letters.ts'
import { Outbox } from './output/outbox.ts'
import { Executor } from './run/executor.ts'
import { Failures } from './run/failures.ts'
import { invoke } from './run/invoke.ts'
import { Outcomes } from './run/outcomes.ts'
import { Timeouts } from './run/timeouts.ts'
import { Timers } from './run/timers.ts'
import { traced } from './run/tracing.ts'
import { Splitter } from './splitter.ts'
import { threadLogger } from './thread-logger.ts'

export interface WorkerOptions extends WorkerStart {
  readonly memory: PoolMemory
  readonly handlers: Routes<HandlerSource>
}

/** All that runs in one thread, or on the main thread in the inline mode. */
export class Worker implements WorkerApi {
  readonly #options: WorkerOptions
  readonly #main: Link<MainApi>
  readonly #handlers: HandlerSet
  readonly #feeds = new Map<number, Feed>()
  readonly #timers = new Timers()
  readonly #outbox: Outbox
  readonly #scheduler: Scheduler
  readonly #executor: Executor
  readonly #splitter: Splitter
  readonly #timeouts: Timeouts
  #sweeper: NodeJS.Timeout | undefined
  #closed = false

  constructor(options: WorkerOptions, main: Link<MainApi>) {
    const { thread, memory, settings, tuning } = options
    const notify = (): void => this.#executor.notify()
    const outbox = new Outbox(settings, main, notify)
    const scheduler = new Scheduler({ settings, main, batch: tuning.batch, notify })
    const deadLetters = new DeadLetters(settings, main, outbox, this.#timers, notify)
    const failures = new Failures(scheduler, deadLetters, this.#timers)
    const outcomes = new Outcomes(scheduler, outbox, failures, memory.counters[thread]!)
    this.#options = options
    this.#main = main
    this.#outbox = outbox
    this.#scheduler = scheduler
    this.#handlers = new HandlerSet(threadLogger(main, thread, options.logLevel))
    this.#executor = new Executor({ thread, memory, tuning, scheduler, outcomes, invoke })
    this.#splitter = new Splitter(
      settings,
      main,
      (topic) => this.#handlers.of(topic),
      new OrderBy(settings, main, memory, thread),
    )
    this.#timeouts = new Timeouts(settings.timeoutMs, main)
  }

  async start(): Promise<{ tracing: boolean }> {
    const { thread, settings, handlers, handlerConfig, clientId } = this.#options
    await preload(this.#options.preload)
    try {
      await this.#handlers.setUp(await loadHandlers(handlers), thread, handlerConfig, settings)
    } finally {
      // Stopped during a slow setup, whose clean-ups have only now been registered.
      if (this.#closed) await this.#handlers.close()
    }
    if (!this.#closed) this.#sweeper = setInterval(() => this.#sweep(), sweepIntervalMs(settings.timeoutMs))
    const tracing = hasTracingSdk()
    if (tracing) this.#executor.invoke = traced(invoke, settings.groupId, clientId)
    return { tracing }
  }

  run(job: PartJob): void {
    const open = (): Feed => new Feed(job, this.#handlers.of(job.topic), this.#scheduler)
    this.#feeds.getOrInsertComputed(job.feed, open).add(job)
  }

  split(job: SplitJob): Promise<SplitResult> {
    return this.#splitter.split(job)
  }

  dealWaiting(feed: number): Promise<SplitResult> {
    return this.#splitter.dealWaiting(feed)
  }

  wake(feed: number): void {
    this.#feeds.get(feed)?.wake()
  }

  async settle(feed: number): Promise<void> {
    await this.#feeds.get(feed)?.running.zero()
  }

  async flush(feeds: readonly number[], partitions: TopicPartition[]): Promise<void> {
    this.#outbox.flush()
    await this.#handlers.revoke(partitions)
    await Promise.all(feeds.map((feed) => this.#feeds.get(feed)?.finishing.zero()))
  }

  async drop(id: number): Promise<void> {
    this.#splitter.drop(id)
    const feed = this.#feeds.get(id)
    if (feed === undefined) return
    this.#feeds.delete(id)
    feed.drop()
    this.#outbox.drop(feed)
    this.#timers.forgetDropped()
    for (const { attempt } of this.#executor.runners) {
      if (!attempt?.calls.some((call) => call.feed === feed)) continue
      attempt.abort(new HeddleError('HEDDLE_PARTITION_RELEASED', 'The partition was released while the handler ran.'))
    }
    await feed.running.zero()
  }

  takeOutputs(cuts: readonly { feed: number; below: bigint }[]): OutputBatch[] {
    const known = cuts.filter(({ feed }) => this.#feeds.has(feed))
    return this.#outbox.takeHeld(known.map(({ feed, below }) => ({ feed: this.#feeds.get(feed)!, below })))
  }

  tune(tuning: Tuning): void {
    this.#executor.tune(tuning)
  }

  async close(): Promise<void> {
    this.#closed = true
    clearInterval(this.#sweeper)
    this.#executor.close()
    this.#sendSamples()
    await this.#handlers.close()
  }

  #sweep(): void {
    this.#options.memory.counters[this.#options.thread]![Counter.pulse]!++
    this.#timeouts.sweep(this.#executor.runners, performance.now())
    for (const feed of this.#feeds.values()) if (feed.parts.size > 0) compact(feed)
    // Asked again and again, since a commit that holds only other partitions' progress uses up the demand.
    if (this.#feeds.values().some((feed) => feed.full)) this.#main.tell('needsCommit')
    this.#sendSamples()
  }

  #sendSamples(): void {
    if (this.#executor.samples.length > 0) this.#main.tell('timed', this.#executor.samples.splice(0))
  }
}
