import { KafkaCode, kafkaErrorName } from '../cluster/kafka-error.ts'
import { backoffMs, type RetryOptions } from '../cluster/retry.ts'
import { HeddleError } from '../errors.ts'
import { type Clock, pause } from '../group/clock.ts'
import type { CommittedOffset, Coordinator, MemberIdentity } from '../group/coordinator.ts'
import type { GroupConfig } from '../group/group-config.ts'
import { partitionName } from '../topic-partition.ts'
import { identityRefusals, notAMember, outcomeOf } from './commit-outcome.ts'

/** Whom to commit as. 'wait' until the next generation is known; 'outside' when there is no generation to wait for. */
export type Standing = MemberIdentity | 'wait' | 'outside'

export interface CommitHost {
  standing(exclusive: boolean): Standing
  confirmTopics(options: RetryOptions): Promise<void> | undefined
  refused(code: number, identity: MemberIdentity): void
  topicMissing(): void
  /** Nothing is in flight any more, so a join may go. */
  idle(): void
}

/** A caller's place in the queue. Settling it a second time does nothing. */
interface Ticket {
  settled: boolean
  readonly promise: Promise<unknown>
  resolve(value?: unknown): void
  reject(error: unknown): void
}

interface CommitJob extends Ticket {
  read(): readonly CommittedOffset[]
  acknowledged(offset: CommittedOffset): void
}

interface ExclusiveJob extends Ticket {
  work(member: MemberIdentity): Promise<unknown>
}

type Job = CommitJob | ExclusiveJob | (Ticket & { barrier: true })

/**
 * Sends commits in order, one request at a time. A caller that gives up stops the retries but not the request in
 * flight, so that no later request can overtake it. Commits that wait together go as one, and the later offset wins.
 */
export class Committer {
  /** A request or exclusive work is in flight. */
  busy = false
  readonly #config: GroupConfig
  readonly #coordinator: Coordinator
  readonly #clock: Clock
  readonly #host: CommitHost
  readonly #closed = new AbortController()
  #queue: Job[] = []
  #batch: readonly CommitJob[] = []
  #running = false
  #wake: (() => void) | undefined
  #trouble: string | undefined

  constructor(config: GroupConfig, coordinator: Coordinator, clock: Clock, host: CommitHost) {
    this.#config = config
    this.#coordinator = coordinator
    this.#clock = clock
    this.#host = host
  }

  commit<T extends CommittedOffset>(
    read: () => readonly T[],
    acknowledged: (offset: T) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    return this.#enqueue({ read, acknowledged }, signal, this.#config.kafka['default.api.timeout.ms'])
  }

  /** `signal` ends only the wait: once `work` has begun, the caller gets its result. */
  exclusively<T>(work: (member: MemberIdentity) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const waiting = new AbortController()
    const giveUp = (): void => waiting.abort(signal?.reason)
    const begin = (member: MemberIdentity): Promise<T> => {
      signal?.removeEventListener('abort', giveUp)
      return work(member)
    }
    if (signal?.aborted) giveUp()
    signal?.addEventListener('abort', giveUp)
    return this.#enqueue<T>({ work: begin }, waiting.signal).finally(() => signal?.removeEventListener('abort', giveUp))
  }

  /** Resolves once all that was asked for so far has ended, in whatever way. */
  drained(): Promise<void> {
    return this.#enqueue<void>({ barrier: true }).catch(() => {})
  }

  /** The host's standing may have changed. */
  wake(): void {
    this.#wake?.()
  }

  close(reason: HeddleError): void {
    this.#closed.abort(reason)
    for (const job of [...this.#batch, ...this.#queue]) job.reject(reason)
    this.wake()
  }

  #enqueue<T>(details: object, signal?: AbortSignal, timeoutMs?: number): Promise<T> {
    const refusal = [signal, this.#closed.signal].find((one) => one?.aborted)
    if (refusal) return Promise.reject(refusal.reason)
    const { promise, resolve, reject } = Promise.withResolvers<T>()
    let cancelTimer: (() => void) | undefined
    const settling =
      <Value>(settle: (value: Value) => void) =>
      (value: Value): void => {
        job.settled = true
        cancelTimer?.()
        signal?.removeEventListener('abort', abort)
        settle(value)
        this.wake()
      }
    const job = { ...details, settled: false, promise, resolve: settling(resolve), reject: settling(reject) } as Job
    const abort = (): void => job.reject(signal?.reason)
    const expire = (): void => {
      // A join has a deadline of its own, and is waited out.
      if (this.#wake && this.#trouble === undefined) cancelTimer = this.#clock.after(timeoutMs!, expire)
      else {
        const reason = this.#trouble ?? 'the coordinator did not answer'
        job.reject(new HeddleError('HEDDLE_REQUEST_TIMEOUT', `Could not commit in ${timeoutMs} ms: ${reason}`))
      }
    }
    if (timeoutMs !== undefined) cancelTimer = this.#clock.after(timeoutMs, expire)
    signal?.addEventListener('abort', abort)
    this.#queue.push(job)
    if (!this.#running) void this.#run()
    return promise
  }

  async #run(): Promise<void> {
    this.#running = true
    // Never from inside the caller, which may be a listener that membership is in the middle of starting.
    await undefined
    for (let job = this.#queue[0]; job; job = this.#queue[0]) {
      if (job.settled) this.#queue.shift()
      else if ('barrier' in job) job.resolve()
      else if ('work' in job) await this.#runExclusive(job)
      else await this.#runCommits()
    }
    this.#running = false
  }

  #standingChanged(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = () => {
        this.#wake = undefined
        resolve()
      }
    })
  }

  async #inFlight<T>(work: () => Promise<T>): Promise<T> {
    this.busy = true
    try {
      return await work()
    } finally {
      this.busy = false
    }
  }

  /** Says whether any of `jobs` still waits afterwards. A failure rejects them all. */
  async #confirm(jobs: readonly Job[]): Promise<boolean> {
    const over = new AbortController()
    const earlier = this.#trouble
    const onRetry = ({ message }: HeddleError): void => {
      this.#trouble = message
    }
    this.#trouble ??= 'no broker confirmed the topics'
    try {
      const abandoned = Promise.allSettled(jobs.map(({ promise }) => promise))
      await Promise.race([this.#host.confirmTopics({ signal: over.signal, onRetry }), abandoned])
    } catch (error) {
      for (const job of jobs) job.reject(error)
    }
    over.abort()
    this.#trouble = earlier
    return jobs.some((job) => !job.settled)
  }

  #maySend(exclusive: boolean): boolean {
    return typeof this.#host.standing(exclusive) === 'object'
  }

  async #runExclusive(job: ExclusiveJob): Promise<void> {
    if (this.#maySend(true) && !(await this.#confirm([job]))) return
    const standing = this.#host.standing(true)
    if (standing === 'wait') return this.#standingChanged()
    if (standing === 'outside') return job.reject(notAMember(this.#config.groupId))
    await this.#inFlight(() => job.work(standing)).then(job.resolve, job.reject)
    this.#host.idle()
  }

  async #runCommits(): Promise<void> {
    const end = this.#queue.findIndex((job) => !('read' in job))
    const jobs = (this.#queue.splice(0, end < 0 ? this.#queue.length : end) as CommitJob[]).filter(
      (job) => !job.settled,
    )
    this.#batch = jobs
    // A job whose caller has gone stays in its batch: without it, a retry could send an earlier offset after a later one.
    for (let failures = 0; jobs.some((job) => !job.settled);) {
      if (this.#maySend(false) && !(await this.#confirm(jobs))) break
      const standing = this.#host.standing(false)
      if (standing === 'wait') {
        await this.#standingChanged()
        continue
      }
      try {
        if (standing === 'outside') {
          if (failures > 0 || jobs.some((job) => job.read().length > 0)) throw notAMember(this.#config.groupId)
          for (const job of jobs) job.resolve()
        } else if ((await this.#attempt(jobs, standing)) === 'retry') {
          failures++
          if (this.#host.standing(false) === 'outside') continue
          await pause(this.#clock, backoffMs(this.#config, failures - 1), this.#closed.signal)
        }
      } catch (error) {
        for (const job of jobs) job.reject(error)
        this.#host.idle()
      }
    }
    this.#batch = []
    this.#trouble = undefined
  }

  async #attempt(jobs: readonly CommitJob[], member: MemberIdentity): Promise<'retry' | 'done'> {
    const asked = jobs.flatMap((job) => job.read().map((offset) => ({ job, offset, name: partitionName(offset) })))
    const latest = new Map(asked.map((entry) => [entry.name, entry]))
    const errors = new Map<string, HeddleError>()
    const retried = new Set<number>()
    if (latest.size > 0) {
      const offsets = [...latest.values().map(({ offset }) => offset)]
      const reply = await this.#inFlight(() => this.#coordinator.commit(member, offsets, this.#closed.signal))
      const codes = new Map(reply.partitions?.map((one) => [partitionName(one), one.error]))
      for (const { job, offset, name } of latest.values()) {
        const code = codes.get(name) ?? (reply.error || KafkaCode.NETWORK_EXCEPTION)
        const outcome = outcomeOf(code, offset, member)
        if (outcome === 'stored') job.acknowledged(offset)
        else if (outcome === 'retry') retried.add(code)
        else errors.set(name, outcome)
      }
      for (const code of retried) {
        if (code === KafkaCode.UNKNOWN_TOPIC_OR_PARTITION) this.#host.topicMissing()
        if (identityRefusals.includes(code)) this.#host.refused(code, member)
        else this.#trouble = reply.detail ?? kafkaErrorName(code)
      }
      this.#host.idle()
    }
    for (const { job, name } of asked) if (errors.has(name)) job.reject(errors.get(name))
    if (retried.size > 0) return 'retry'
    for (const job of jobs) job.resolve()
    return 'done'
  }
}
