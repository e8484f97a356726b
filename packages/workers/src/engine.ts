import type { EventEmitter } from 'node:events'
import { HeddleError } from '@heddle/core/errors'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import { ChunkSource } from '@heddle/core/source/chunk-source'
import type { RebalanceControls } from '@heddle/core/source/rebalance-listener'
import { AheadCommitter } from './commit/ahead-committer.ts'
import { CommitLoop } from './commit/commit-loop.ts'
import { type CommitPolicy, commitEvery } from './commit/commit-policy.ts'
import type { Committer } from './commit/committer.ts'
import { OffsetCommitter } from './commit/offset-committer.ts'
import { TransactionCommitter, type TransactionOptions } from './commit/transaction-committer.ts'
import { Outputs } from './outputs.ts'
import type { Plan } from './plan.ts'
import { startInline } from './pool/inline-thread.ts'
import { Pool } from './pool/pool.ts'
import type { Thread } from './pool/thread.ts'
import { threadLimits } from './pool/thread-limits.ts'
import { startWorkerThread } from './pool/worker-thread.ts'
import { reviveError } from './protocol/error-report.ts'
import type { MainApi } from './protocol/messages.ts'
import { Counter, PoolMemory } from './protocol/pool-memory.ts'
import { abortGraceMs, type Tuning } from './protocol/settings.ts'
import { hasTracingSdk } from './protocol/telemetry-sdk.ts'
import type { Assignment, AssignmentContext } from './schedule/assignment.ts'
import { InflatedBudget } from './schedule/inflated-budget.ts'
import { Leftovers } from './schedule/leftovers.ts'
import { OutputSends } from './schedule/output-sends.ts'
import { Ownership } from './schedule/ownership.ts'
import type { Dispatcher, Pass } from './schedule/pass.ts'
import { SplitChunks } from './schedule/split-chunks.ts'
import { WholeChunks } from './schedule/whole-chunks.ts'
import { EndProbe } from './status/end-probe.ts'
import { Metrics } from './status/metrics.ts'
import type { ProcessorEvents } from './status/processor-status.ts'
import { Reporter } from './status/reporter.ts'

export interface EngineOptions {
  readonly events: EventEmitter<ProcessorEvents>
  readonly controls: RebalanceControls
  /** Aborts once the processor has stopped. */
  readonly closed: AbortSignal
  /** Stops the processor with this error. */
  readonly fail: (error: unknown) => void
}

/** The processor's parts, wired together. Making them starts nothing. */
export class Engine implements AssignmentContext {
  readonly plan: Plan
  readonly memory: PoolMemory
  readonly reporter: Reporter
  readonly metrics: Metrics
  readonly outputs: Outputs
  readonly pool: Pool
  readonly ownership: Ownership
  readonly source: ChunkSource
  readonly endProbe: EndProbe
  readonly committer: Committer
  readonly commits: CommitLoop
  readonly leftovers: Leftovers
  readonly inflated: InflatedBudget
  readonly feeds = new Map<number, Assignment>()
  readonly delivery: AssignmentContext['delivery']
  readonly drainTimeoutMs: number
  readonly lookUpTimeoutMs: number
  readonly fail: (error: unknown) => void
  readonly #sends: OutputSends
  tuning: Tuning

  constructor(plan: Plan, { events, controls, closed, fail }: EngineOptions) {
    const { options, config, settings } = plan
    this.plan = plan
    this.tuning = plan.tuning
    this.delivery = settings.delivery
    this.drainTimeoutMs = options.drainTimeoutMs
    this.lookUpTimeoutMs = config.kafka['default.api.timeout.ms']
    this.fail = fail
    this.memory = new PoolMemory(settings.threads)
    this.reporter = new Reporter(config.log, events, this.memory)
    this.metrics = new Metrics(settings.groupId, plan.topics)
    this.outputs = new Outputs(plan)
    this.#sends = new OutputSends(this.outputs, this)
    this.pool = this.#makePool()
    this.leftovers = new Leftovers(this.pool, abortGraceMs(Math.min(settings.timeoutMs, options.drainTimeoutMs)))
    this.inflated = new InflatedBudget(settings.maxBufferedBytes, settings.threads * 4)
    this.ownership = new Ownership({
      context: () => this,
      source: () => this.source,
      commits: () => this.commits,
      listener: options.rebalance ?? {},
      controls,
      sends: this.#sends,
      onAssigned: (added) => void this.endProbe.probe(added, closed),
      rebalanceTimeoutMs: config.kafka['max.poll.interval.ms'],
    })
    this.source = new ChunkSource(config, this.ownership)
    this.endProbe = new EndProbe(this.source)
    this.committer = this.#makeCommitter(closed)
    this.commits = new CommitLoop({
      policy: this.#policy(),
      committer: this.committer,
      reporter: this.reporter,
      handled: () => this.memory.total(Counter.handled),
      busy: () => this.ownership.passes().some((pass) => !pass.progress.idle),
      fail,
    })
  }

  dispatcher(pass: Pass): Dispatcher {
    if (this.plan.settings.ordering !== 'partition') return new SplitChunks(pass, this.pool, this.inflated)
    const transactional = this.delivery === 'exactly-once'
    return new WholeChunks(pass, { pool: this.pool, oneAtATime: this.commits.sync, transactional })
  }

  #policy(): CommitPolicy {
    if (this.delivery === 'at-most-once') return commitEvery({ ms: 10 })
    return this.plan.options.commit ?? commitEvery({ ms: this.delivery === 'exactly-once' ? 100 : 1000 })
  }

  #makeCommitter(closed: AbortSignal): Committer {
    const { source, fail, plan } = this
    const passes = (): Iterable<Pass> => this.ownership.passes()
    if (this.delivery === 'at-least-once') return new OffsetCommitter(source, passes)
    if (this.delivery === 'at-most-once') return new AheadCommitter(source, passes, plan.options.atMostOnceWindow)
    const transactionTimeoutMs = plan.config.kafka['transaction.timeout.ms']
    const transactional = this.outputs.producer('output')
    const producer: TransactionOptions['producer'] = {
      send: (batches) => transactional.send(batches).then(() => this.#sent(batches)),
      commitTransaction: transactional.commitTransaction.bind(transactional),
      abortTransaction: transactional.abortTransaction.bind(transactional),
    }
    return new TransactionCommitter({ source, producer, passes, transactionTimeoutMs, closed, fail })
  }

  #sent(batches: readonly OutputBatch[]): void {
    this.metrics.sent(batches)
    // Left to the garbage collector, these cause a full collection every 8 MB.
    for (const { bytes } of batches) (bytes.buffer as ArrayBuffer).transfer(0)
  }

  #makePool(): Pool {
    const { options, settings, config } = this.plan
    return new Pool({
      threads: settings.threads,
      memory: this.memory,
      timeoutMs: settings.timeoutMs,
      setupTimeoutMs: options.setupTimeoutMs,
      main: this.#mainApi(),
      tuning: () => this.tuning,
      startThread: (thread, main) => this.#startThread(thread, main),
      onReady: (thread, tracing) => {
        if (thread.index > 0 || tracing || !hasTracingSdk() || this.reporter.totals.threadRestarts > 0) return
        config.log.warn(
          {},
          "A tracing SDK is registered on the main thread only, so handlers' spans vanish. Add it to `preload`",
        )
      },
      onDeath: (death) => {
        this.reporter.threadDied(death)
        for (const assignment of this.ownership.assignments.values()) assignment.threadDied(death)
      },
      onTrouble: (message, error) => this.reporter.trouble(message, reviveError(error)),
    })
  }

  #startThread(thread: number, main: MainApi): Thread {
    const { placement, settings, options, preload, config } = this.plan
    const common = {
      thread,
      settings,
      tuning: this.tuning,
      handlerConfig: options.handlerConfig,
      preload,
      logLevel: config.log.level ?? 'debug',
      clientId: config.kafka['client.id'],
    }
    if (placement.inline) return startInline({ ...common, handlers: placement.handlers, memory: this.memory }, main)
    return startWorkerThread(
      { ...common, handlers: placement.handlers, memory: this.memory.memory },
      main,
      threadLimits({ ...options, threads: settings.threads }),
    )
  }

  /** What threads say of a feed that has ended finds no assignment, and is dropped. */
  #mainApi(): Omit<MainApi, 'hung'> {
    const { feeds, outputs, fail } = this
    return {
      progressed: (feed, part, stage, bytes) => feeds.get(feed)?.pass.progressed(part, stage, bytes),
      unreadable: (feed, batch) => feeds.get(feed)?.cannotRead(batch),
      needsCommit: () => this.commits.demand(),
      timed: (samples) => this.metrics.timed(samples),
      log: (level, fields, message) => this.plan.config.log[level](fields, message),
      failed: (feed, failure) => {
        const assignment = feeds.get(feed)
        if (assignment === undefined) return
        assignment.failed(failure)
        if (failure.outcome !== 'stop') return
        const message = `onError stopped the processor at offset ${failure.offset} of ${assignment.name}: ${failure.error.message}`
        fail(new HeddleError('HEDDLE_STOPPED_BY_HANDLER', message, { cause: reviveError(failure.error) }))
      },
      partitionCount: (topic, purpose, maxAgeMs) => outputs.producer(purpose).partitionCount(topic, maxAgeMs),
      produce: async (batches, ids) => {
        // Later records of the lane have run already, so a refused output cannot be retried in its place.
        const written = await this.#sends.send(batches, ids).catch((error: unknown) => fail(error))
        if (written) this.#sent(batches)
        return written === true
      },
      deadLetter: async (batches) => {
        await outputs.producer('dead-letter').send(batches)
        this.#sent(batches)
      },
    }
  }
}
