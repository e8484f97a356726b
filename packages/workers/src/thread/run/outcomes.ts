import type { Failure } from '../../failures/retry-choice.ts'
import { State } from '../../protocol/chunk-states.ts'
import { Counter } from '../../protocol/pool-memory.ts'
import { Batch, type Call } from '../lanes/call.ts'
import type { Scheduler } from '../lanes/scheduler.ts'
import type { Outbox, Receipt } from '../output/outbox.ts'
import type { Attempt, Extras } from './attempt.ts'
import type { Failures } from './failures.ts'
import { allDropped } from './timers.ts'

/** Turns the end of an attempt into progress. */
export class Outcomes {
  readonly #scheduler: Scheduler
  readonly #outbox: Outbox
  readonly #failures: Failures
  readonly #counters: Float64Array

  constructor(scheduler: Scheduler, outbox: Outbox, failures: Failures, counters: Float64Array) {
    this.#scheduler = scheduler
    this.#outbox = outbox
    this.#failures = failures
    this.#counters = counters
  }

  /** Outputs are waiting for the broker, and no new work should add to them. */
  get backedUp(): boolean {
    return this.#outbox.backedUp
  }

  /**
   * Records the usual success, of one record that at most emitted, and leaves it to the caller to move its lane on.
   * Any other end is for `returned`, and gives false.
   */
  returnedPlainly({ work, call, extras }: Attempt): boolean {
    if (work !== call) return false
    if (extras === undefined) call.feed.finish(call)
    else if (extras.onlyEmitted && this.#outbox.accepts(extras.outputs)) {
      this.#counters[Counter.emitted]! += extras.outputs.length
      this.#outbox.finishAfter(extras.outputs, call)
    } else return false
    this.#counters[Counter.handled]!++
    return true
  }

  /** The handler returned. Throws or rejects, having recorded nothing, if the attempt fails after all. */
  returned(attempt: Attempt): Promise<void> | undefined {
    const { work, extras } = attempt
    if (extras?.abortReason !== undefined && !this.#outlivesAbort(attempt)) throw extras.abortReason
    const lookUp = extras === undefined ? undefined : this.#outbox.prepare(extras.outputs)
    if (lookUp !== undefined) return untimed(attempt, lookUp).then(() => this.returned(attempt))
    if (extras?.failures !== undefined) return this.#returnedInPart(attempt, extras)
    this.#succeed(attempt, attempt.calls)
    if (work instanceof Batch) this.#moveOn(work)
    return undefined
  }

  threw(attempt: Attempt, error: unknown): Promise<void> {
    const { abortReason, failures } = attempt.extras ?? {}
    return this.#failures.failed(attempt, abortReason ?? error, abortReason === undefined ? failures : undefined)
  }

  /**
   * Under at-most-once the records of the partitions that stay cannot run again. They are kept if the handler returned in
   * time and never took its signal, since it cannot have cut its work short then.
   */
  #outlivesAbort({ released, extras, sighting, calls }: Attempt): boolean {
    const complete = extras?.controller === undefined && (sighting?.stage ?? 'running') === 'running'
    return released && complete && this.#scheduler.settings.delivery === 'at-most-once' && !allDropped(calls)
  }

  #returnedInPart(attempt: Attempt, extras: Extras): Promise<void> {
    // With an output of unknown origin there is no telling what to discard, so the good records run again too.
    if (extras.sources?.includes(undefined) && this.#scheduler.settings.delivery !== 'at-most-once') {
      return this.#failures.failed(attempt, undefined, extras.failures)
    }
    return this.#failures.failedInPart(attempt, extras.failures!, (calls) => this.#succeed(attempt, calls))
  }

  #moveOn(batch: Batch): void {
    if (batch.successor !== undefined) this.#scheduler.offer(batch.successor)
    // Many lanes may have come free, and this runner takes only one batch.
    this.#scheduler.notify()
  }

  #succeed(attempt: Attempt, calls: readonly Call[]): void {
    const { extras } = attempt
    this.#counters[Counter.handled]! += calls.length
    const completion = new Completion(calls)
    if (extras !== undefined) {
      this.#sendOutputs(calls, extras, completion)
      // A promise may cover the batch's failed records too, so all of the attempt's calls count.
      for (const promise of extras.promises ?? []) this.#await(promise, completion, attempt.calls.length > 1)
    }
    completion.settled()
    for (const call of calls) call.feed.handled(call)
  }

  #sendOutputs(calls: readonly Call[], { outputs, sources }: Extras, receipt: Receipt): void {
    const succeeded = sources === undefined ? undefined : new Set(calls)
    for (let i = 0; i < outputs.length; i++) {
      const source = sources?.[i]
      if (source !== undefined && (!succeeded!.has(source) || source.feed.dropped)) continue
      this.#counters[Counter.emitted]!++
      this.#outbox.add(outputs[i]!, source ?? calls[0]!, receipt)
    }
  }

  #await(promise: Promise<Failure | undefined>, completion: Completion, shared: boolean): void {
    completion.expect()
    void promise.then((failure) => {
      if (failure === undefined) completion.settled()
      else if (completion.fail({ ...failure, shared })) this.#outbox.discard(completion.calls)
    })
  }
}

/** An outage is no fault of the handler. The clock starts anew afterwards, for an `onError` that may follow. */
function untimed(attempt: Attempt, lookUp: Promise<unknown>): Promise<unknown> {
  const extras = attempt.needExtras()
  const aborted = Promise.withResolvers<void>()
  extras.leaveLookUp = aborted.resolve
  attempt.sighting = undefined
  return Promise.race([lookUp, aborted.promise]).finally(() => {
    extras.leaveLookUp = undefined
  })
}

/** Finishes handled calls once all that they wait for has happened. */
class Completion implements Receipt {
  readonly calls: readonly Call[]
  /** Starts at one, for the code that sets it up. */
  #waits = 1
  #waiting = false
  #failed = false

  constructor(calls: readonly Call[]) {
    this.calls = calls
  }

  expect(): void {
    this.#waits++
    if (this.#waiting) return
    this.#waiting = true
    for (const call of this.calls) {
      call.mark(State.handled)
      call.feed.finishing.add()
    }
  }

  settled(): void {
    if (--this.#waits > 0 || this.#failed) return
    for (const call of this.calls) {
      call.feed.finish(call)
      if (this.#waiting) call.feed.finishing.remove()
    }
  }

  refused(): void {
    if (this.#failed) return
    this.#failed = true
    for (const call of this.calls) call.feed.finishing.remove()
  }

  /** Sends the calls back to their lanes. False if they have failed already. */
  fail(failure: Failure): boolean {
    if (this.#failed) return false
    for (const call of this.calls) {
      call.failure = failure
      call.feed.requeue(call)
    }
    this.refused()
    return true
  }
}
