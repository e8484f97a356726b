import type { Segment } from '@heddle/core/records/segment'
import { State } from '../../protocol/chunk-states.ts'
import { reviveError } from '../../protocol/error-report.ts'
import type { Link } from '../../protocol/link.ts'
import type { MainApi, PartJob, PartStage } from '../../protocol/messages.ts'
import type { WorkerSettings } from '../../protocol/settings.ts'
import type { LoadedHandler } from '../loaded-handler.ts'
import { Call, type Work } from './call.ts'
import { Fifo } from './fifo.ts'
import { Lane } from './lane.ts'
import { LaneTable } from './lane-table.ts'
import { OpenedChunk } from './opened-chunk.ts'
import { Part } from './part.ts'
import type { ReadGate } from './read-gate.ts'
import { Tally } from './tally.ts'

/** What a feed needs from its thread. */
export interface FeedHost {
  readonly settings: WorkerSettings
  readonly main: Link<MainApi>
  readonly gate: ReadGate
  listFeed(feed: Feed): void
  listLane(lane: Lane): void
  offer(work: Work): void
  /** There is new work, and perhaps nobody running to notice. */
  notify(): void
}

/** One pass over a partition in this thread: takes up its records in order, and sorts them into lanes. */
export class Feed {
  readonly id: number
  readonly handler: LoadedHandler
  readonly origin: bigint
  /** Calls that are in the user's code. */
  readonly running = new Tally()
  /** Calls that wait for an acknowledgement or a `finishAfter`. */
  readonly finishing = new Tally()
  readonly lanes = new LaneTable()
  /** Parts with a record that is not finished. */
  readonly parts = new Set<Part>()
  /** In partition order, the only lane. */
  readonly serial: Lane | undefined
  listed = false
  dropped = false
  /** It holds too many outputs for a transaction, and takes up nothing new. */
  full = false
  readonly #host: FeedHost
  readonly #unread = new Fifo<Part>()
  #current: Part | undefined = undefined
  #parked: (Lane | Work)[] = []

  constructor(first: PartJob, handler: LoadedHandler, host: FeedHost) {
    this.id = first.feed
    this.origin = first.baseOffset
    this.handler = handler
    this.#host = host
    this.serial = host.settings.ordering === 'partition' ? new Lane(0) : undefined
  }

  get inSegment(): boolean {
    return this.#current?.segment !== undefined
  }

  add(job: PartJob): void {
    const { settings, main } = this.#host
    const part = new Part(job, Number(job.baseOffset - this.origin), (slots) =>
      'pieces' in job
        ? [...job.pieces]
        : new OpenedChunk(job.chunk, slots, settings.read, (batch) => main.tell('unreadable', this.id, batch)),
    )
    this.parts.add(part)
    this.#unread.push(part)
    this.#host.listFeed(this)
    this.#host.notify()
  }

  /** The next record whose lane is free. Those of busy keys are queued in their lanes on the way. */
  pull(): Call | undefined {
    if (this.full || this.dropped || (this.serial !== undefined && !this.serial.free)) return this.#stall()
    for (;;) {
      const part = this.#current
      const segment = part?.segment
      if (part === undefined || segment === undefined) {
        if (this.#openSegment()) continue
        return undefined
      }
      const index = part.cursor
      const slot = segment.slot(index)
      const state = part.slots[slot]
      if (state !== State.finished && slot >= part.limit[0]!) return this.#stallAtLimit()
      const call = state === State.finished ? undefined : this.#takeUp(part, segment, index, slot)
      if (state === State.suspect) this.#markSuspect(call!)
      if (++part.cursor === segment.count) this.#closeSegment(part)
      if (call === undefined) continue
      if (call.lane.free) return call
      call.lane.append(call)
    }
  }

  /**
   * The shortcut for `handled` and `pull` in the middle of a segment: the next record takes the place of the given one
   * in every count but the unfinished. Changes nothing if it returns undefined.
   */
  follow({ part, lane, segment }: Call): Call | undefined {
    if (lane.members > 1 || segment !== part.segment || this.full) return undefined
    const index = part.cursor
    const slot = segment.slot(index)
    if (index + 1 === segment.count || slot >= part.limit[0]! || part.slots[slot] !== State.waiting) return undefined
    const nextLane = this.serial ?? this.#laneAfter(lane, part.lanes![index]!)
    if (nextLane !== lane) {
      if (nextLane.members > 0) return undefined
      nextLane.members = nextLane.active = 1
      this.lanes.delete(lane)
    }
    const next = new Call(this, part, nextLane, segment, index, slot)
    part.cursor++
    part.unfinished++
    part.callBytes += next.bytes
    return next
  }

  /** The call's lane may move on. */
  handled(call: Call): void {
    const { lane, part } = call
    lane.members--
    if (--lane.active === 0) {
      if (lane.head !== undefined) this.#host.listLane(lane)
      else if (lane === this.serial) this.#host.listFeed(this)
      else if (lane.members === 0) this.lanes.delete(lane)
    }
    if (--part.unhandled === 0 && part.exhausted) this.#reportHandled(part)
  }

  finish(call: Call): void {
    if (this.dropped) return
    const { part } = call
    call.mark(State.finished)
    part.callBytes -= call.bytes
    if (--part.unfinished === 0 && part.exhausted) this.#reportFinished(part)
  }

  /** `finish` for several records of a part, whose calls took `bytes` together. */
  finishSlots(part: Part, slots: readonly number[], bytes: number): void {
    if (this.dropped) return
    for (const slot of slots) part.slots[slot] = State.finished
    part.callBytes -= bytes
    part.unfinished -= slots.length
    if (part.unfinished === 0 && part.exhausted) this.#reportFinished(part)
  }

  /** Takes back a handled call whose `finishAfter` failed. */
  requeue(call: Call): void {
    if (this.dropped) return
    call.mark(State.failed)
    call.part.unhandled++
    call.lane = this.serial ?? this.#lane(call.lane.id)
    call.lane.members++
    call.lane.insert(call)
    this.#host.listLane(call.lane)
    this.#host.notify()
  }

  /** Keeps what may not start yet until the limit rises. */
  park(item: Lane | Work): void {
    if (!this.dropped) this.#parked.push(item)
    this.#stallAtLimit()
  }

  wake(): void {
    const parked = this.#parked
    this.#parked = []
    for (const item of parked) {
      if (item instanceof Lane) {
        item.listed = false
        this.#host.listLane(item)
      } else this.#host.offer(item)
    }
    this.#host.listFeed(this)
    this.#host.notify()
  }

  /** Stops counting against the read gate while a record is between attempts. */
  stuck(): void {
    this.#host.gate.leave(this)
  }

  drop(): void {
    this.dropped = true
    this.#parked = []
    this.#host.gate.leave(this)
  }

  report(part: Part, stage: PartStage): void {
    if (part.stage === 'finished') return
    part.stage = stage
    part.reportedBytes = part.retainedBytes
    this.#host.main.tell('progressed', this.id, part.id, stage, part.reportedBytes)
  }

  /** A feed that cannot use its turn at the gate must pass it on. */
  #stall(): undefined {
    if (this.#current?.segment === undefined || this.full) this.#host.gate.leave(this)
    return undefined
  }

  #stallAtLimit(): undefined {
    this.#host.gate.leave(this)
    if (this.#host.settings.delivery === 'at-most-once') this.#host.main.tell('needsCommit')
    return undefined
  }

  #takeUp(part: Part, segment: Segment, index: number, slot: number): Call {
    const lane = this.serial ?? this.#lane(part.lanes![index]!)
    const call = new Call(this, part, lane, segment, index, slot)
    lane.members++
    part.unhandled++
    part.unfinished++
    part.callBytes += call.bytes
    return call
  }

  #lane(id: number): Lane {
    return this.#host.settings.ordering === 'none' ? new Lane(id) : this.lanes.open(id)
  }

  /** A call that is still finishing may have to find its way back by `lane`'s id. */
  #laneAfter(lane: Lane, id: number): Lane {
    return this.finishing.isZero && this.lanes.rename(lane, id) ? lane : this.#lane(id)
  }

  #markSuspect(call: Call): void {
    call.alone = true
    const blame = call.part.blames?.get(call.slot)
    if (blame === undefined) return
    call.attempts = blame.attempts
    call.failure = { error: reviveError(blame.error), at: blame.at, killedThread: true }
  }

  #openSegment(): boolean {
    this.#current ??= this.#unread.shift()
    const part = this.#current
    if (part === undefined) return false
    // Before the gate: a feed that stalls leaves it, so each one that is queued there would inflate a batch in turn.
    if (part.waitsUnopened) {
      this.#stallAtLimit()
      return false
    }
    // Pieces arrive inflated, and the main thread counts them.
    const gate = this.serial === undefined ? undefined : this.#host.gate
    if (gate?.admits(this) === false) return false
    const isFirstSegment = part.cursor === 0
    part.openNext()
    gate?.opened(this, part.segment?.size ?? 0)
    if (part.read) this.#reportRead(part, isFirstSegment)
    if (part.segment === undefined) this.#closeSegment(part)
    return true
  }

  #closeSegment(part: Part): void {
    part.segment = undefined
    part.lanes = undefined
    if (this.serial !== undefined) this.#host.gate.leave(this)
    if (!part.read) return
    part.exhausted = true
    this.#current = undefined
    if (part.unfinished === 0) this.#reportFinished(part)
    else if (part.unhandled === 0) this.#reportHandled(part)
  }

  /** A part of one segment is mostly finished in the same turn, and one message then says both. */
  #reportRead(part: Part, isOneSegment: boolean): void {
    if (isOneSegment) setImmediate(() => part.stage ?? this.report(part, 'read'))
    else this.report(part, 'read')
  }

  #reportHandled(part: Part): void {
    if (part.unfinished > 0) this.report(part, 'handled')
  }

  #reportFinished(part: Part): void {
    this.parts.delete(part)
    this.report(part, 'finished')
  }
}
