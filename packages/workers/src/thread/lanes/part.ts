import { Segment } from '@heddle/core/records/segment'
import { ChunkStates } from '../../protocol/chunk-states.ts'
import type { Blame, PartJob, PartStage, Piece } from '../../protocol/messages.ts'
import type { OpenedChunk } from './opened-chunk.ts'

/** This thread's records of one chunk, with a cursor over those that it has not taken up yet. */
export class Part {
  readonly id: number
  readonly position: number
  readonly slots: Uint8Array
  readonly limit: Int32Array
  readonly blames: ReadonlyMap<number, Blame> | undefined
  /** The segment under the cursor, if one is open. */
  segment: Segment | undefined = undefined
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
  #source: OpenedChunk | Piece[] | undefined

  constructor(job: PartJob, position: number, open: (slots: Uint8Array) => OpenedChunk | Piece[]) {
    const states = new ChunkStates(job.states)
    this.id = job.part
    this.position = position
    this.slots = states.slots
    this.limit = states.limit
    this.blames = job.blames
    this.#source = open(states.slots)
  }

  /** No segment is left to open. */
  get read(): boolean {
    return this.#source === undefined
  }

  get retainedBytes(): number {
    return this.callBytes + (this.segment?.size ?? 0)
  }

  openNext(): void {
    const source = this.#source!
    this.cursor = 0
    if (Array.isArray(source)) {
      const piece = renewed(source.shift()!)
      this.segment = new Segment(piece)
      this.lanes = piece.lanes
    } else {
      this.segment = source.next()
    }
    if (Array.isArray(source) ? source.length === 0 : source.done) this.#source = undefined
  }
}

/**
 * The same memory under a new object. The old one may have aged while it waited, and would then keep the memory until
 * a full collection, of which that caused five a second.
 */
function renewed(piece: Piece): Piece {
  const { bytes, index, timestamps, lanes } = piece
  const place = (view: Uint8Array | Int32Array | Float64Array): [number, number] => [view.byteOffset, view.length]
  const at = { bytes: place(bytes), index: place(index), timestamps: place(timestamps), lanes: place(lanes) }
  const memory = (bytes.buffer as ArrayBuffer).transfer()
  return {
    ...piece,
    bytes: new Uint8Array(memory, ...at.bytes),
    index: new Int32Array(memory, ...at.index),
    timestamps: new Float64Array(memory, ...at.timestamps),
    lanes: new Float64Array(memory, ...at.lanes),
  }
}
