import type { Link } from '../../protocol/link.ts'
import type { MainApi } from '../../protocol/messages.ts'
import type { BatchLimits, WorkerSettings } from '../../protocol/settings.ts'
import { Batcher } from './batcher.ts'
import { Batch, Call, chain, type Work } from './call.ts'
import type { Feed, FeedHost } from './feed.ts'
import { Fifo } from './fifo.ts'
import type { Lane } from './lane.ts'
import { ReadGate } from './read-gate.ts'

export interface SchedulerOptions {
  readonly settings: WorkerSettings
  readonly main: Link<MainApi>
  readonly batch: BatchLimits
  readonly notify: () => void
}

/**
 * The records that lanes may start before a new one gets a turn, so that a backlog cannot starve the thread. An even
 * share would queue records behind busy keys faster than their lanes run them.
 */
const LANE_TURNS = 7

/** Chooses what a thread runs next: retries and closed batches, then mostly lanes that came free, then new records. */
export class Scheduler implements FeedHost {
  readonly settings: WorkerSettings
  readonly main: Link<MainApi>
  readonly gate: ReadGate
  readonly batcher: Batcher
  readonly notify: () => void
  readonly #ready = new Fifo<Work>()
  readonly #lanes = new Fifo<Lane>()
  readonly #feeds = new Fifo<Feed>()
  #current: Feed | undefined = undefined
  #turnIsOver = false
  #laneTurns = 0

  constructor({ settings, main, batch, notify }: SchedulerOptions) {
    this.settings = settings
    this.main = main
    this.notify = notify
    this.gate = new ReadGate(settings.maxBufferedBytes / settings.threads)
    this.batcher = new Batcher(batch, (closed) => {
      const first = this.#lanes.peek()
      if (first !== undefined && first.active > 0) this.#sendBack(first)
      this.offer(closed)
    })
  }

  get mayHaveWork(): boolean {
    return this.#current !== undefined || this.#feeds.size + this.#lanes.size + this.#ready.size > 0
  }

  /** Work that may start now. Its lanes are held until each call is handled. */
  take(): Work | undefined {
    for (;;) {
      if (this.#ready.size > 0) {
        const work = this.#ready.shift()!
        if (this.#admit(work)) return work
        continue
      }
      const call = this.#lanes.size > 0 ? this.#fromLanesOrFeeds() : this.#fromFeeds()
      if (call === undefined) return undefined
      if (!call.feed.handler.batched) {
        call.lane.active++
        return call
      }
      this.batcher.add(call)
      // The lanes behind may hold the rest of its failed batch.
      if (call.failure !== undefined && call.lane.head?.failure !== call.failure) this.#sendBack(call.lane)
    }
  }

  /** Queues work that already holds its lanes. */
  offer(work: Work): void {
    this.#ready.push(work)
    this.notify()
  }

  listFeed(feed: Feed): void {
    if (feed.listed) return
    feed.listed = true
    this.#feeds.push(feed)
  }

  listLane(lane: Lane): void {
    if (lane.listed) return
    lane.listed = true
    this.#lanes.push(lane)
  }

  /**
   * Gives the next partition its turn: at the end of the open segment, or else at the next call. A segment that waited
   * for its turn would outlive the young heap, and full collections would follow.
   */
  rotate(): void {
    if (this.#current === undefined) return
    this.#turnIsOver = !this.#turnIsOver && this.#current.inSegment
    if (this.#turnIsOver) return
    this.#feeds.push(this.#current)
    this.#current = undefined
  }

  /** Whether the work may start as it is. If not, it is parked, or queued again in smaller parts. */
  #admit(work: Work): boolean {
    if (work instanceof Call) {
      if (!work.mayStart) work.feed.park(work)
      return work.mayStart
    }
    const allowed = work.calls.filter((call) => call.mayStart).length
    if (allowed < work.calls.length) this.#separate(work)
    else if (allowed > 1 && (work.alone || !this.batcher.fits(work))) {
      for (const half of work.halve()) this.#ready.push(half)
    } else return true
    return false
  }

  /** Lets the records that may start go ahead of those that may not. */
  #separate(batch: Batch): void {
    const lanes = batch.lanes
    const startable: Call[] = []
    const stopped: Call[] = []
    for (const calls of lanes) {
      const cut = calls.findIndex((call) => !call.mayStart)
      if (cut > 0) this.#ready.push(chain([calls.slice(0, cut), calls.slice(cut)], batch.successor)!)
      else for (const call of calls) (cut === 0 ? stopped : startable).push(call)
    }
    if (startable.length > 0) this.#ready.push(new Batch(startable, batch.successor))
    for (const [feed, calls] of Map.groupBy(stopped, (call) => call.feed)) feed.park(new Batch(calls, batch.successor))
  }

  #fromLanesOrFeeds(): Call | undefined {
    if (this.#laneTurns >= LANE_TURNS) {
      this.#laneTurns = 0
      const call = this.#fromFeeds()
      if (call !== undefined) return call
    }
    return this.#fromLanes() ?? this.#fromFeeds()
  }

  #fromLanes(): Call | undefined {
    for (let lane = this.#lanes.peek(); lane !== undefined; lane = this.#lanes.peek()) {
      const head = lane.active === 0 ? lane.head : undefined
      if (head?.mayStart) {
        if (lane === head.feed.serial) this.listFeed(head.feed)
        // A new record among those of a failed batch would cut that batch in two.
        if (head.failure === undefined) this.#laneTurns++
        // The lane stays in front only so that a forming batch can take more of it.
        if (!head.feed.handler.batched) this.#unlistFirstLane()
        return lane.shift()
      }
      if (head === undefined) this.#unlistFirstLane()
      else head.feed.park(this.#lanes.shift()!)
    }
    return undefined
  }

  /** Ends the lane's turn, if it is in front. */
  #sendBack(lane: Lane): void {
    if (lane === this.#lanes.peek()) this.#lanes.push(this.#lanes.shift()!)
  }

  #unlistFirstLane(): void {
    this.#lanes.shift()!.listed = false
  }

  #fromFeeds(): Call | undefined {
    if (this.#turnIsOver && this.#current?.inSegment === false) this.rotate()
    for (;;) {
      this.#current ??= this.#feeds.shift()
      const feed = this.#current
      if (feed === undefined) return undefined
      // Unlisted first, so that a wake-up from inside the pull is not lost.
      feed.listed = false
      const call = feed.pull()
      if (call === undefined || feed.listed) this.#current = undefined
      else feed.listed = true
      if (call !== undefined) return call
    }
  }
}
