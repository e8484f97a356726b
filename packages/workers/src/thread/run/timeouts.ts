import { HeddleError } from '@heddle/core/errors'
import { reportError } from '../../protocol/error-report.ts'
import type { Link } from '../../protocol/link.ts'
import type { MainApi } from '../../protocol/messages.ts'
import { abortGraceMs, sweepIntervalMs } from '../../protocol/settings.ts'
import type { Attempt } from './attempt.ts'
import type { Runner } from './executor.ts'

/** Times attempts by looking in on them now and then, so that a call costs no timer and no reading of the clock. */
export class Timeouts {
  readonly #timeoutMs: number
  readonly #main: Link<MainApi>
  /** Leaves out most of the time for which the thread was blocked, since the handlers that waited are not to blame. */
  #clock = 0
  #sweptAt = 0

  constructor(timeoutMs: number, main: Link<MainApi>) {
    this.#timeoutMs = timeoutMs
    this.#main = main
  }

  sweep(runners: Iterable<Runner>, time: number): void {
    this.#clock += Math.min(time - this.#sweptAt, 2 * sweepIntervalMs(this.#timeoutMs))
    this.#sweptAt = time
    const now = this.#clock
    for (const { attempt } of runners) {
      if (attempt === undefined || attempt.extras?.leaveLookUp !== undefined) continue
      attempt.sighting ??= { since: now, stage: 'running' }
      const { stage, since } = attempt.sighting
      if (stage === 'running' && now - since >= this.#timeoutMs) this.#abort(attempt, now)
      else if (stage === 'aborted' && now - since >= abortGraceMs(this.#timeoutMs)) this.#giveUp(attempt, now)
    }
  }

  #abort(attempt: Attempt, now: number): void {
    attempt.sighting = { since: now, stage: 'aborted' }
    attempt.abort(new HeddleError('HEDDLE_HANDLER_TIMEOUT', `The handler took more than ${this.#timeoutMs} ms.`))
  }

  #giveUp(attempt: Attempt, now: number): void {
    attempt.sighting = { since: now, stage: 'hung' }
    const { calls, call } = attempt
    const culprit = calls.length === 1 ? { feed: call.feed.id, offset: call.offset } : undefined
    const message = `The handler took more than ${this.#timeoutMs} ms and ignored its aborted signal.`
    this.#main.tell('hung', reportError(new HeddleError('HEDDLE_HANDLER_TIMEOUT', message)), culprit)
  }
}
