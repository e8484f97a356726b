import { HeddleError, messageOf } from '@heddle/core/errors'
import { abortable, settlesWithin, sleep, withDeadline } from '@heddle/core/waits'
import type { Culprit } from '../protocol/culprit.ts'
import { type ErrorReport, reportError, reviveError } from '../protocol/error-report.ts'
import type { MainApi } from '../protocol/messages.ts'
import { Counter, PermitCell, type PoolMemory } from '../protocol/pool-memory.ts'
import { abortGraceMs, sweepIntervalMs } from '../protocol/settings.ts'
import type { ThreadStatus } from '../status/processor-status.ts'
import type { StartThread, Thread } from './thread.ts'

const UNRESPONSIVE_MS = 1000
const MAX_RESTART_DELAY_MS = 5000
/** Time for `defer` and a telemetry flush, even when the stop's own deadline has passed. */
const CLOSE_MS = 3000

export interface Death {
  readonly thread: Thread
  readonly error: ErrorReport
  readonly culprits: readonly Culprit[]
  /** The other records that were running are not suspects. */
  readonly culpritKnown: boolean
}

export interface SlotOptions {
  readonly memory: PoolMemory
  readonly startThread: StartThread
  readonly main: Omit<MainApi, 'hung'>
  readonly timeoutMs: number
  readonly setupTimeoutMs: number
  readonly onReady: (thread: Thread, tracing: boolean) => void
  readonly onDeath: (death: Death) => void
  readonly onTrouble: (message: string, error: ErrorReport) => void
}

/** Keeps one numbered thread alive: starts it, watches its pulse, and replaces it. */
export class Slot {
  /** Undefined while it is being started or replaced. */
  thread: Thread | undefined
  /** Partitions that have unhandled records here. */
  load = 0
  waitingFor: string | undefined
  readonly index: number
  readonly #options: SlotOptions
  readonly #closing = new AbortController()
  #living: Thread | undefined
  #ending: Promise<void> | undefined
  /** Set when the thread is killed for a reason that is known. */
  #findings: Pick<Death, 'culprits' | 'culpritKnown'> | undefined
  #restarts = 0
  #fruitlessStarts = 0
  #pulse = 0
  /** Counted in sweeps and not by the clock, so that a frozen process does not blame its threads. */
  #silentMs = 0
  #utilization = 0

  constructor(index: number, options: SlotOptions) {
    this.index = index
    this.#options = options
  }

  get responsive(): boolean {
    return this.thread !== undefined && this.#silentMs < UNRESPONSIVE_MS
  }

  get status(): ThreadStatus {
    const { counters, permits } = this.#options.memory
    return {
      thread: this.index,
      state: this.thread === undefined ? 'starting' : this.responsive ? 'running' : 'unresponsive',
      inFlight: permits[this.index]![PermitCell.held]!,
      utilization: this.#utilization,
      handled: counters[this.index]![Counter.handled]!,
      restarts: this.#restarts,
    }
  }

  async start(): Promise<void> {
    const { startThread, main, setupTimeoutMs, onReady } = this.#options
    const thread = startThread(this.index, { ...main, hung: (error, culprit) => this.#hung(thread, error, culprit) })
    this.#living = thread
    this.#ending = undefined
    const late = (): Error =>
      new HeddleError('HEDDLE_SETUP_FAILED', `The handler was not set up within setupTimeoutMs (${setupTimeoutMs}).`)
    try {
      const { tracing } = await withDeadline(setupTimeoutMs, late, [this.#closing.signal], (signal) =>
        abortable(thread.link.ask('start'), signal),
      )
      this.thread = thread
      this.waitingFor = undefined
      this.#silentMs = 0
      this.#findings = undefined
      const readyAt = performance.now()
      void thread.ended.then((cause) => this.#replace(thread, cause, performance.now() - readyAt))
      onReady(thread, tracing)
    } catch (error) {
      await this.#end()
      throw error
    }
  }

  /** Replaces the thread through no fault of the records that it runs now. */
  evict(thread: Thread, reason: Error): void {
    if (thread !== this.thread || !thread.killable) return
    this.#findings ??= { culprits: [], culpritKnown: true }
    thread.kill(reason)
  }

  sweep(measure: boolean): void {
    const { thread } = this
    if (thread === undefined) return
    if (measure) this.#utilization = thread.takeUtilization()
    const { memory, timeoutMs } = this.#options
    const pulse = memory.counters[this.index]![Counter.pulse]!
    this.#silentMs = pulse === this.#pulse ? this.#silentMs + sweepIntervalMs(timeoutMs) : 0
    this.#pulse = pulse
    if (!thread.killable || this.#silentMs <= timeoutMs + abortGraceMs(timeoutMs)) return
    thread.kill(
      new HeddleError('HEDDLE_HANDLER_TIMEOUT', `The handler blocked its thread for more than ${timeoutMs} ms.`),
    )
  }

  async close(): Promise<void> {
    const blocked = this.thread !== undefined && !this.responsive
    this.#closing.abort(new HeddleError('HEDDLE_INVALID_STATE', 'The processor was stopped.'))
    this.thread = undefined
    await this.#end(blocked ? 0 : CLOSE_MS)
  }

  /** Once for each thread: asked again, it would answer at once, and be killed in the middle of its clean-up. */
  async #end(cleanUpMs = CLOSE_MS): Promise<void> {
    this.#ending ??= this.#living && end(this.#living, cleanUpMs)
    await this.#ending
  }

  #hung(thread: Thread, error: ErrorReport, culprit: Culprit | undefined): void {
    if (!thread.killable) {
      this.#options.onTrouble('A handler ignores its timeout, and holds its lane until it returns', error)
      return
    }
    const culprits = (this.#findings?.culprits ?? []).concat(culprit ?? [])
    this.#findings = { culprits, culpritKnown: culprit !== undefined }
    thread.kill(reviveError(error))
  }

  #takeNotes(): Culprit[] {
    const notes = this.#options.memory.culprits[this.index]!
    const [keying, alone] = [notes.keying.take(), notes.alone.take()]
    return keying ? [{ ...keying, unkeyed: true }] : alone ? [alone] : []
  }

  async #replace(thread: Thread, cause: Error, livedMs: number): Promise<void> {
    const { memory, onDeath, onTrouble } = this.#options
    const { signal } = this.#closing
    if (signal.aborted) return
    this.thread = undefined
    this.#restarts++
    const permits = memory.permits[this.index]!
    // A thread that dies young with nothing running would otherwise be restarted in a tight loop.
    const fruitless = permits[PermitCell.held] === 0 && livedMs < MAX_RESTART_DELAY_MS
    this.#fruitlessStarts = fruitless ? this.#fruitlessStarts + 1 : 0
    permits.fill(0)
    onDeath({ thread, error: reportError(cause), culprits: this.#takeNotes(), culpritKnown: false, ...this.#findings })
    while (!signal.aborted) {
      try {
        await sleep(Math.min(25 * (2 ** this.#fruitlessStarts - 1), MAX_RESTART_DELAY_MS), signal)
        return await this.start()
      } catch (error) {
        if (signal.aborted) return
        this.#fruitlessStarts++
        this.waitingFor = `thread ${this.index} to start: ${messageOf(error)}`
        onTrouble('A thread failed to start again, and will be retried', reportError(error))
      }
    }
  }
}

/** Lets the thread clean up, then ends it. One that is stuck in native code is left behind after the deadline. */
async function end(thread: Thread, cleanUpMs: number): Promise<void> {
  await settlesWithin(cleanUpMs, thread.link.ask('close'))
  thread.kill(new HeddleError('HEDDLE_INVALID_STATE', 'The thread was stopped.'))
  await settlesWithin(CLOSE_MS / 3, thread.ended)
}
