import { HeddleError } from '@heddle/core/errors'
import { State } from '../../protocol/chunk-states.ts'
import { reportError } from '../../protocol/error-report.ts'
import type { Link } from '../../protocol/link.ts'
import type { MainApi } from '../../protocol/messages.ts'
import { abortGraceMs } from '../../protocol/settings.ts'
import type { Attempt } from './attempt.ts'
import type { Runner } from './executor.ts'

/** Times attempts by looking in on them now and then, so that a call costs no timer and no reading of the clock. */
export class Timeouts {
  readonly #timeoutMs: number
  readonly #main: Link<MainApi>

  constructor(timeoutMs: number, main: Link<MainApi>) {
    this.#timeoutMs = timeoutMs
    this.#main = main
  }

  sweep(runners: Iterable<Runner>, now: number): void {
    for (const { attempt } of runners) {
      if (attempt === undefined || attempt.extras?.lookingUp) continue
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
    const { calls } = attempt
    if (calls.length === 1) calls[0]!.mark(State.runningAlone)
    const message = `The handler took more than ${this.#timeoutMs} ms and ignored its aborted signal.`
    this.#main.tell('hung', reportError(new HeddleError('HEDDLE_HANDLER_TIMEOUT', message)), calls.length === 1)
  }
}
