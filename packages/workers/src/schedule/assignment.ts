import { invalidOption } from '@heddle/core/config/parse-options'
import { HeddleError } from '@heddle/core/errors'
import { Refetches } from '@heddle/core/fetch/refetches'
import type { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition, SeekTarget } from '@heddle/core/source/owned-partition'
import { partitionName, plainPartition } from '@heddle/core/topic-partition'
import { settlesWithin } from '@heddle/core/waits'
import PQueue from 'p-queue'
import type { Committer, ResumePoint } from '../commit/committer.ts'
import { Ledger } from '../commit/ledger.ts'
import type { Pool } from '../pool/pool.ts'
import type { Death } from '../pool/slot.ts'
import type { Thread } from '../pool/thread.ts'
import { decodeOffsetMap, EMPTY_MAP, type OffsetMap } from '../progress/offset-map.ts'
import type { FailureReport, UnreadableBatch } from '../protocol/messages.ts'
import type { Delivery } from '../protocol/settings.ts'
import { PartitionWatch } from '../status/partition-watch.ts'
import type { Reporter } from '../status/reporter.ts'
import { drain } from './drain.ts'
import { type CeilingName, CLOSED, Pass, type PassContext } from './pass.ts'
import { Suspects } from './suspects.ts'

export interface AssignmentContext extends PassContext {
  readonly source: Pick<ChunkSource, 'listOffsets'>
  readonly pool: Pool
  readonly committer: Committer
  readonly reporter: Reporter
  readonly delivery: Delivery
  readonly drainTimeoutMs: number
  /** How long a seek waits for its target to be looked up. */
  readonly lookUpTimeoutMs: number
  /** By the id of their current pass. */
  readonly feeds: Map<number, Assignment>
}

/** One assignment of a partition to this member: a series of passes, one at a time. */
export class Assignment {
  readonly owned: OwnedPartition
  readonly name: string
  pass!: Pass
  watch!: PartitionWatch
  /** Why it has stopped until someone seeks past the cause. */
  unreadable: UnreadableBatch | undefined
  /** Why it has stopped at a cut in the log. Unlike the source's error, it outlasts a new pass that nobody asked for. */
  truncation: HeddleError | undefined
  /** It is being given up, and starts no new pass. */
  leaving = false
  readonly #context: AssignmentContext
  readonly #ledger: Ledger
  readonly #suspects = new Suspects()
  readonly #changes = new PQueue({ concurrency: 1 })
  #deaths: Death[] = []
  #refetches = new Refetches()
  #sought = false

  constructor(owned: OwnedPartition, context: AssignmentContext) {
    const { committed } = owned
    this.owned = owned
    this.name = partitionName(owned)
    this.#context = context
    this.#ledger = new Ledger(committed)
    const skip = committed === undefined ? EMPTY_MAP : decodeOffsetMap(committed.offset, committed.metadata)
    this.#begin(skip, [['assigning', CLOSED], ...(context.delivery === 'at-most-once' ? this.#uncommitted() : [])])
  }

  /** A seek or a restart is about to replace its pass. */
  get changing(): boolean {
    return this.#changes.pending > 0
  }

  /** Until `onPartitionsAssigned` has returned, the position counts only if a seek has chosen it. */
  get mayCommit(): boolean {
    return this.pass.stage !== 'dropped' && (this.#sought || !this.pass.ceilings.has('assigning'))
  }

  setPaused(paused: boolean): void {
    this.pass.limit('pause', paused ? CLOSED : undefined)
    if (paused) this.owned.pause()
    else if (this.unreadable === undefined) this.owned.resume()
  }

  failed(failure: FailureReport): void {
    this.watch.failed(failure)
    this.#context.reporter.failed(this.owned, failure)
    if (this.watch.isTroubled) this.#context.inflated.excuse(this.pass.memory)
  }

  /** Finishes what runs, then goes on from `target` as if nothing beyond it had been done. */
  async seek(target: SeekTarget): Promise<void> {
    const move = (): Pass => {
      this.#sought = true
      this.#forget()
      this.#replace(target, EMPTY_MAP, this.#uncommitted())
      return this.pass
    }
    const unused = this.pass.threads.size === 0 && !this.leaving && !this.changing
    if (unused && !this.#mayBePastEnd(target)) return this.#awaitPosition(move())
    const passWhenAsked = this.pass
    const moved = await this.#changes.add(async () => {
      if (this.#mayBePastEnd(target)) await this.#refusePastEnd(target as bigint)
      // A restart may have been ahead in the queue.
      this.#refuseToSkipForfeited(passWhenAsked, target)
      await this.#wind(this.pass)
      this.#expectOwned()
      this.#refuseToSkipForfeited(this.pass, target)
      return move()
    })
    await this.#awaitPosition(moved)
  }

  /** The source has news of the partition. */
  changed(): void {
    const { truncatedAt, error } = this.owned
    if (truncatedAt !== undefined) {
      this.truncation = error
      this.pass.limit('truncated', truncatedAt)
    }
    this.pass.pull()
  }

  /** The log was cut below what has been read, so offsets from there on name other records now. */
  rewound(): void {
    const { position } = this.owned
    const lowest = this.#context.delivery === 'exactly-once' ? this.pass.durable : this.pass.progress.lowest()
    const unfinishedBelow = lowest !== undefined && position !== undefined && lowest < position
    this.#forget()
    if (this.leaving) this.drop()
    else this.#replace(unfinishedBelow ? lowest : undefined, EMPTY_MAP, this.#uncommitted())
  }

  threadDied(death: Death): void {
    if (!this.pass.threads.has(death.thread)) return
    this.#deaths.push(death)
    this.pass.break()
  }

  cannotRead(batch: UnreadableBatch): void {
    this.pass.stopDispatching()
    if (this.#refetches.allow(batch.error.code, batch.offset)) {
      this.pass.break()
      return
    }
    this.unreadable = batch
    this.owned.pause()
    this.#context.reporter.halted(this.owned, batch.error)
  }

  /** Drops what is fetched and not finished, and fetches it again. A seek that is under way makes this needless. */
  restart(pass: Pass = this.pass): Promise<void> {
    return this.#changes.add(() => this.#restart(pass)).catch(this.#context.fail)
  }

  /** The same, without waiting for what runs. */
  restartAtOnce(): void {
    this.pass.break()
    this.drop()
    // A write that a handler has buffered must not land after the next pass's, which may run on another thread.
    for (const thread of this.pass.threads) {
      const flushed = thread.link.ask('flush', [], [plainPartition(this.owned)]).catch(() => {})
      this.#context.leftovers.add(this.name, thread, flushed)
    }
  }

  drop(): void {
    this.#context.feeds.delete(this.pass.id)
    this.pass.drop()
  }

  /** Fetches again from the lowest record that must still run. The same steps as a hand-over, within one process. */
  async #restart(pass: Pass): Promise<void> {
    if (pass !== this.pass || this.leaving) return
    const { offset, skip } = await this.#wind(pass)
    if (pass !== this.pass || this.leaving) return
    const { reporter, delivery } = this.#context
    if (delivery === 'at-most-once') reporter.lost(this.owned, pass.progress.started(), this.#deaths.at(-1)?.error)
    this.#suspects.investigate(pass, this.#deaths, offset ?? 0n)
    this.#replace(offset ?? this.owned.position, { ranges: skip, epoch: pass.progress.epoch }, [])
    this.pass.firstOffset = pass.firstOffset
    this.pass.resumedAt = offset
  }

  /** Until a target has become an offset, no commit can store it, and `'latest'` would pass what is written meanwhile. */
  async #awaitPosition(pass: Pass): Promise<void> {
    const found = (): boolean => this.owned.position !== undefined
    if (found()) return
    const inTime = await settlesWithin(this.#context.lookUpTimeoutMs, pass.until(found))
    this.#expectOwned('during the seek, which its last commit may or may not hold')
    if (inTime) return
    const message = `The seek of ${this.name} has not found its offset in time. The partition waits until it has; see status().`
    throw new HeddleError('HEDDLE_REQUEST_TIMEOUT', message, { cause: this.owned.error })
  }

  /** A seek in `onPartitionsAssigned` stands in for the group's offset, so the reset policy decides, as for that. */
  #mayBePastEnd(target: SeekTarget): boolean {
    return typeof target === 'bigint' && target > (this.owned.endOffset ?? 0n) && !this.pass.ceilings.has('assigning')
  }

  /** Left to the reset policy, a mistyped offset would replay the whole partition. */
  async #refusePastEnd(target: bigint): Promise<void> {
    this.#expectOwned()
    const [end] = await this.#context.source.listOffsets([this.owned], 'latest')
    if (target <= end!.offset) return
    throw invalidOption(
      `The seek of ${this.name} to offset ${target} was not made: its readable log ends at offset ${end!.offset}.`,
    )
  }

  #expectOwned(when = 'before the seek'): void {
    if (this.leaving) throw new HeddleError('HEDDLE_INVALID_STATE', `${this.name} was given up ${when}.`)
  }

  /** The caller has seen those records finish, and does not mean to skip their outputs. The pass's restart remakes them. */
  #refuseToSkipForfeited(pass: Pass, target: SeekTarget): void {
    if (!this.#context.committer.hasForfeited(pass)) return
    if (target === 'earliest' || (typeof target === 'bigint' && target <= pass.durable!)) return
    const message =
      `The seek of ${this.name} was not made, because the outputs of finished records could not be committed. ` +
      `They run again from offset ${pass.durable}; seek again once they have.`
    throw new HeddleError('HEDDLE_TRANSACTION_ABORTED', message)
  }

  async #wind(pass: Pass): Promise<ResumePoint> {
    const { drainTimeoutMs, pool, committer } = this.#context
    const threads = (): Thread[] => pool.threads.filter((thread) => pass.threads.has(thread))
    await drain([pass], { timeoutMs: drainTimeoutMs, signal: pass.signal, threads })
    return committer.resumePoint(pass)
  }

  #replace(target: SeekTarget | undefined, skip: OffsetMap, reset: [CeilingName, bigint][]): void {
    const lifted: CeilingName[] = this.truncation ? ['drain', 'broken'] : ['drain', 'broken', 'truncated']
    const kept = [...this.pass.ceilings].filter(([name]) => !lifted.includes(name))
    this.drop()
    if (target !== undefined) this.owned.seek(target)
    this.#deaths = []
    this.unreadable = undefined
    if (!this.pass.ceilings.has('pause')) this.owned.resume()
    this.#begin(skip, [...kept, ...reset])
    this.pass.pull()
  }

  #begin(skip: OffsetMap, ceilings: [CeilingName, bigint][]): void {
    const context = this.#context
    const onBroken = (pass: Pass): void => void this.restart(pass)
    this.pass = new Pass(
      { owned: this.owned, ledger: this.#ledger, suspects: this.#suspects, skip, ceilings, onBroken },
      context,
    )
    this.watch = new PartitionWatch()
    context.feeds.set(this.pass.id, this)
  }

  #forget(): void {
    this.truncation = undefined
    this.#suspects.clear()
    this.#refetches = new Refetches()
  }

  /**
   * At most once, nothing may start at a new position until a commit has passed it. Exactly once, not until one has
   * stored it: a replay that ended at the group's old offset would seem to have nothing to commit.
   */
  #uncommitted(): [CeilingName, bigint][] {
    return this.#context.delivery === 'at-least-once' ? [] : [['committed', CLOSED]]
  }
}
