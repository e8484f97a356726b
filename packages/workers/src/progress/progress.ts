import { higher, lower } from '@heddle/core/offsets'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import { ChunkStates, State } from '../protocol/chunk-states.ts'
import type { OffsetMap } from './offset-map.ts'
import { type OffsetRange, union } from './offset-range.ts'

type EpochLog = Pick<OwnedPartition, 'latestEpoch' | 'endOfEpoch'>

/** A chunk with an unfinished record. */
export class OpenChunk {
  readonly baseOffset: bigint
  readonly span: number
  /** Undefined until it is sent to a thread. */
  states: ChunkStates | undefined
  #finishedBelow = 0

  constructor(baseOffset: bigint, nextOffset: bigint) {
    this.baseOffset = baseOffset
    this.span = Number(nextOffset - baseOffset)
  }

  get finished(): boolean {
    return this.firstBelow(State.finished) === this.span
  }

  /** The first slot, from `start` on, whose state is below `state`; `span` if there is none. */
  firstBelow(state: number, start = 0): number {
    const slots = this.states?.slots
    if (slots === undefined) return start
    while (this.#finishedBelow < this.span && slots[this.#finishedBelow]! >= State.finished) this.#finishedBelow++
    let slot = Math.max(start, this.#finishedBelow)
    while (slot < this.span && slots[slot]! >= state) slot++
    return slot
  }

  offsetOf(slot: number): bigint {
    return this.baseOffset + BigInt(slot)
  }

  /** The slot of `offset`, kept within the chunk. */
  slotOf(offset: bigint): number {
    return Math.min(Math.max(Number(offset - this.baseOffset), 0), this.span)
  }
}

/**
 * What one pass over a partition has finished. Only chunks with an unfinished record are kept: every other offset
 * below the fetch position is done. Methods that take a `state` count that state and the later ones as done.
 */
export class Progress {
  /** Finished by an earlier pass or owner, and not to be run again. */
  inherited: readonly OffsetRange[]
  /** In offset order. Those that have states come first. */
  readonly #open = new Set<OpenChunk>()
  readonly #log: EpochLog
  readonly #inheritedEpoch: number
  #skippable: readonly OffsetRange[]
  #nextInherited = 0
  #closedUpTo = 0n
  #ceiling: bigint | undefined

  /** Inherited offsets count only for records up to the map's epoch: a later one has replaced what a truncation removed. */
  constructor({ ranges, epoch }: OffsetMap, log: EpochLog) {
    this.inherited = ranges
    this.#skippable = ranges
    this.#inheritedEpoch = epoch
    this.#log = log
  }

  get idle(): boolean {
    return this.#open.size === 0
  }

  /** No record that is done was written in a later leader epoch. */
  get epoch(): number {
    return this.#nextInherited < this.inherited.length ? this.#inheritedEpoch : this.#log.latestEpoch
  }

  add(baseOffset: bigint, nextOffset: bigint): OpenChunk {
    const chunk = new OpenChunk(baseOffset, nextOffset)
    this.#open.add(chunk)
    return chunk
  }

  /** Gives the chunk its shared memory. Call it for chunks in order. */
  activate(chunk: OpenChunk): ChunkStates {
    const states = ChunkStates.allocate(chunk.span)
    const end = chunk.offsetOf(chunk.span)
    if (this.#nextInherited < this.inherited.length) this.#disinheritReplaced()
    for (; this.#nextInherited < this.inherited.length; this.#nextInherited++) {
      const { from, to } = this.inherited[this.#nextInherited]!
      states.slots.fill(State.finished, chunk.slotOf(from), chunk.slotOf(to))
      if (to > end) break
    }
    chunk.states = states
    this.#applyCeiling(chunk)
    return states
  }

  /** Forgets the chunk if it is finished, and says whether it did. */
  close(chunk: OpenChunk): boolean {
    if (!chunk.finished || !this.#open.delete(chunk)) return false
    this.#closedUpTo = higher(this.#closedUpTo, chunk.offsetOf(chunk.span))
    return true
  }

  /** No record at or past `offset` may start. */
  setCeiling(offset: bigint | undefined): void {
    this.#ceiling = offset
    for (const chunk of this.#open) this.#applyCeiling(chunk)
  }

  /** The lowest offset that is not done, if it is below the fetch position. */
  lowest(state: number = State.finished): bigint | undefined {
    for (const chunk of this.#open) {
      const slot = chunk.firstBelow(state)
      if (slot < chunk.span) return chunk.offsetOf(slot)
    }
    return undefined
  }

  /** The offset after the highest record that is done; 0 if there is none. */
  highWater(state: number): bigint {
    for (const chunk of [...this.#open].reverse()) {
      if (chunk.baseOffset < this.#closedUpTo) break
      const slot = chunk.states?.slots.findLastIndex((each) => each >= state && each !== State.empty) ?? -1
      if (slot >= 0) return chunk.offsetOf(slot + 1)
    }
    return this.#closedUpTo
  }

  /** The ranges that are done beyond `lowest`, in order. */
  *doneRanges(state: number): Generator<OffsetRange> {
    const highWater = this.highWater(state)
    let from: bigint | undefined
    for (const gap of this.#notDone(state)) {
      if (gap.from >= highWater) break
      if (from !== undefined && gap.from > from) yield { from, to: gap.from }
      from = gap.to
    }
    if (from !== undefined && highWater > from) yield { from, to: highWater }
    for (const { from, to } of this.inherited.slice(this.#nextInherited)) {
      if (to > highWater) yield { from: higher(from, highWater), to }
    }
  }

  /**
   * The finished ranges that a replay from `lowest` may skip. None is ever taken back, since a commit may list it: a crash
   * in the middle of its replay would leave its lanes there.
   */
  skippableFrom(lowest: bigint): readonly OffsetRange[] {
    this.#skippable = union(this.#skippable, this.#finishedInTurn(lowest)).filter(({ to }) => to > lowest)
    return this.#skippable
  }

  /** The offset below which `count` offsets are unfinished, if the open chunks hold that many. */
  afterUnfinished(count: number): bigint | undefined {
    let left = BigInt(count)
    for (const { from, to } of this.#notDone(State.finished)) {
      if (to - from >= left) return from + left
      left -= to - from
    }
    return undefined
  }

  /** The records that were started and are not finished. */
  *started(): Generator<{ offset: bigint; state: number }> {
    for (const chunk of this.#open) {
      const slots = chunk.states?.slots ?? []
      for (let slot = chunk.firstBelow(State.finished); slot < slots.length; slot++) {
        const state = slots[slot]!
        if (state >= State.running && state < State.finished) yield { offset: chunk.offsetOf(slot), state }
      }
    }
  }

  /** Undefined outside the open chunks. */
  stateOf(offset: bigint): number | undefined {
    for (const chunk of this.#open) {
      if (offset < chunk.baseOffset) break
      if (chunk.slotOf(offset) < chunk.span) return chunk.states?.slots[chunk.slotOf(offset)] ?? State.waiting
    }
    return undefined
  }

  /**
   * They end at the first record that would repeat although its lane has moved on: later records of that lane must then
   * follow it again, or the lane would end on an old one.
   */
  #finishedInTurn(lowest: bigint): OffsetRange[] {
    const finished = [...this.doneRanges(State.finished)]
    // Read second, since threads go on meanwhile: whatever let those finish shows by now.
    const passed = finished.length === 0 ? [] : [...this.doneRanges(State.overtaken)]
    if ((this.stateOf(lowest) ?? State.waiting) >= State.overtaken) return []
    const differs = finished.findIndex(({ from, to }, i) => from !== passed[i]?.from || to !== passed[i].to)
    if (differs < 0) return finished
    return finished.slice(0, finished[differs]!.from === passed[differs]?.from ? differs + 1 : differs)
  }

  #disinheritReplaced(): void {
    const cut = this.#log.endOfEpoch(this.#inheritedEpoch)
    if (cut === undefined || cut >= this.inherited.at(-1)!.to) return
    const belowCut = ({ from, to }: OffsetRange): OffsetRange[] => (from < cut ? [{ from, to: lower(to, cut) }] : [])
    this.inherited = this.inherited.flatMap(belowCut)
    this.#skippable = this.#skippable.flatMap(belowCut)
  }

  *#notDone(state: number): Generator<OffsetRange> {
    for (const chunk of this.#open) {
      const slots = chunk.states?.slots
      for (let start = chunk.firstBelow(state); start < chunk.span;) {
        let end = slots === undefined ? chunk.span : start + 1
        while (end < chunk.span && slots![end]! < state) end++
        yield { from: chunk.offsetOf(start), to: chunk.offsetOf(end) }
        start = chunk.firstBelow(state, end)
      }
    }
  }

  #applyCeiling(chunk: OpenChunk): void {
    if (chunk.states === undefined) return
    Atomics.store(chunk.states.limit, 0, this.#ceiling === undefined ? chunk.span : chunk.slotOf(this.#ceiling))
  }
}
