import { State } from '../../protocol/chunk-states.ts'
import type { Call } from '../lanes/call.ts'
import type { Feed } from '../lanes/feed.ts'
import type { Part } from '../lanes/part.ts'

/** Records of one part that wait for the same acknowledgement. It keeps no call, so calls and segments die young. */
export class AwaitedSlots {
  readonly part: Part
  readonly #feed: Feed
  readonly #slots: number[] = []
  #bytes = 0

  constructor({ feed, part }: Call) {
    this.part = part
    this.#feed = feed
    feed.finishing.add()
  }

  add(call: Call): void {
    call.mark(State.handled)
    this.#slots.push(call.slot)
    this.#bytes += call.bytes
  }

  settled(): void {
    this.#feed.finishSlots(this.part, this.#slots, this.#bytes)
    this.#feed.finishing.remove()
  }

  refused(): void {
    this.#feed.finishing.remove()
  }
}
