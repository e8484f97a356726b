import { EventEmitter } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseOptions } from '@heddle/core/config/parse-options'
import { checkPartitions, checkSeekTarget } from '@heddle/core/consumer/arguments'
import { asHeddleError, HeddleError } from '@heddle/core/errors'
import type { SeekTarget } from '@heddle/core/source/owned-partition'
import type { RebalanceControls } from '@heddle/core/source/rebalance-listener'
import { partitionName, type TopicPartition } from '@heddle/core/topic-partition'
import { abortable, settlesWithin, withDeadline } from '@heddle/core/waits'
import { z } from 'zod'
import { Engine } from './engine.ts'
import { type ProcessorOptions, type TuningOptions, tuningOptions } from './options.ts'
import { planOf } from './plan.ts'
import { isHeddleThread } from './protocol/thread-mark.ts'
import type { Assignment } from './schedule/assignment.ts'
import { LogEnds } from './schedule/log-ends.ts'
import { COMMIT_GRACE_MS } from './schedule/ownership.ts'
import { PROBE_MS } from './status/end-probe.ts'
import { healthOf, partitionStatus } from './status/partition-status.ts'
import type { Health, ProcessorEvents, ProcessorState, ProcessorStatus } from './status/processor-status.ts'
import { snapshot } from './status/snapshot.ts'
import { rescaleDebt } from './thread/run/rate-limit.ts'

/** `start` waits this long for the first rebalance, which other members can hold up for minutes. */
const JOIN_WAIT_MS = 20_000
const END_CHECK_MS = 10
const WATCH_MS = 2000
/** Time to leave the group after the last commit's deadline. */
const LEAVE_MS = 500

export interface RunOptions {
  /** Aborting it stops the processor cleanly. */
  signal?: AbortSignal
  /** Stops once each assigned partition is handled up to the end that it had when it was first assigned. */
  untilEnd?: boolean
}

const runOptions = z.strictObject({ signal: z.instanceof(AbortSignal).optional(), untilEnd: z.boolean().optional() })

/** Throws a coded error at once if the options are not valid. Nothing connects until `run` or `start`. */
export function createProcessor(options: ProcessorOptions): Processor {
  if (isHeddleThread()) {
    const message =
      "createProcessor ran inside one of Heddle's threads, which import the handler's file. Keep the handler in a " +
      "file of its own; in a bundle, build it as a separate entry and pass that file's URL as `handler`."
    throw new HeddleError('HEDDLE_INVALID_HANDLER', message)
  }
  return new Processor(options)
}

/** Runs handlers over a group's partitions. It runs once: after a stop, make a new one. */
export class Processor extends EventEmitter<ProcessorEvents> {
  readonly #engine: Engine
  readonly #stopping = new AbortController()
  readonly #closed = new AbortController()
  readonly #ended = Promise.withResolvers<void>()
  readonly #timers: NodeJS.Timeout[] = []
  #state: ProcessorState = 'created'
  #startedAt: number | undefined
  #failure: HeddleError | undefined

  constructor(options: ProcessorOptions) {
    super()
    const fail = (error: unknown): void => this.#fail(error)
    this.#engine = new Engine(planOf(options), {
      events: this,
      controls: this.#controls(),
      closed: this.#closed.signal,
      fail,
    })
  }

  /** Starts, and settles once the processor has stopped: with a coded error if it failed. */
  async run(options: RunOptions = {}): Promise<void> {
    const { signal, untilEnd } = parseOptions(runOptions, options, 'run')
    this.#expectFresh()
    const stop = (): void => this.#beginStop()
    if (untilEnd) this.#stopAtEnd()
    signal?.addEventListener('abort', stop)
    try {
      if (signal?.aborted) stop()
      else await this.start()
      await this.#ended.promise
      if (this.#failure !== undefined) throw this.#failure
    } finally {
      signal?.removeEventListener('abort', stop)
    }
  }

  /** Sets the threads up and joins the group. A later failure is logged, and shows in `health()` and the `error` event. */
  async start(): Promise<void> {
    this.#expectFresh()
    this.#startedAt = performance.now()
    this.#enter('starting')
    try {
      await abortable(this.#open(), this.#stopping.signal)
      this.#enter('running')
    } catch (error) {
      if (!this.#stopping.signal.aborted) this.#fail(error)
      await this.#ended.promise
      if (this.#failure !== undefined) throw this.#failure
    }
  }

  /** Finishes what runs, commits, and leaves the group. Rejects if that fails, as when the last commit is not stored. */
  async stop(): Promise<void> {
    const earlierFailure = this.#failure
    this.#beginStop()
    await this.#ended.promise
    if (this.#failure !== earlierFailure) throw this.#failure
  }

  /** Starts no more records of these partitions, or of all. A pause outlasts rebalances. */
  pause(partitions?: readonly TopicPartition[]): void {
    this.#setPaused(partitions, true)
  }

  resume(partitions?: readonly TopicPartition[]): void {
    this.#setPaused(partitions, false)
  }

  /** Lets the partition's running handlers finish, then goes on from `target`. Do not await it inside one of them. */
  async seek(partition: TopicPartition, target: SeekTarget): Promise<void> {
    await this.#assignment(partition).seek(checkSeekTarget(target))
  }

  /** Changes the concurrency, the rate limit or the batch limits, from the next call on. */
  tune(changes: TuningOptions): void {
    const engine = this.#engine
    const given = parseOptions(tuningOptions, changes, 'tune')
    const { concurrency, maxRecordsPerSecond, batch } = engine.tuning
    engine.tuning = {
      concurrency: given.concurrency ?? concurrency,
      maxRecordsPerSecond: given.maxRecordsPerSecond ?? maxRecordsPerSecond,
      batch: {
        maxRecords: given.batch?.maxRecords ?? batch.maxRecords,
        maxBytes: given.batch?.maxBytes ?? batch.maxBytes,
        maxWaitMs: given.batch?.maxWaitMs ?? batch.maxWaitMs,
      },
    }
    rescaleDebt(engine.memory.rateClock, maxRecordsPerSecond, engine.tuning.maxRecordsPerSecond)
    engine.pool.retune()
  }

  /** Commits what is finished now, and resolves once the broker has stored it. */
  async commitSync(): Promise<void> {
    if (this.#state === 'created' || this.#closed.signal.aborted) throw invalidState('The processor is not running.')
    const { commits, committer, ownership } = this.#engine
    const passes = [...ownership.assignments.values()].map(({ pass }) => pass)
    await commits.commit()
    const undone = passes.find((pass) => committer.hasForfeited(pass))
    if (undone === undefined) return
    const message = `Finished records of ${partitionName(undone.owned)} lost their outputs, and are committed once they have run again.`
    throw new HeddleError('HEDDLE_TRANSACTION_ABORTED', message)
  }

  /** The same without waiting. A failure is logged, and passed to `callback`. */
  commitAsync(callback?: (error: Error | undefined) => void): void {
    this.commitSync().then(
      () => callback?.(undefined),
      (error: Error) => callback?.(error),
    )
  }

  status(): ProcessorStatus {
    const uptimeMs = this.#startedAt === undefined ? 0 : Math.round(performance.now() - this.#startedAt)
    return snapshot(this.#engine, this.#state, uptimeMs)
  }

  health(): Health {
    const health = healthOf(this.status())
    return this.#failure === undefined ? health : { ...health, problems: [this.#failure.message, ...health.problems] }
  }

  async #open(): Promise<void> {
    const { pool, source, outputs, ownership, metrics, endProbe, plan } = this.#engine
    const { signal } = this.#stopping
    const { deadLetterTopic } = plan.settings
    const connected = source.expectTopics(deadLetterTopic ? [deadLetterTopic] : [], signal, 'dead-letter topic')
    await Promise.all([pool.start(), connected, outputs.start(signal)])
    signal.throwIfAborted()
    metrics.start(() => this.status())
    // Looked at even when nobody asks, so that the first answer knows for how long a partition has stood still.
    const watch = (): void => {
      for (const assignment of ownership.assignments.values()) partitionStatus(assignment, endProbe, false)
    }
    const probe = (): void => void endProbe.probe(ownership.assignments.values(), signal)
    this.#timers.push(setInterval(watch, WATCH_MS), setInterval(probe, PROBE_MS))
    await source.subscribe(plan.topics)
    await settlesWithin(JOIN_WAIT_MS, ownership.joined, signal)
    // Until it hears that the assignment's call has returned, the group says that it waits for a listener.
    await sleep(0)
    signal.throwIfAborted()
  }

  #setPaused(partitions: readonly TopicPartition[] | undefined, paused: boolean): void {
    this.#engine.ownership.setPaused(partitions === undefined ? undefined : checkPartitions(partitions), paused)
  }

  #stopAtEnd(): void {
    const { ownership, source } = this.#engine
    const ends = new LogEnds(source)
    ownership.ends = ends
    const check = (): void => {
      if (this.#state !== 'running') return
      if (ends.reached(ownership.assignments.values())) this.#beginStop()
      else ends.shed(ownership.assignments.values())
    }
    this.#timers.push(setInterval(check, END_CHECK_MS))
  }

  #fail(cause: unknown): void {
    if (this.#closed.signal.aborted) return
    this.#failure ??= asHeddleError(cause)
    this.#beginStop()
  }

  #beginStop(): void {
    if (this.#stopping.signal.aborted) return
    this.#stopping.abort(invalidState('The processor is stopping.'))
    this.#enter('stopping')
    void this.#shutDown()
  }

  /** Giving up the partitions is the same sequence as in a rebalance: the source calls it as it closes. */
  async #shutDown(): Promise<void> {
    const { ownership, source, commits, pool, outputs, metrics, reporter, drainTimeoutMs } = this.#engine
    for (const timer of this.#timers) clearInterval(timer)
    ownership.beginStop()
    const late = (): Error => new HeddleError('HEDDLE_REQUEST_TIMEOUT', 'The stop ran out of time.')
    await withDeadline(drainTimeoutMs + COMMIT_GRACE_MS + LEAVE_MS, late, [], (deadline) =>
      source.close(deadline),
    ).catch((error: unknown) => this.#fail(error))
    commits.stop()
    ownership.dropAll()
    this.#closed.abort(invalidState('The processor has stopped.'))
    await Promise.allSettled([pool.close(), outputs.close()])
    await metrics.stop()
    this.#failure ??= ownership.stopFailure ?? ownership.ends?.shortfall
    if (this.#failure !== undefined) reporter.trouble('The processor failed', this.#failure)
    this.#enter(this.#failure === undefined ? 'stopped' : 'failed')
    if (this.#failure !== undefined) reporter.emit('error', this.#failure)
    this.#ended.resolve()
  }

  #enter(state: ProcessorState): void {
    if (state === 'running' && this.#state !== 'starting') return
    this.#state = state
    this.#engine.reporter.emit('state', state)
  }

  #expectFresh(): void {
    if (this.#state !== 'created') throw invalidState(`The processor is ${this.#state}. Each one runs only once.`)
  }

  #assignment(partition: TopicPartition): Assignment {
    const assignment = this.#engine.ownership.assignments.get(partitionName(partition))
    if (assignment === undefined) throw invalidState(`${partitionName(partition)} is not assigned to this member.`)
    return assignment
  }

  #controls(): RebalanceControls {
    const refuse = (offsets: unknown): void => {
      if (offsets !== undefined) throw invalidState('The processor commits only what is finished. To move, use seek.')
    }
    return {
      commitSync: async (offsets) => {
        refuse(offsets)
        await this.commitSync()
      },
      commitAsync: (offsets, callback) => {
        refuse(offsets)
        this.commitAsync(callback)
      },
      seek: (partition, target) => {
        const moved = this.#assignment(partition).seek(checkSeekTarget(target))
        moved.catch((error: unknown) => this.#engine.reporter.trouble('A seek failed', error))
      },
    }
  }
}

function invalidState(message: string): HeddleError {
  return new HeddleError('HEDDLE_INVALID_STATE', message)
}
