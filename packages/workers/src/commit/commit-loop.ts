import { HeddleError, messageOf } from '@heddle/core/errors'
import type { Reporter } from '../status/reporter.ts'
import type { CommitPolicy } from './commit-policy.ts'
import type { Committer } from './committer.ts'

const TICK_MS = 10
const PAUSE_AFTER_FAILURE_MS = 200

export interface CommitLoopOptions {
  readonly policy: CommitPolicy
  readonly committer: Committer
  readonly reporter: Pick<Reporter, 'committed' | 'commitFailed'>
  /** Records handled since the start. */
  readonly handled: () => number
  /** Whether any partition has unfinished records, whose progress nothing else would announce. */
  readonly busy: () => boolean
  readonly fail: (error: unknown) => void
}

/** Asks the policy when to commit. It keeps no timer while nothing is happening. */
export class CommitLoop {
  /** Set from a failed commit until the next that succeeds. */
  waitingFor: string | undefined
  readonly #options: CommitLoopOptions
  readonly #underWay = new Set<Promise<void>>()
  #timer: NodeJS.Timeout | undefined
  #changed = false
  #demanded = false
  #stopped = false
  #startedAt = performance.now()
  #notBefore = 0
  #handledBefore = 0
  #chunks = 0

  constructor(options: CommitLoopOptions) {
    this.#options = options
  }

  get sync(): boolean {
    return this.#options.policy.mode === 'sync'
  }

  /** There may be something new to commit. */
  changed(): void {
    this.#changed = true
    if (!this.#stopped) this.#timer ??= setInterval(() => this.#consider(), TICK_MS)
  }

  chunkFinished(): void {
    this.#chunks++
    this.#considerNow()
  }

  /** Work is waiting for a commit, whatever the policy says. */
  demand(): void {
    this.#demanded = true
    this.#considerNow()
  }

  /** Resolves when no commit is under way. */
  async quiet(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay)
  }

  commit(signal?: AbortSignal): Promise<void> {
    const commit = this.#commit(signal).finally(() => {
      this.#underWay.delete(commit)
      this.#consider()
    })
    this.#underWay.add(commit)
    return commit
  }

  stop(): void {
    this.#stopped = true
    this.#sleep()
  }

  async #commit(signal: AbortSignal | undefined): Promise<void> {
    const { committer, reporter, handled, busy, fail } = this.#options
    const demanded = this.#demanded
    this.#startedAt = performance.now()
    this.#handledBefore = handled()
    this.#chunks = 0
    this.#demanded = false
    this.#changed = false
    if (busy()) this.changed()
    try {
      const offsets = await committer.commit(signal)
      this.waitingFor = undefined
      if (offsets.length > 0) reporter.committed(offsets)
      else if (this.#changed) this.#rest(TICK_MS, demanded)
    } catch (error) {
      this.waitingFor = `a commit to succeed: ${messageOf(error)}`
      this.changed()
      this.#rest(PAUSE_AFTER_FAILURE_MS, true)
      if ((error as { code?: unknown }).code === 'HEDDLE_AUTHORIZATION') fail(error)
      throw reporter.commitFailed(error)
    }
  }

  /** Waits for the timer, since asking again at once would spin without ever reaching the event loop. */
  #rest(ms: number, demanded: boolean): void {
    this.#notBefore = performance.now() + ms
    this.#demanded ||= demanded
  }

  #considerNow(): void {
    this.#notBefore = 0
    this.changed()
    this.#consider()
  }

  #consider(): void {
    if (this.#stopped || this.#underWay.size > 0) return
    if (!this.#changed) this.#sleep()
    else if (performance.now() >= this.#notBefore && (this.#demanded || this.#isDue())) this.commit().catch(() => {})
  }

  #isDue(): boolean {
    const { policy, handled, fail } = this.#options
    const ms = performance.now() - this.#startedAt
    try {
      return policy.shouldCommit({ ms, records: handled() - this.#handledBefore, chunks: this.#chunks })
    } catch (cause) {
      fail(new HeddleError('HEDDLE_CALLBACK_FAILED', `The commit policy threw: ${messageOf(cause)}`, { cause }))
      return false
    }
  }

  #sleep(): void {
    clearInterval(this.#timer)
    this.#timer = undefined
  }
}
