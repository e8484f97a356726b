import { HeddleError } from '@heddle/core/errors'

/** One byte on the wire can stand for a whole object, so the size of a request alone does not bound its memory. */
const MAX_ELEMENTS = 250_000

export function malformed(cause: string): HeddleError {
  return new HeddleError('HEDDLE_MALFORMED_REQUEST', `The embedded broker cannot read a request: ${cause}`)
}

/** Reads one message. Every length is checked against the bytes that remain before anything is allocated for it. */
export class WireReader {
  version = 0
  /** Flexible versions write lengths as varints, and end each structure with tagged fields. */
  flexible = false
  readonly bytes: Buffer
  #position = 0
  #elements = 0

  constructor(bytes: Buffer) {
    this.bytes = bytes
  }

  /** Steps over `size` bytes and returns where they start. */
  advance(size: number): number {
    if (size > this.bytes.length - this.#position) throw malformed('a field runs past its end')
    this.#position += size
    return this.#position - size
  }

  take(size: number): Buffer {
    return this.bytes.subarray(this.advance(size), this.#position)
  }

  varint(): number {
    let value = 0
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.bytes[this.advance(1)]!
      value += (byte & 0x7f) * 2 ** shift
      if (byte < 0x80) return value
    }
    throw malformed('a varint is longer than five bytes')
  }

  /** Negative for null. */
  length(width: 2 | 4): number {
    return this.flexible ? this.varint() - 1 : this.bytes.readIntBE(this.advance(width), width)
  }

  countElements(count: number): void {
    this.#elements += count
    if (this.#elements > MAX_ELEMENTS) throw malformed(`it lists more than ${MAX_ELEMENTS} elements`)
  }

  skipTags(): void {
    if (!this.flexible) return
    const count = this.varint()
    this.countElements(count)
    for (let i = 0; i < count; i++) {
      this.varint()
      this.advance(this.varint())
    }
  }
}

const PAGE_BYTES = 2048

/** Writes one message as a list of buffers, so that record data goes to the socket without another copy. */
export class WireWriter {
  version = 0
  flexible = false
  readonly #parts: Uint8Array[] = []
  #page = Buffer.allocUnsafe(PAGE_BYTES)
  #used = 0

  fixed(size: number, write: (page: Buffer, at: number) => void): void {
    if (size > this.#page.length - this.#used) {
      this.#cut()
      this.#page = Buffer.allocUnsafe(PAGE_BYTES)
    }
    write(this.#page, this.#used)
    this.#used += size
  }

  raw(bytes: Uint8Array): void {
    if (bytes.length <= PAGE_BYTES) {
      this.fixed(bytes.length, (page, at) => page.set(bytes, at))
    } else {
      this.#cut()
      this.#parts.push(bytes)
    }
  }

  varint(value: number): void {
    let rest = value
    for (; rest > 0x7f; rest >>>= 7) this.raw(Uint8Array.of(rest | 0x80))
    this.fixed(1, (page, at) => page.writeUInt8(rest, at))
  }

  length(length: number, width: 2 | 4): void {
    if (this.flexible) this.varint(length + 1)
    else this.fixed(width, (page, at) => page.writeIntBE(length, at, width))
  }

  noTags(): void {
    if (this.flexible) this.varint(0)
  }

  /** The message, led by its size. */
  frame(): Uint8Array[] {
    this.#cut()
    const size = Buffer.allocUnsafe(4)
    size.writeInt32BE(this.#parts.reduce((sum, part) => sum + part.length, 0))
    return [size, ...this.#parts]
  }

  #cut(): void {
    this.#parts.push(this.#page.subarray(0, this.#used))
    this.#page = this.#page.subarray(this.#used)
    this.#used = 0
  }
}
