import { KafkaCode } from '../cluster/kafka-error.ts'
import type { Committer } from '../commit/committer.ts'
import { asHeddleError, HeddleError, messageOf } from '../errors.ts'
import type { Clock } from './clock.ts'
import type { Coordinator, Reply } from './coordinator.ts'
import type { GroupConfig } from './group-config.ts'
import type { GroupListener } from './group-listener.ts'
import type { Member } from './member.ts'
import type { Task } from './task.ts'

/** Even a stop that is out of time waits this long for its leave, which spares the others a session timeout. */
const HURRIED_LEAVE_MS = 250

export const LATE_LISTENER = 'The deadline passed; going on without the rebalance listener'

const succeeded: Reply = { error: KafkaCode.NONE }

export interface MembershipHost {
  readonly config: GroupConfig
  readonly coordinator: Coordinator
  readonly clock: Clock
  readonly listener: GroupListener
  readonly committer: Committer
}

interface Run {
  readonly controller: AbortController
  cancelTimer(): void
}

/** Carries out a member's plans: starts its tasks, times them, abandons those that it has dropped. */
export class Membership {
  readonly member: Member
  /** Never rejects. */
  readonly ended: Promise<void>
  readonly #host: MembershipHost
  readonly #runs = new Map<Task, Run>()
  readonly #end: () => void
  #cancelWake: (() => void) | undefined
  /** Aborts when what has been assigned is no longer wanted. */
  #tenure = new AbortController()
  #hurried = false
  #planning = false
  #stale = false
  #reportedFailure = false

  constructor(host: MembershipHost, member: Member) {
    this.#host = host
    this.member = member
    const { promise, resolve } = Promise.withResolvers<void>()
    const stopWatching = host.coordinator.onTopics((topics, refusals) =>
      this.tell(() => member.topics.seen(topics, refusals)),
    )
    this.ended = promise.then(stopWatching)
    this.#end = resolve
  }

  /** Gives the member some news, if any, and brings the tasks in line with its plan. */
  tell(news?: (now: number) => void): void {
    news?.(this.#host.clock.now())
    this.#stale = true
    // A listener may call back in while it is being started.
    if (this.#planning) return
    this.#planning = true
    while (this.#stale) {
      this.#stale = false
      this.#follow()
    }
    this.#planning = false
    this.#host.committer.wake()
  }

  stop(releaseInstance: boolean): void {
    this.#endTenure()
    this.tell((now) => this.member.stop(now, releaseInstance))
  }

  /** Waits no longer for listeners, and only briefly for the leave. */
  hurry(): void {
    this.#hurried = true
    for (const [task, run] of this.#runs) this.#arm(task, run)
  }

  #follow(): void {
    const { clock, committer } = this.#host
    const now = clock.now()
    const { tasks, wakeAt } = this.member.plan(now, committer.busy)
    this.#cancelWake?.()
    this.#cancelWake = Number.isFinite(wakeAt) ? clock.after(wakeAt - now, () => this.tell()) : undefined
    for (const task of this.#runs.keys()) {
      if (!tasks.includes(task)) this.#abandon(task, 'The group has moved on')
    }
    for (const task of tasks) if (!this.#runs.has(task)) this.#start(task)
    if (this.member.failure) this.#report(this.member.failure)
    if (this.member.ended) this.#end()
  }

  #start(task: Task): void {
    const run: Run = { controller: new AbortController(), cancelTimer: () => {} }
    this.#runs.set(task, run)
    this.#arm(task, run)
    this.#perform(task, run.controller.signal).then(
      (reply) => {
        if (this.#runs.delete(task)) this.#finish(task, run, reply)
      },
      (error: unknown) => {
        if (!this.#runs.delete(task)) return
        if (task.kind !== 'leave') this.member.fail(this.#host.clock.now(), asHeddleError(error))
        this.#finish(task, run, { error: KafkaCode.NETWORK_EXCEPTION, detail: messageOf(error) })
      },
    )
  }

  #arm(task: Task, run: Run): void {
    const isListener = task.kind === 'assigned' || task.kind === 'revoked' || task.kind === 'lost'
    const timeoutMs = this.#hurried ? (isListener ? 0 : Math.min(task.timeoutMs, HURRIED_LEAVE_MS)) : task.timeoutMs
    run.cancelTimer()
    run.cancelTimer = this.#host.clock.after(timeoutMs, () => {
      const { groupId, log } = this.#host.config
      const detail = `no answer in ${Math.round(timeoutMs)} ms`
      if (isListener) log.warn({ groupId, listener: task.kind }, LATE_LISTENER)
      this.#abandon(task, `The ${task.kind} deadline has passed`)
      this.#finish(task, run, { error: KafkaCode.NETWORK_EXCEPTION, detail })
    })
  }

  #abandon(task: Task, reason: string): void {
    const run = this.#runs.get(task)
    this.#runs.delete(task)
    run?.cancelTimer()
    run?.controller.abort(new HeddleError('HEDDLE_REQUEST_TIMEOUT', reason))
  }

  #finish(task: Task, run: Run, reply: Reply): void {
    run.cancelTimer()
    this.tell((now) => {
      task.done(reply, now)
      if (task.kind === 'revoked') this.#host.listener.released(task.input)
    })
  }

  async #perform(task: Task, signal: AbortSignal): Promise<Reply> {
    const { coordinator, listener, committer } = this.#host
    switch (task.kind) {
      case 'assigned': {
        const obsolete = this.#tenure.signal
        try {
          await listener.assigned(task.input, obsolete)
        } catch (error) {
          if (!obsolete.aborted) this.#report(asHeddleError(error))
        }
        return succeeded
      }
      case 'revoked':
        await this.#quietly(task.kind, () => listener.revoked(task.input, signal))
        await committer.drained()
        return succeeded
      case 'lost':
        this.#endTenure()
        await this.#quietly(task.kind, () => listener.lost(task.input))
        return succeeded
      case 'assign':
        try {
          const assigned = { ...succeeded, assignment: await task.input() }
          return assigned
        } catch (error) {
          return { error: KafkaCode.UNKNOWN_SERVER_ERROR, detail: messageOf(error) }
        }
      case 'describeGroup':
        return coordinator.describeGroup(signal)
      default:
        return coordinator[task.kind](task.input as never, signal)
    }
  }

  /** Partitions are given up whether or not the listener succeeds. */
  async #quietly(listener: string, call: () => Promise<void>): Promise<void> {
    try {
      await call()
    } catch (error) {
      const { groupId, log } = this.#host.config
      log.error({ groupId, listener, reason: messageOf(error) }, 'A rebalance listener failed')
    }
  }

  #endTenure(): void {
    const tenure = this.#tenure
    this.#tenure = new AbortController()
    tenure.abort(new HeddleError('HEDDLE_INVALID_STATE', 'The partitions are no longer assigned'))
  }

  #report(error: HeddleError): void {
    if (this.#reportedFailure) return
    this.#reportedFailure = true
    this.#host.listener.failed(error)
  }
}
