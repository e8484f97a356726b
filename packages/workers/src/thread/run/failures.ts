import { DeserializationError, rawRecord } from '@heddle/core/records/record-decoder'
import { backoffMs, type Failure, isOutage, judge, type Verdict } from '../../failures/retry-choice.ts'
import { type ErrorChoice, errorChoices } from '../../handler/handler.ts'
import { State } from '../../protocol/chunk-states.ts'
import { reportError } from '../../protocol/error-report.ts'
import type { FailureOutcome } from '../../protocol/settings.ts'
import { Batch, type Call, chain, type Work } from '../lanes/call.ts'
import { moveOut } from '../lanes/compact.ts'
import type { Scheduler } from '../lanes/scheduler.ts'
import type { DeadLetters } from '../output/dead-letters.ts'
import type { Attempt } from './attempt.ts'
import type { Timers } from './timers.ts'

type Named = ReadonlyMap<Call, Failure>

/** Carries out what follows a failure: a retry in place, a dead letter, a skip, or the search for a batch's bad record. */
export class Failures {
  readonly #scheduler: Scheduler
  readonly #deadLetters: DeadLetters
  readonly #timers: Timers

  constructor(scheduler: Scheduler, deadLetters: DeadLetters, timers: Timers) {
    this.#scheduler = scheduler
    this.#deadLetters = deadLetters
    this.#timers = timers
  }

  /** None of the attempt's records was handled. `named` has those known to be at fault. */
  async failed(attempt: Attempt, error: unknown, named: Named | undefined): Promise<void> {
    const { work, calls } = attempt
    const failure: Failure = { error, at: Date.now() }
    const atMostOnce = this.#scheduler.settings.delivery === 'at-most-once'
    const earlier = new Map(calls.flatMap((call) => (call.failure ? [[call, call.failure] as const] : [])))
    const handlerRan = attempt.decoded !== undefined && earlier.size === 0
    // A record can come back by itself from a batch's failure, and has then still not failed alone.
    const failedAlone = calls.length === 1 && (named !== undefined || !attempt.call.failure?.shared)
    if (failedAlone || (atMostOnce && (handlerRan || calls.length === 1))) {
      const each = calls.map((call) => [call, named?.get(call) ?? call.failure ?? failure] as const)
      await this.failedInPart(attempt, new Map(each), () => {})
    } else if (named !== undefined || atMostOnce || attempt.released) {
      this.#isolate(work as Batch, named ?? earlier, handlerRan)
    } else {
      await this.#failedWhole(attempt, work as Batch, earlier.values().next().value ?? failure)
    }
  }

  /** The named records failed and the others were handled, but those behind a record that stays run again, in order. */
  async failedInPart(attempt: Attempt, named: Named, succeed: (calls: readonly Call[]) => void): Promise<void> {
    const { work, calls } = attempt
    const successor = work instanceof Batch ? work.successor : undefined
    const atMostOnce = this.#scheduler.settings.delivery === 'at-most-once'
    const handled: Call[] = []
    const held = new Map<Call['lane'], { call: Call; failure: Failure; again: boolean; behind: Call[] }>()
    const letters = new Map<Call['lane'], Promise<unknown>>()
    const lastOfLane = new Map(calls.map((call) => [call.lane, call]))
    for (const [index, call] of calls.entries()) {
      const failure = named.get(call)
      const holder = atMostOnce ? undefined : held.get(call.lane)
      if (holder !== undefined) holder.behind.push(unblame(call, State.failed))
      else if (failure === undefined) handled.push(call)
      else {
        const { outcome, again } = await this.#judge(attempt, index, failure)
        const stays = this.#dispose(attempt, call, failure, outcome)
        if (stays) held.set(call.lane, { call, failure, again, behind: [] })
        if (outcome !== 'dead-letter') continue
        if (lastOfLane.get(call.lane) !== call) call.mark(State.overtaken)
        const letter = this.#deadLetters.write(call, failure.error, attempt.extras?.traceHeaders?.())
        letters.set(call.lane, Promise.all([letters.get(call.lane), letter]))
      }
    }
    if (handled.length > 0) succeed(handled)
    for (const { call, failure, again, behind } of held.values()) {
      if (!again) continue
      const rest = work instanceof Batch ? chain([[call], behind], successor)! : call
      after(letters.get(call.lane), () => this.#retry(rest, call, failure))
    }
    if (held.size === 0 && successor !== undefined) {
      after(letters.get(attempt.call.lane), () => this.#scheduler.offer(successor))
    }
    this.#scheduler.notify()
  }

  /** Runs the batch again, with each named record in a batch of its own, where its failure is judged. */
  #isolate(batch: Batch, named: Named, handlerRan: boolean): void {
    const unaffected: Call[] = []
    for (const lane of batch.lanes) {
      const runs: Call[][] = [[]]
      for (const call of lane) {
        call.failure = named.get(call) ?? call.failure
        if (call.failure === undefined) runs.at(-1)!.push(unblame(call, handlerRan ? State.failed : State.waiting))
        else runs.push([markFailed(call)], [])
        if (call.failure?.error instanceof DeserializationError) call.mark(State.waiting)
      }
      if (runs.length > 1) this.#scheduler.offer(chain(runs, batch.successor)!)
      else for (const call of lane) unaffected.push(call)
    }
    if (unaffected.length > 0) this.#scheduler.offer(new Batch(unaffected, batch.successor))
  }

  /** Retries the batch as it is, and halves it where a single record would be given up on. A batch of one runs again. */
  async #failedWhole(attempt: Attempt, batch: Batch, failure: Failure): Promise<void> {
    const index = batch.calls.findIndex((call) => call.attempts === attempt.attempt)
    const call = batch.calls[index]!
    const { outcome } = await this.#judge(attempt, index, failure)
    for (const each of batch.calls) markFailed(each).failure = undefined
    const together = outcome === 'retry' || (outcome === 'blocked' && isOutage(failure.error))
    this.#report(call, failure, together || outcome === 'stop' ? outcome : 'retry')
    if (outcome === 'stop') return
    if (together) return this.#retry(batch, call, failure)
    for (const each of batch.calls) unblame(each, State.failed)
    for (const half of batch.halve()) this.#scheduler.offer(half)
  }

  /** Returns whether the record stays at the head of its lane. The caller writes its dead letter. */
  #dispose(attempt: Attempt, call: Call, failure: Failure, outcome: FailureOutcome): boolean {
    markFailed(call).failure = undefined
    // A dead letter is reported when it has been written.
    if (outcome !== 'dead-letter') this.#report(call, failure, outcome)
    if (outcome === 'skip' || outcome === 'lost') {
      call.feed.finish(call)
      call.feed.handled(call)
      return false
    }
    // At-most-once delivery gives up on what was started, and a record that did not reach its handler was not.
    const unstarted = attempt.decoded === undefined || failure.error instanceof DeserializationError
    if (outcome === 'retry' && unstarted) call.mark(State.waiting)
    // It may wait for long, and should not keep its neighbours' bytes alive meanwhile.
    if (call.segment.count > 1) moveOut(call.segment, [call])
    return outcome !== 'dead-letter'
  }

  #retry(work: Work, call: Call, { error, at }: Failure): void {
    const delay = backoffMs(error, call.attempts, this.#scheduler.settings.retry, Math.random())
    const calls = work instanceof Batch ? work.calls : [call]
    // The clock may have been set back.
    const waitedMs = Math.max(Date.now() - at, 0)
    this.#timers.after(delay - waitedMs, calls, () => this.#scheduler.offer(work))
  }

  #report(call: Call, { error }: Failure, outcome: FailureOutcome): void {
    if (call.feed.dropped) return
    const report = { offset: call.offset, attempt: call.attempts, error: reportError(error), outcome }
    this.#scheduler.main.tell('failed', call.feed.id, report)
  }

  async #judge(attempt: Attempt, index: number, failure: Failure): Promise<Verdict> {
    const call = attempt.calls[index]!
    if (call.feed.dropped) return { outcome: 'retry', again: true }
    return judge(failure, call.attempts, await askHandler(attempt, index, failure), this.#scheduler.settings)
  }
}

async function askHandler(attempt: Attempt, index: number, { error }: Failure): Promise<ErrorChoice | undefined> {
  const call = attempt.calls[index]!
  const { definition, resources } = call.feed.handler
  if (definition.onError === undefined) return undefined
  const { decoded, log } = attempt
  const record = (Array.isArray(decoded) ? decoded[index] : decoded) ?? rawRecord(call.segment, call.index)
  try {
    const choice = await definition.onError(error, record, { attempt: call.attempts, resources, log })
    if (choice === undefined || errorChoices.includes(choice)) return choice
    throw new TypeError(`it must return one of ${errorChoices.join(', ')}, or undefined`)
  } catch (thrown) {
    log.error({ error: reportError(thrown) }, "onError failed, which counts as 'retry'")
    return 'retry'
  }
}

/** The rest of a batch holds its lane already, so nothing else keeps it behind the lane's unwritten dead letters. */
function after(letters: Promise<unknown> | undefined, goOn: () => void): void {
  if (letters === undefined) goOn()
  else void letters.then(goOn)
}

function markFailed(call: Call): Call {
  call.mark(State.failed)
  call.feed.stuck()
  return call
}

/** It will run again through no fault of its own, so it gets its attempt back. */
function unblame(call: Call, state: number): Call {
  call.mark(state)
  call.attempts = Math.max(call.attempts - 1, 0)
  return call
}
