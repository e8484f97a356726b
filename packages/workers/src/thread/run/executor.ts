import { State } from '../../protocol/chunk-states.ts'
import type { CulpritNote } from '../../protocol/culprit.ts'
import { reportError } from '../../protocol/error-report.ts'
import type { CallSample } from '../../protocol/messages.ts'
import { Counter, type PoolMemory } from '../../protocol/pool-memory.ts'
import type { Tuning } from '../../protocol/settings.ts'
import { Call, type Work } from '../lanes/call.ts'
import type { Scheduler } from '../lanes/scheduler.ts'
import { Attempt } from './attempt.ts'
import type { Invoke } from './invoke.ts'
import type { Outcomes } from './outcomes.ts'
import { Permits } from './permits.ts'
import { RateLimit } from './rate-limit.ts'

/** How long handlers that never wait may keep the event loop from its timers and messages. */
const SLICE_MS = 5

/** Runners that wake in the same turn each get time to start a call, or they would all end and be made again. */
const SLICE_MS_PER_RUNNER = 0.01

/** Reading the clock costs as much as a tenth of a record, so at full speed it is read once in this many. */
const MAX_STRIDE = 128
const MAX_SAMPLES = 256

/** Makes calls one after another under one permit. */
export interface Runner {
  attempt: Attempt | undefined
}

export interface ExecutorOptions {
  readonly thread: number
  readonly memory: PoolMemory
  readonly tuning: Tuning
  readonly scheduler: Scheduler
  readonly outcomes: Outcomes
  readonly invoke: Invoke
}

const resolved = Promise.resolve()

/**
 * Runs a thread's work. A runner is added only when all the others are really waiting, so handlers that just compute
 * get one runner and a tight loop, and handlers that wait get as many as `concurrency` allows.
 */
export class Executor {
  readonly runners = new Set<Runner>()
  /** Some of the handler calls that ended since these were last taken. */
  samples: CallSample[] = []
  readonly #scheduler: Scheduler
  readonly #outcomes: Outcomes
  /** Replaced when a tracing SDK turns out to be there. */
  invoke: Invoke
  readonly #permits: Permits
  readonly #rate: RateLimit
  readonly #counters: Float64Array
  readonly #alone: CulpritNote
  #closed = false
  #growing = false
  /** Work that must have the thread to itself, waiting for that or running. */
  #exclusive: Work | undefined = undefined
  #rateTimer: NodeJS.Timeout | undefined = undefined
  /** When this turn of the event loop began to run handlers; 0 if it has not. */
  #turnStart = 0
  #sliceOver = false
  #lastLook = 0
  #stride = 1
  #countdown = 0

  constructor({ thread, memory, tuning, scheduler, outcomes, invoke }: ExecutorOptions) {
    this.#scheduler = scheduler
    this.#outcomes = outcomes
    this.invoke = invoke
    this.#counters = memory.counters[thread]!
    this.#alone = memory.culprits[thread]!.alone
    this.#permits = new Permits(memory, thread, tuning.concurrency, () => this.notify())
    this.#rate = new RateLimit(memory.rateClock)
    this.tune(tuning)
  }

  tune(tuning: Tuning): void {
    this.#permits.limit = tuning.concurrency
    this.#rate.recordsPerSecond = tuning.maxRecordsPerSecond
    // A batch starts whole, so a larger one would pass the rate limit and then leave a silence.
    const maxRecords = Math.min(tuning.batch.maxRecords, Math.max(Math.floor(tuning.maxRecordsPerSecond), 1))
    this.#scheduler.batcher.limits = { ...tuning.batch, maxRecords }
    clearTimeout(this.#rateTimer)
    this.#rateTimer = undefined
    this.notify()
  }

  /** Looks for work once the running handlers are waiting: a tick queued from a microtask runs after all microtasks. */
  notify(): void {
    if (this.#growing) return
    this.#growing = true
    void resolved.then(this.#queueGrowth)
  }

  /** Starts nothing more. */
  close(): void {
    this.#closed = true
    clearTimeout(this.#rateTimer)
    this.#scheduler.batcher.clear()
  }

  readonly #queueGrowth = (): void => process.nextTick(this.#grow)

  readonly #grow = (): void => {
    this.#growing = false
    const exclusive = this.#exclusive
    const wanted = exclusive === undefined ? this.#scheduler.mayHaveWork && this.#mayStart() : this.runners.size === 0
    if (!wanted || this.#closed) {
      if (!this.#sliceOver) this.#permits.satisfied()
      return
    }
    if (!this.#permits.tryAcquire()) return
    if (exclusive !== undefined) {
      this.#exclusive = undefined
      // Through the scheduler again, since its partition may have been stopped meanwhile.
      this.#scheduler.offer(exclusive)
    }
    const runner: Runner = { attempt: undefined }
    this.runners.add(runner)
    void this.#run(runner)
  }

  /** The hot loop: one promise per record, which is the handler's own. */
  async #run(runner: Runner): Promise<void> {
    let attempt = this.#take()
    if (attempt !== undefined) this.notify()
    while (attempt !== undefined) {
      const startedAt = this.#countdown === this.#stride ? this.#lastLook : 0
      runner.attempt = attempt
      try {
        const result = this.invoke(attempt)
        if (result !== undefined) await result
        attempt.over = true
        if (startedAt > 0) this.#sample(startedAt, attempt)
        if (this.#outcomes.returnedPlainly(attempt)) {
          const next = this.#follow(attempt.call)
          if (next !== undefined) {
            attempt = next
            continue
          }
          attempt.call.feed.handled(attempt.call)
        } else {
          const pending = this.#outcomes.returned(attempt)
          if (pending !== undefined) await pending
        }
      } catch (error) {
        if (startedAt > 0 && !attempt.over) this.#sample(startedAt, attempt, { error })
        attempt.over = true
        await this.#outcomes.threw(attempt, error)
      }
      runner.attempt = undefined
      end(attempt.work)
      this.#counters[Counter.pulse]!++
      if (this.#exclusive === attempt.work) this.#endExclusive()
      if (this.#permits.inDemand) break
      attempt = this.#take()
    }
    this.runners.delete(runner)
    this.#permits.release()
    if (this.#scheduler.mayHaveWork || this.#exclusive !== undefined) this.notify()
  }

  /** Between two looks at the clock, a lone runner at full speed goes on without the scheduler. */
  #follow(call: Call): Attempt | undefined {
    if (this.#countdown <= 1 || this.#turnStart === 0 || this.#exclusive !== undefined) return undefined
    if (this.runners.size > 1 || this.#rate.active || !this.#mayStart()) return undefined
    const next = call.feed.follow(call)
    if (next === undefined) return undefined
    this.#countdown--
    this.#counters[Counter.pulse]!++
    next.mark(State.running)
    return new Attempt(next, next, ++next.attempts)
  }

  #take(): Attempt | undefined {
    if (this.#exclusive !== undefined) return undefined
    if (--this.#countdown <= 0 || this.#turnStart === 0) this.#lookAtClock()
    if (!this.#mayStart()) return undefined
    const work = this.#scheduler.take()
    if (work === undefined) return undefined
    if (work.alone) {
      this.#exclusive = work
      if (this.runners.size > 1) return undefined
    }
    if (this.#rate.active) this.#rate.spend(work instanceof Call ? 1 : work.calls.length)
    const attempt = begin(work)
    if (work.alone) this.#alone.name(attempt.call.feed.id, attempt.call.offset)
    return attempt
  }

  #mayStart(): boolean {
    return !(this.#sliceOver || this.#closed || this.#outcomes.backedUp || (this.#rate.active && this.#overRate()))
  }

  #overRate(): boolean {
    const waitMs = this.#rate.waitMs
    if (waitMs <= 0) return false
    this.#rateTimer ??= setTimeout(
      () => {
        this.#rateTimer = undefined
        this.notify()
      },
      Math.min(waitMs, 1000),
    )
    return true
  }

  #endExclusive(): void {
    this.#alone.clear()
    this.#exclusive = undefined
    this.notify()
  }

  #lookAtClock(): void {
    const now = performance.now()
    this.#stride = now - this.#lastLook < SLICE_MS / 20 ? Math.min(this.#stride * 2, MAX_STRIDE) : 1
    this.#countdown = this.#stride
    this.#lastLook = now
    // Handlers that wait draw on all partitions, since one alone would soon offer only keys that are busy.
    if (this.runners.size > 1) this.#scheduler.rotate()
    if (this.#turnStart === 0) {
      this.#turnStart = now
      setImmediate(this.#endTurn)
    } else if (now - this.#turnStart > SLICE_MS + this.runners.size * SLICE_MS_PER_RUNNER) this.#sliceOver = true
  }

  readonly #endTurn = (): void => {
    this.#turnStart = 0
    this.#scheduler.rotate()
    if (!this.#sliceOver) return
    this.#sliceOver = false
    this.notify()
  }

  #sample(startedAt: number, { extras }: Attempt, thrown?: { readonly error: unknown }): void {
    if (this.samples.length >= MAX_SAMPLES) return
    const ms = performance.now() - startedAt
    const aborted = extras?.abortReason === undefined ? undefined : { error: extras.abortReason }
    const failure = aborted ?? thrown ?? extras?.failures?.values().next().value
    const report = failure && reportError(failure.error)
    this.samples.push({ ms, errorType: report?.code ?? report?.name })
  }
}

function begin(work: Work): Attempt {
  if (work instanceof Call) return new Attempt(work, work, beginCall(work, true))
  // A failure that is only now being judged does not use up an attempt of the records beside it.
  const fresh = work.calls.every((call) => call.failure === undefined)
  let attempt = 0
  for (const call of work.calls) attempt = Math.max(attempt, beginCall(call, fresh))
  return new Attempt(work, work.calls[0]!, attempt)
}

function beginCall(call: Call, counts: boolean): number {
  call.feed.running.add()
  call.mark(State.running)
  return counts && call.failure === undefined ? ++call.attempts : call.attempts
}

function end(work: Work): void {
  if (work instanceof Call) work.feed.running.remove()
  else for (const call of work.calls) call.feed.running.remove()
}
