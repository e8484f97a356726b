import { HeddleError } from '@heddle/core/errors'
import { State } from '../../protocol/chunk-states.ts'
import { reportError } from '../../protocol/error-report.ts'
import type { Link } from '../../protocol/link.ts'
import type { MainApi } from '../../protocol/messages.ts'
import { abortGraceMs } from '../../protocol/settings.ts'
import type { Attempt } from './attempt.ts'
import type { Runner } from './executor.ts'

interface Sighting {
  readonly attempt: Attempt
  readonly since: number
  stage: 'running' | 'aborted' | 'hung'
}

/** Times attempts by looking in on them now and then, so that a call costs no timer and no reading of the clock. */
export class Timeouts {
  readonly #timeoutMs: number
  readonly #main: Link<MainApi>
  readonly #sightings = new WeakMap<Runner, Sighting>()

  constructor(timeoutMs: number, main: Link<MainApi>) {
    this.#timeoutMs = timeoutMs
    this.#main = main
  }

  sweep(runners: Iterable<Runner>, now: number): void {
    for (const runner of runners) {
      const { attempt } = runner
      if (attempt === undefined) continue
      const seen = this.#sightings.get(runner)
      if (seen?.attempt !== attempt) this.#sightings.set(runner, { attempt, since: now, stage: 'running' })
      else if (seen.stage === 'running' && now - seen.since >= this.#timeoutMs) this.#abort(runner, attempt, now)
      else if (seen.stage === 'aborted' && now - seen.since >= abortGraceMs(this.#timeoutMs)) this.#giveUp(seen)
    }
  }

  #abort(runner: Runner, attempt: Attempt, now: number): void {
    this.#sightings.set(runner, { attempt, since: now, stage: 'aborted' })
    attempt.abort(new HeddleError('HEDDLE_HANDLER_TIMEOUT', `The handler took more than ${this.#timeoutMs} ms.`))
  }

  #giveUp(seen: Sighting): void {
    seen.stage = 'hung'
    const { calls } = seen.attempt
    if (calls.length === 1) calls[0]!.mark(State.runningAlone)
    const message = `The handler took more than ${this.#timeoutMs} ms and ignored its aborted signal.`
    this.#main.tell('hung', reportError(new HeddleError('HEDDLE_HANDLER_TIMEOUT', message)), calls.length === 1)
  }
}
