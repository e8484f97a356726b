import type { Segment, SegmentPlace } from '@heddle/core/records/segment'
import { ChunkStates } from '../../protocol/chunk-states.ts'
import type { Blame, PartJob, PartStage, Piece } from '../../protocol/messages.ts'
import type { OpenedChunk } from './opened-chunk.ts'
import { openPiece } from './piece.ts'

/** This thread's records of one chunk, with a cursor over those that it has not taken up yet. */
export class Part {
  readonly id: number
  readonly position: number
  readonly slots: Uint8Array
  readonly limit: Int32Array
  readonly blames: ReadonlyMap<number, Blame> | undefined
  /** The segment under the cursor, if one is open. */
  segment: Segment | undefined = undefined
  /** Of the segment's records, in key order. Negative where `orderBy` threw. */
  lanes: Float64Array | undefined = undefined
  cursor = 0
  /** The cursor has passed the last record. */
  exhausted = false
  unhandled = 0
  unfinished = 0
  /** The size of the records that are taken up and unfinished. */
  callBytes = 0
  /** What the main thread was last told. */
  stage: PartStage | undefined = undefined
  reportedBytes = 0
  readonly #place: SegmentPlace
  #source: OpenedChunk | Piece[] | undefined

  constructor(job: PartJob, position: number, open: (slots: Uint8Array) => OpenedChunk | Piece[]) {
    const states = new ChunkStates(job.states)
    this.id = job.part
    this.position = position
    this.slots = states.slots
    this.limit = states.limit
    this.blames = job.blames
    this.#place = { topic: job.topic, partition: job.partition, baseOffset: job.baseOffset }
    this.#source = open(states.slots)
  }

  /** No segment is left to open. */
  get read(): boolean {
    return this.#source === undefined
  }

  /** Its next segment would be inflated only to wait for the limit to rise. */
  get waitsUnopened(): boolean {
    const source = this.#source!
    return !Array.isArray(source) && source.waitsAt(this.limit[0]!)
  }

  get retainedBytes(): number {
    return this.callBytes + (this.segment?.size ?? 0)
  }

  openNext(): void {
    const source = this.#source!
    this.cursor = 0
    if (Array.isArray(source)) {
      const { segment, lanes } = openPiece(source.shift()!, this.#place)
      this.segment = segment
      this.lanes = lanes
    } else {
      this.segment = source.next()
    }
    if (Array.isArray(source) ? source.length === 0 : source.done) this.#source = undefined
  }
}
