import { crc32c } from '@node-rs/crc32'
import { HeddleError, messageOf } from '../errors.ts'
import { partitionName, type TopicPartition } from '../topic-partition.ts'
import {
  BATCH_HEADER_BYTES,
  BATCH_PREFIX_BYTES,
  BatchAttribute,
  BatchField,
  type CodecName,
  codecNames,
  formatFault,
} from './batch-layout.ts'
import type { Chunk } from './chunk.ts'
import { inflate } from './codecs.ts'
import { RecordIndex } from './record-index.ts'
import { Segment } from './segment.ts'

/** Small enough to stay in the CPU's cache and die young, large enough to spread its set-up over small batches. */
const SEGMENT_BYTES = 48 * 1024

export interface ReadLimits {
  readonly checkCrcs: boolean
  readonly maxInflatedBatchBytes: number
  /** About how much to open at a time. */
  readonly segmentBytes?: number
  /** Segments may be views of the chunk, for a caller that is done with them before the chunk's release and shows them to no user. */
  readonly borrow?: boolean
}

/** A batch that cannot be read. `offset` is the first offset that it withholds. */
export class BatchError extends HeddleError {
  readonly topic: string
  readonly partition: number
  readonly offset: bigint
  /** Where to seek to pass the batch over. Undefined if the damage hides where it ends. */
  readonly nextOffset: bigint | undefined

  constructor(
    code: 'HEDDLE_CORRUPT_BATCH' | 'HEDDLE_BATCH_TOO_LARGE',
    place: TopicPartition,
    offset: bigint,
    why: string,
    nextOffset?: bigint,
  ) {
    const wayOn = nextOffset === undefined ? '' : ` To give up its records, seek to offset ${nextOffset}.`
    super(code, `The batch at offset ${offset} of ${partitionName(place)} cannot be read: ${why}.${wayOn}`)
    this.topic = place.topic
    this.partition = place.partition
    this.offset = offset
    this.nextOffset = nextOffset
  }
}

const records = new RecordIndex()

/** Opens a chunk a segment at a time: checks CRCs, inflates, and unless it may borrow, copies out of shared memory. */
export class ChunkReader {
  #position = 0
  readonly #chunk: Chunk
  readonly #limits: ReadLimits
  readonly #bytes: Buffer
  readonly #view: DataView
  readonly #memory: ArrayBufferLike
  readonly #origin: number
  readonly #baseHigh: number
  readonly #baseLow: number
  readonly #span: number
  readonly #segmentBytes: number
  #nextSlot = Number.NEGATIVE_INFINITY

  constructor(chunk: Chunk, limits: ReadLimits) {
    this.#chunk = chunk
    this.#limits = limits
    this.#segmentBytes = limits.segmentBytes ?? SEGMENT_BYTES
    this.#memory = chunk.bytes.buffer
    this.#origin = chunk.bytes.byteOffset
    this.#bytes = Buffer.from(this.#memory, this.#origin, chunk.bytes.length)
    this.#view = new DataView(this.#memory, this.#origin, chunk.bytes.length)
    this.#baseHigh = Number(chunk.baseOffset >> 32n)
    this.#baseLow = Number(chunk.baseOffset & 0xffffffffn)
    this.#span = Number(chunk.nextOffset - chunk.baseOffset)
  }

  /** True once the chunk's bytes are no longer needed. */
  get done(): boolean {
    return this.#position >= this.#bytes.length
  }

  /** The next records, at least one. The batches before a bad one are returned first; the call after that throws. */
  next(): Segment | undefined {
    while (!this.done) {
      let bytes: Buffer
      try {
        bytes = this.#codec(this.#position) === 0 ? this.#plainRun() : this.#inflateRun()
      } catch (error) {
        throw error instanceof BatchError ? error : this.#error('HEDDLE_CORRUPT_BATCH', messageOf(error))
      }
      if (records.count === 0) continue
      const { topic, partition, baseOffset } = this.#chunk
      const { index, timestamps } = records.take()
      return new Segment({ topic, partition, baseOffset, bytes, index, timestamps })
    }
    return undefined
  }

  #plainRun(): Buffer {
    const start = this.#position
    let end = this.#endOf(start)
    while (end - start < this.#segmentBytes && this.#isWhole(end) && this.#codec(end) === 0) end = this.#endOf(end)
    const bytes = this.#limits.borrow ? this.#bytes.subarray(start, end) : this.#copy(start, end)
    this.#readRun(
      () => this.#position < end,
      (at, batchEnd) => this.#index(at, bytes, at - start + BATCH_HEADER_BYTES, batchEnd - start),
    )
    return bytes
  }

  #copy(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(end - start)
    // TypedArray#set copies shared memory a word at a time, 25 times slower.
    this.#bytes.copy(bytes, 0, start, end)
    return bytes
  }

  #inflateRun(): Buffer {
    let bytes: Buffer = Buffer.alloc(0)
    let size = 0
    const enough = Math.ceil(this.#segmentBytes / 4)
    this.#readRun(
      () => size < enough && this.#isWhole(this.#position) && this.#codec(this.#position) !== 0,
      (at, batchEnd) => {
        const body = this.#inflate(at, batchEnd)
        if (size === 0) bytes = body
        else {
          if (size + body.length > bytes.length) bytes = Buffer.concat([bytes], size + body.length + enough)
          body.copy(bytes, size)
        }
        this.#index(at, bytes, size, size + body.length)
        size += body.length
      },
    )
    return bytes.subarray(0, size)
  }

  /** Reads batches while there are `more`. Only the first may throw: a later bad one just ends the run. */
  #readRun(more: () => boolean, read: (at: number, end: number) => void): void {
    const start = this.#position
    try {
      do {
        const end = this.#endOf(this.#position)
        this.#check(this.#position, end)
        read(this.#position, end)
        this.#position = end
      } while (more())
    } catch (error) {
      if (this.#position === start) throw error
    }
  }

  #check(at: number, end: number): void {
    const fault = formatFault(this.#view.getInt8(at + BatchField.magic))
    if (fault) throw new Error(fault)
    if (!this.#limits.checkCrcs) return
    const from = at + BatchField.attributes
    const actual = crc32c(new Uint8Array(this.#memory, this.#origin + from, end - from))
    if (actual !== this.#view.getUint32(at + BatchField.crc)) throw new Error('its CRC does not match')
  }

  #inflate(at: number, end: number): Buffer {
    const codec = codecNames[this.#codec(at)] as Exclude<CodecName, 'none'> | undefined
    if (codec === undefined) throw new Error(`its codec, ${this.#codec(at)}, is unknown`)
    const limit = this.#limits.maxInflatedBatchBytes
    const body = inflate(codec, this.#bytes.subarray(at + BATCH_HEADER_BYTES, end), limit)
    if (body !== undefined) return body
    throw this.#error('HEDDLE_BATCH_TOO_LARGE', `it inflates past maxInflatedBatchBytes, which is ${limit}`)
  }

  #index(at: number, bytes: Buffer, start: number, end: number): void {
    const firstSlot = this.#firstSlot(at)
    const nextSlot = firstSlot + this.#view.getInt32(at + BatchField.lastOffsetDelta) + 1
    // The CRC does not cover the base offset.
    if (firstSlot < this.#nextSlot || nextSlot > this.#span) throw new Error('its offsets are out of order')
    records.addBatch(this.#view, at, bytes, start, end, firstSlot)
    this.#nextSlot = nextSlot
  }

  #firstSlot(at: number): number {
    return (this.#view.getInt32(at) - this.#baseHigh) * 2 ** 32 + (this.#view.getUint32(at + 4) - this.#baseLow)
  }

  #codec(at: number): number {
    return this.#view.getInt16(at + BatchField.attributes) & BatchAttribute.codec
  }

  #isWhole(at: number): boolean {
    if (at + BATCH_HEADER_BYTES > this.#bytes.length) return false
    const size = BATCH_PREFIX_BYTES + this.#view.getInt32(at + BatchField.length)
    return size >= BATCH_HEADER_BYTES && at + size <= this.#bytes.length
  }

  #endOf(at: number): number {
    if (!this.#isWhole(at)) throw new Error('its length is wrong')
    return at + BATCH_PREFIX_BYTES + this.#view.getInt32(at + BatchField.length)
  }

  /** Placed at the end of the last good batch, since the bad one's own base offset cannot be trusted. */
  #error(code: 'HEDDLE_CORRUPT_BATCH' | 'HEDDLE_BATCH_TOO_LARGE', why: string): BatchError {
    const { baseOffset, nextOffset } = this.#chunk
    const after = this.#isWhole(this.#position) ? this.#endOf(this.#position) : this.#bytes.length
    const resumeAt = this.#isWhole(after) ? this.#view.getBigInt64(after) : nextOffset
    return new BatchError(code, this.#chunk, baseOffset + BigInt(Math.max(this.#nextSlot, 0)), why, resumeAt)
  }
}
