import { HeddleError, messageOf } from '@heddle/core/errors'
import type { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition, SourceListener } from '@heddle/core/source/owned-partition'
import type { ConsumerRebalanceListener, RebalanceControls } from '@heddle/core/source/rebalance-listener'
import { partitionName, plainPartition, type TopicPartition } from '@heddle/core/topic-partition'
import { abortable, withDeadline } from '@heddle/core/waits'
import type { CommitLoop } from '../commit/commit-loop.ts'
import { unrecorded } from '../commit/unrecorded.ts'
import type { Rebalance } from '../status/processor-status.ts'
import { Assignment, type AssignmentContext } from './assignment.ts'
import { drain } from './drain.ts'
import type { LogEnds } from './log-ends.ts'
import type { OutputSends } from './output-sends.ts'
import { CLOSED, type Pass } from './pass.ts'

/** What a hand-over's commit and listener get after the drain. */
export const COMMIT_GRACE_MS = 4000

export interface OwnershipOptions {
  readonly context: () => AssignmentContext
  readonly source: () => Pick<ChunkSource, 'group'>
  readonly commits: () => Pick<CommitLoop, 'commit' | 'changed'>
  readonly sends: Pick<OutputSends, 'released'>
  readonly listener: ConsumerRebalanceListener
  readonly controls: RebalanceControls
  readonly onAssigned: (added: readonly Assignment[]) => void
  /** The longest that the group waits for a member to give partitions up. */
  readonly rebalanceTimeoutMs: number
}

interface Ending {
  /** Why the last commit failed. */
  readonly failure?: Error | undefined
  /** The records went with their topic, so none will run again. */
  readonly deleted?: boolean
}

/** The partitions that this member owns, and the steps by which it takes them up and gives them away. */
export class Ownership implements SourceListener {
  readonly assignments = new Map<string, Assignment>()
  /** Set under `untilEnd`. */
  ends: LogEnds | undefined
  /** Why the stop left work uncommitted, if it did. */
  stopFailure: HeddleError | undefined
  readonly #options: OwnershipOptions
  readonly #joined = Promise.withResolvers<void>()
  /** Outlives assignments, so that a rebalance does not undo a pause. */
  readonly #paused = new Map<string, boolean>()
  #allPaused = false
  #stopBy = Infinity

  constructor(options: OwnershipOptions) {
    this.#options = options
  }

  /** Resolves after the first rebalance. */
  get joined(): Promise<void> {
    return this.#joined.promise
  }

  /** Those whose progress may be committed. */
  *passes(): Generator<Pass> {
    for (const { pass, mayCommit } of this.assignments.values()) if (mayCommit) yield pass
  }

  setPaused(partitions: readonly TopicPartition[] | undefined, paused: boolean): void {
    if (partitions === undefined) {
      this.#paused.clear()
      this.#allPaused = paused
    }
    for (const partition of partitions ?? []) this.#paused.set(partitionName(partition), paused)
    for (const assignment of this.assignments.values()) assignment.setPaused(this.#isPaused(assignment))
  }

  /** Stops intake at once. The source then revokes everything, which finishes the job. */
  beginStop(): void {
    this.#stopBy = performance.now() + this.#options.context().drainTimeoutMs
    for (const assignment of this.assignments.values()) {
      if (!assignment.leaving) assignment.pass.limit('drain', CLOSED)
      assignment.leaving = true
    }
  }

  /** For what a stop that was cut short has left. */
  dropAll(): void {
    const left = [...this.assignments.values()]
    if (left.length > 0) this.#release('lost', left, performance.now())
  }

  async assigned(partitions: readonly OwnedPartition[]): Promise<void> {
    const startedAt = performance.now()
    const context = this.#options.context()
    const added = partitions.map((owned) => new Assignment(owned, context))
    for (const assignment of added) {
      this.assignments.set(assignment.name, assignment)
      if (this.#isPaused(assignment)) assignment.setPaused(true)
    }
    try {
      await this.ends?.apply(added)
      await this.#options.listener.onPartitionsAssigned?.(partitions.map(plainPartition), this.#options.controls)
    } catch (cause) {
      // It may have been about to seek, so going on from the group's offsets could be wrong.
      const failure = new HeddleError('HEDDLE_CALLBACK_FAILED', `onPartitionsAssigned threw: ${messageOf(cause)}`, {
        cause,
      })
      return context.fail(cause instanceof HeddleError ? cause : failure)
    }
    if (this.#stopBy === Infinity) for (const { pass } of added) pass.limit('assigning', undefined)
    this.#options.commits().changed()
    this.#options.onAssigned(added)
    this.#report('assigned', partitions, startedAt, 0)
    this.#joined.resolve()
  }

  async revoked(partitions: readonly OwnedPartition[], eviction: AbortSignal): Promise<void> {
    const startedAt = performance.now()
    const { drainTimeoutMs, pool, committer, delivery } = this.#options.context()
    const leaving = this.#find(partitions)
    for (const assignment of leaving) assignment.leaving = true
    const passes = leaving.map(({ pass }) => pass)
    const timeoutMs = Math.min(drainTimeoutMs, this.#stopBy - startedAt, this.#options.rebalanceTimeoutMs * 0.6)
    const timeLeft = (): number => Math.max(startedAt + timeoutMs - performance.now(), 0)
    const drainAll = (): Promise<Pass[]> =>
      drain(passes, { timeoutMs: timeLeft(), signal: eviction, threads: () => pool.threads, committer })
    const recordable = await drainAll()
    for (const pass of passes) if (pass.stage === 'running') pass.stage = 'drained'
    const late = (): Error => new HeddleError('HEDDLE_REQUEST_TIMEOUT', 'The hand-over ran out of time.')
    await withDeadline(timeLeft() + COMMIT_GRACE_MS, late, [eviction], async (deadline) => {
      let failure = await this.#commit(deadline)
      // A commit since the drain may have been the first to learn how little metadata the broker takes.
      const misjudged = delivery === 'at-least-once' && !recordable.every((pass) => committer.canRecord(pass))
      if (misjudged && failure === undefined) failure = await drainAll().then(() => this.#commit(deadline))
      for (const assignment of leaving) assignment.drop()
      await this.#tell('onPartitionsRevoked', partitions, deadline)
      this.#release('revoked', leaving, startedAt, { failure })
    })
  }

  async lost(partitions: readonly OwnedPartition[], deleted = false): Promise<void> {
    const { listener } = this.#options
    this.#release('lost', this.#find(partitions), performance.now(), { deleted })
    await this.#tell(listener.onPartitionsLost ? 'onPartitionsLost' : 'onPartitionsRevoked', partitions, undefined)
  }

  changed(owned: OwnedPartition): void {
    this.#find([owned])[0]?.changed()
  }

  rewound(owned: OwnedPartition): void {
    this.#find([owned])[0]?.rewound()
  }

  failed(error: HeddleError): void {
    this.#options.context().fail(error)
  }

  async #commit(deadline: AbortSignal): Promise<Error | undefined> {
    try {
      await this.#options.commits().commit(deadline)
      return undefined
    } catch (error) {
      return error as Error
    }
  }

  async #tell(
    method: keyof ConsumerRebalanceListener,
    partitions: readonly OwnedPartition[],
    deadline: AbortSignal | undefined,
  ): Promise<void> {
    const { listener, controls } = this.#options
    try {
      await abortable(Promise.resolve(listener[method]?.(partitions.map(plainPartition), controls)), deadline)
    } catch (error) {
      this.#options.context().reporter.trouble(`${method} failed`, error)
    }
  }

  #release(
    kind: 'revoked' | 'lost',
    assignments: readonly Assignment[],
    startedAt: number,
    { failure, deleted }: Ending = {},
  ): void {
    const { delivery, reporter, committer } = this.#options.context()
    const owned = assignments.filter((assignment) => this.assignments.get(assignment.name) === assignment)
    let repeats = 0
    let mayLose = false
    for (const assignment of owned) {
      assignment.leaving = true
      assignment.drop()
      this.assignments.delete(assignment.name)
      this.ends?.released(assignment)
      const { pass } = assignment
      const { started, unstarted, unsure } = unrecorded(pass)
      if (delivery === 'at-most-once') {
        reporter.lost(assignment.owned, pass.progress.started(), undefined, unstarted)
        mayLose ||= !deleted && (unstarted > 0 || unsure)
      } else if (!deleted) repeats += started
    }
    if (!deleted) this.#options.sends.released(owned)
    if (this.#stopBy < Infinity && (repeats > 0 || mayLose)) {
      const harm = mayLose
        ? 'records that it had not started may be lost'
        : `up to ${repeats} ${repeats === 1 ? 'record' : 'records'} will run again`
      if (failure !== undefined) this.#failStop(harm, `its last commit failed: ${failure.message}`, failure)
      else if (kind === 'lost') this.#failStop(harm, 'its partitions were lost')
      // The last commit leaves a broken pass out, and so succeeds.
      else if (owned.some(({ pass }) => committer.hasForfeited(pass)))
        this.#failStop(harm, 'an aborted transaction, a dead thread or a damaged batch discarded their outputs')
    }
    const partitions = owned.map((each) => each.owned)
    if (partitions.length > 0) this.#report(kind, partitions, startedAt, repeats)
  }

  #failStop(harm: string, why: string, cause?: Error): void {
    const message = `The processor stopped, and ${harm}, because ${why}`
    this.stopFailure ??= new HeddleError('HEDDLE_UNCLEAN_STOP', message, { cause })
  }

  #report(kind: Rebalance['kind'], partitions: readonly TopicPartition[], startedAt: number, repeats: number): void {
    const { generation } = this.#options.source().group
    const durationMs = Math.round(performance.now() - startedAt)
    const rebalance = {
      at: Date.now(),
      kind,
      generation,
      partitions: partitions.map(plainPartition),
      durationMs,
      repeats,
    }
    this.#options.context().reporter.rebalanced(rebalance)
  }

  #find(partitions: readonly OwnedPartition[]): Assignment[] {
    return partitions.flatMap((owned) => {
      const assignment = this.assignments.get(partitionName(owned))
      return assignment?.owned === owned ? [assignment] : []
    })
  }

  #isPaused({ name }: Assignment): boolean {
    return this.#paused.get(name) ?? this.#allPaused
  }
}
