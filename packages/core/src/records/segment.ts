import { markAsUntransferable } from 'node:worker_threads'

/** The constructor that `subarray` uses. `Buffer.from` would first ask native code what it was given. */
const BufferView: new (memory: ArrayBuffer, start: number, length: number) => Buffer = Reflect.get(
  Buffer,
  Symbol.species,
)

/** The columns of a segment's index. A length of -1 means null; `headersStart` is 0 when there are no headers. */
export const Column = {
  slot: 0,
  keyStart: 1,
  keyLength: 2,
  valueStart: 3,
  valueLength: 4,
  headersStart: 5,
  end: 6,
  logAppendTime: 7,
} as const
export const COLUMNS = 8

export interface SegmentPlace {
  readonly topic: string
  readonly partition: number
  /** A record's offset is this plus its slot. */
  readonly baseOffset: bigint
}

export interface SegmentData extends SegmentPlace {
  readonly bytes: Uint8Array
  readonly index: Int32Array
  readonly timestamps: Float64Array
}

/** Fields that were parsed before their turn, from record `first` to `end`. Each is given out once: none before `next`. */
export class ParsedAhead {
  values: unknown[] = []
  first = 0
  end = 0
  next = 0
  needsFences = false
}

/** Checked and inflated records of one chunk, in offset order: bytes and an index, with no object per record. */
export class Segment implements SegmentData {
  readonly topic: string
  readonly partition: number
  readonly baseOffset: bigint
  readonly bytes: Buffer
  readonly index: Int32Array
  readonly timestamps: Float64Array
  readonly count: number
  readonly keysAhead: ParsedAhead = new ParsedAhead()
  readonly valuesAhead: ParsedAhead = new ParsedAhead()
  // Reading these from `bytes` for each record would cost a call into the engine.
  readonly #memory: ArrayBuffer
  readonly #origin: number

  constructor(data: SegmentData) {
    this.topic = data.topic
    this.partition = data.partition
    this.baseOffset = data.baseOffset
    this.index = data.index
    this.timestamps = data.timestamps
    this.count = data.timestamps.length
    this.#memory = data.bytes.buffer as ArrayBuffer
    this.#origin = data.bytes.byteOffset
    this.bytes = this.view(0, data.bytes.length)!
    // A handler that transferred one value's buffer would take its neighbours with it.
    markAsUntransferable(this.#memory)
  }

  /** The memory that this segment keeps alive. */
  get size(): number {
    return this.bytes.byteLength + this.index.byteLength + this.timestamps.byteLength
  }

  slot(i: number): number {
    return this.index[i * COLUMNS]!
  }

  offset(i: number): bigint {
    return this.baseOffset + BigInt(this.slot(i))
  }

  /** The bytes of key, value and headers together. */
  recordBytes(i: number): number {
    return this.index[i * COLUMNS + Column.end]! - this.index[i * COLUMNS + Column.keyStart]!
  }

  key(i: number): Buffer | null {
    return this.view(this.index[i * COLUMNS + Column.keyStart]!, this.index[i * COLUMNS + Column.keyLength]!)
  }

  value(i: number): Buffer | null {
    return this.view(this.index[i * COLUMNS + Column.valueStart]!, this.index[i * COLUMNS + Column.valueLength]!)
  }

  hasLogAppendTime(i: number): boolean {
    return this.index[i * COLUMNS + Column.logAppendTime] === 1
  }

  view(start: number, length: number): Buffer | null {
    return length < 0 ? null : new BufferView(this.#memory, this.#origin + start, length)
  }
}
