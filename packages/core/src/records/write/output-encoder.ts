import { HeddleError } from '../../errors.ts'
import { BATCH_HEADER_BYTES } from '../batch-layout.ts'
import { partitionHash } from './murmur2.ts'
import {
  checkTopicName,
  checkWholeNumber,
  type Field,
  type OutputRecord,
  toField,
  toHeaderFields,
} from './output-record.ts'
import { MAX_VARINT_BYTES, varintBytes, writeVarint } from './varint.ts'

/** A record's key, value and headers in wire form. The rest of its framing depends on the batch that it joins. */
export interface EncodedOutput {
  readonly topic: string
  /** The bytes that it takes in `slab`, from `start`. */
  readonly size: number
  readonly slab: Buffer
  readonly start: number
  readonly partition: number | undefined
  /** -1 for a null key. */
  readonly keyHash: number
  readonly timestamp: number | undefined
}

/** Small, because one output that waits keeps its whole slab alive. */
const SLAB_BYTES = 16 * 1024

/** Shorter strings are written without being measured first, into room for three bytes per UTF-16 unit. */
const UNMEASURED_LENGTH = 1024

/** What a batch of one record adds: its header, and the record's length, attributes and two deltas. */
const LONE_RECORD_OVERHEAD = BATCH_HEADER_BYTES + MAX_VARINT_BYTES + 3

const NO_HEADERS: readonly Field[] = []

/** Serializes outputs at once, so that later changes to the user's objects do not reach them. */
export class OutputEncoder {
  readonly #maxRecordBytes: number
  #slab = Buffer.alloc(0)
  #used = 0
  #checkedTopic: unknown = Symbol()

  /** `maxRecordBytes` limits an uncompressed batch that holds the record alone, as Java's `max.request.size` does. */
  constructor({ maxRecordBytes }: { maxRecordBytes: number }) {
    this.#maxRecordBytes = maxRecordBytes
  }

  encode(output: OutputRecord): EncodedOutput {
    const topic = output?.topic
    if (topic !== this.#checkedTopic) {
      checkTopicName(topic)
      this.#checkedTopic = topic
    }
    const { partition, timestamp } = output
    checkWholeNumber(partition, 'partition', 0x7fffffff)
    checkWholeNumber(timestamp, 'timestamp', Number.MAX_SAFE_INTEGER)
    // User code (toJSON, iterators) runs before the slab is touched, since it may itself emit.
    const key = toField(output.key, 'key')
    const value = toField(output.value, 'value')
    const headers = output.headers == null ? NO_HEADERS : toHeaderFields(output.headers)

    let room = roomFor(key) + roomFor(value) + MAX_VARINT_BYTES
    for (let i = 0; i < headers.length; i++) room += roomFor(headers[i]!)
    const shared = room <= SLAB_BYTES / 2
    if (shared && this.#used + room > this.#slab.length) {
      this.#slab = Buffer.allocUnsafeSlow(SLAB_BYTES)
      this.#used = 0
    }
    const slab = shared ? this.#slab : Buffer.allocUnsafeSlow(room)
    const start = shared ? this.#used : 0

    const keyEnd = writeField(slab, start, key)
    let end = writeVarint(slab, writeField(slab, keyEnd, value), headers.length >> 1)
    for (let i = 0; i < headers.length; i++) end = writeField(slab, end, headers[i]!)

    const size = end - start
    if (size + LONE_RECORD_OVERHEAD > this.#maxRecordBytes) throw this.#tooLarge(topic, size)
    if (shared) this.#used = end
    const keyHash = key === null ? -1 : partitionHash(slab, afterVarint(slab, start), keyEnd)
    return { topic, size, slab, start, partition, keyHash, timestamp }
  }

  #tooLarge(topic: string, size: number): HeddleError {
    return new HeddleError(
      'HEDDLE_OUTPUT_TOO_LARGE',
      `A record for topic ${topic} takes ${size + LONE_RECORD_OVERHEAD} bytes, ` +
        `more than max.request.size (${this.#maxRecordBytes}).`,
    )
  }
}

function roomFor(field: Field): number {
  if (field === null) return 1
  if (typeof field !== 'string') return MAX_VARINT_BYTES + field.length
  return MAX_VARINT_BYTES + (field.length < UNMEASURED_LENGTH ? field.length * 3 : Buffer.byteLength(field))
}

function writeField(slab: Buffer, position: number, field: Field): number {
  if (field === null) return writeVarint(slab, position, -1)
  if (typeof field !== 'string') {
    const at = writeVarint(slab, position, field.length)
    slab.set(field, at)
    return at + field.length
  }
  // Leave room for the length as if the text were ASCII, and move the text on the rare occasion that it is too little.
  const guessed = position + varintBytes(field.length)
  const length = slab.write(field, guessed)
  const at = position + varintBytes(length)
  if (at !== guessed) slab.copyWithin(at, guessed, guessed + length)
  return writeVarint(slab, position, length) + length
}

function afterVarint(bytes: Uint8Array, position: number): number {
  let at = position
  while (bytes[at++]! > 0x7f);
  return at
}
