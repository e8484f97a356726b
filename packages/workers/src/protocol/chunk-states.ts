/** What has become of the record at one offset. The order matters: from `running` on, a record has been started. */
export const State = {
  waiting: 0,
  /** Waiting, and to be run with nothing beside it: it was running when a thread died. */
  suspect: 1,
  running: 2,
  /** Between attempts, or waiting for its dead letter to be written. */
  failed: 3,
  /** Waiting for its dead letter to be written, while its batch has gone on to later records of its lane. */
  overtaken: 4,
  /** Its lane has moved on; its outputs or its `finishAfter` are pending. */
  handled: 5,
  /** From here on, the offset may be committed. */
  finished: 6,
  /** The offset holds no record: it was compacted away, aborted, or a marker. */
  empty: 7,
} as const

/** A cache line, so that threads which write states do not disturb the limit that all of them read. */
const HEADER_BYTES = 64

/** A chunk's progress in shared memory: a byte for each offset, called a slot, counted from its base offset. */
export class ChunkStates {
  readonly memory: SharedArrayBuffer
  /** One cell, written by the main thread: no record at or past this slot may start. */
  readonly limit: Int32Array
  readonly slots: Uint8Array

  constructor(memory: SharedArrayBuffer) {
    this.memory = memory
    this.limit = new Int32Array(memory, 0, 1)
    this.slots = new Uint8Array(memory, HEADER_BYTES)
  }

  static allocate(span: number): ChunkStates {
    return new ChunkStates(new SharedArrayBuffer(HEADER_BYTES + span))
  }
}
