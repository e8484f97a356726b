import type { EncodedOutput } from '@heddle/core/records/write/output-encoder'
import type { Link } from '../../protocol/link.ts'
import type { MainApi } from '../../protocol/messages.ts'
import type { Call } from '../lanes/call.ts'
import type { Feed } from '../lanes/feed.ts'

/** What an `EncodedOutput` and its place in the lists cost. */
const OUTPUT_OVERHEAD_BYTES = 100
const MIN_SHARE_BYTES = 64 * 1024

interface Held {
  /** In the order in which their inputs were handled, which is in order within each lane. */
  outputs: EncodedOutput[]
  positions: number[]
  bytes: number
  askedForCommit: boolean
}

/**
 * Under exactly-once, keeps outputs until their inputs lie below a transaction's offsets. Each feed has a share of its
 * own: with one common limit, two threads could each wait for a record that the other may not start.
 */
export class HeldOutputs {
  readonly #maxBytes: number
  readonly #main: Link<MainApi>
  readonly #byFeed = new Map<Feed, Held>()
  readonly #disordered = new WeakSet<Feed>()

  constructor(maxBytes: number, main: Link<MainApi>) {
    this.#maxBytes = maxBytes
    this.#main = main
  }

  add(output: EncodedOutput, { feed, position }: Call): void {
    if (feed.dropped) return
    let held = this.#byFeed.get(feed)
    if (held === undefined) {
      held = { outputs: [], positions: [], bytes: 0, askedForCommit: false }
      this.#byFeed.set(feed, held)
    }
    held.outputs.push(output)
    held.positions.push(position)
    held.bytes += output.size + OUTPUT_OVERHEAD_BYTES
    const share = this.#share
    feed.full = held.bytes > share
    if (held.bytes < share / 2 || held.askedForCommit) return
    held.askedForCommit = true
    this.#main.tell('needsCommit')
  }

  /** Their records will run again, after later ones of their lanes. */
  withdraw(feed: Feed, positions: ReadonlySet<number>): void {
    this.take(feed, (position) => positions.has(position))
    this.#disordered.add(feed)
  }

  /** Removes the outputs whose inputs' positions pass `test`, and returns them in order. */
  take(feed: Feed, test: (position: number) => boolean): EncodedOutput[] {
    const held = this.#byFeed.get(feed)
    if (held === undefined) return []
    if (this.#disordered.has(feed)) sortByPosition(held)
    const taken: EncodedOutput[] = []
    const kept: Held = { outputs: [], positions: [], bytes: 0, askedForCommit: false }
    held.outputs.forEach((output, i) => {
      if (test(held.positions[i]!)) taken.push(output)
      else {
        kept.outputs.push(output)
        kept.positions.push(held.positions[i]!)
        kept.bytes += output.size + OUTPUT_OVERHEAD_BYTES
      }
    })
    this.#byFeed.set(feed, kept)
    if (feed.full && kept.bytes > this.#share) this.#main.tell('needsCommit')
    else if (feed.full) {
      feed.full = false
      feed.wake()
    }
    return taken
  }

  drop(feed: Feed): void {
    this.#byFeed.delete(feed)
  }

  get #share(): number {
    return Math.max(this.#maxBytes / this.#byFeed.size, MIN_SHARE_BYTES)
  }
}

function sortByPosition(held: Held): void {
  const { outputs, positions } = held
  const order = [...positions.keys()].sort((a, b) => positions[a]! - positions[b]!)
  held.outputs = order.map((i) => outputs[i]!)
  held.positions = order.map((i) => positions[i]!)
}
