import type { Segment } from '@heddle/core/records/segment'
import type { Failure } from '../../failures/retry-choice.ts'
import type { Feed } from './feed.ts'
import type { Lane } from './lane.ts'
import type { Part } from './part.ts'

/** What a record that waits costs beside its bytes: its index row, its call and its lane. */
const CALL_OVERHEAD_BYTES = 200

/** A record that a thread has taken up and not yet finished. It is decoded anew for each attempt. */
export class Call {
  readonly feed: Feed
  readonly part: Part
  readonly slot: number
  lane: Lane
  segment: Segment
  index: number
  attempts = 0
  /** It runs with nothing beside it on the thread. */
  alone = false
  /** A failure from outside the handler's call, judged when the record's turn comes. */
  failure: Failure | undefined = undefined
  /** The call behind this one in its lane. */
  next: Call | undefined = undefined

  constructor(feed: Feed, part: Part, lane: Lane, segment: Segment, index: number, slot: number) {
    this.feed = feed
    this.part = part
    this.lane = lane
    this.segment = segment
    this.index = index
    this.slot = slot
  }

  get offset(): bigint {
    return this.segment.offset(this.index)
  }

  /** Its offset, counted from the feed's first. Cheaper to compare than a bigint. */
  get position(): number {
    return this.part.position + this.slot
  }

  /** What it counts for while it is unfinished. */
  get bytes(): number {
    return this.segment.recordBytes(this.index) + CALL_OVERHEAD_BYTES
  }

  get mayStart(): boolean {
    return this.slot < this.part.limit[0]!
  }

  /** The main thread has taken its last look at a dropped feed, or is about to. */
  mark(state: number): void {
    if (!this.feed.dropped) this.part.slots[this.slot] = state
  }
}

/** Calls for one `handleBatch`, each lane's in order. Their lanes are held for as long as the batch exists. */
export class Batch {
  readonly calls: readonly Call[]
  /** Later records of the same lane, which run when this batch is through. Only a batch of one lane has them. */
  readonly successor: Batch | undefined
  /** Of its records, as `maxBytes` counts them. */
  readonly bytes: number

  constructor(calls: readonly Call[], successor?: Batch, bytes?: number) {
    this.calls = calls
    this.successor = successor
    this.bytes = bytes ?? calls.reduce((sum, call) => sum + call.segment.recordBytes(call.index), 0)
  }

  get alone(): boolean {
    return this.calls.some((call) => call.alone)
  }

  /** Each lane's calls. */
  get lanes(): Call[][] {
    return [...Map.groupBy(this.calls, (call) => call.lane).values()]
  }

  /** Halves it: by lanes, so that the halves are independent, or within its one lane. Returns those that may run now. */
  halve(): Batch[] {
    const lanes = this.lanes
    if (lanes.length > 1) return halves(lanes).map((half) => new Batch(half.flat()))
    return [chain(halves(this.calls), this.successor)!]
  }
}

export type Work = Call | Batch

/** Batches that run one after another, and then `last`. */
export function chain(runs: readonly (readonly Call[])[], last: Batch | undefined): Batch | undefined {
  return runs.reduceRight((successor, calls) => (calls.length > 0 ? new Batch(calls, successor) : successor), last)
}

function halves<T>(items: readonly T[]): T[][] {
  const middle = items.length >> 1
  return [items.slice(0, middle), items.slice(middle)]
}
