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

/** Chooses what a thread runs next: retries and closed batches, then lanes that came free, then new records. */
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

  constructor({ settings, main, batch, notify }: SchedulerOptions) {
    this.settings = settings
    this.main = main
    this.notify = notify
    this.gate = new ReadGate(settings.maxBufferedBytes / settings.threads)
    this.batcher = new Batcher(batch, (closed) => this.offer(closed))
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
      const call = (this.#lanes.size > 0 ? this.#fromLanes() : undefined) ?? this.#fromFeeds()
      if (call === undefined) return undefined
      if (!call.feed.handler.batched) {
        call.lane.active++
        return call
      }
      this.batcher.add(call)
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
    else if (allowed > 1 && work.alone) for (const half of work.halve()) this.#ready.push(half)
    else return true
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

  #fromLanes(): Call | undefined {
    for (let lane = this.#lanes.peek(); lane !== undefined; lane = this.#lanes.peek()) {
      const head = lane.active === 0 ? lane.head : undefined
      if (head?.mayStart) {
        if (lane === head.feed.serial) this.listFeed(head.feed)
        // The lane stays in front, so that a forming batch can take more of it.
        return lane.shift()
      }
      this.#lanes.shift()
      if (head === undefined) lane.listed = false
      else head.feed.park(lane)
    }
    return undefined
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
