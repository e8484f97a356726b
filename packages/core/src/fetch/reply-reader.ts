import { HeddleError } from '../errors.ts'

function malformedReply(why: string): HeddleError {
  return new HeddleError('HEDDLE_MALFORMED_REPLY', `the fetch reply is malformed: ${why}`)
}

/**
 * Reads a reply front to back, straight from the socket's buffers. The library's reader searches those from the
 * first for every field, which is quadratic on a reply of many megabytes.
 */
export class ReplyReader {
  readonly #buffers: readonly Buffer[]
  #index = 0
  #buffer: Buffer
  #at = 0
  #remaining = 0

  constructor(buffers: readonly Buffer[]) {
    this.#buffers = buffers
    this.#buffer = buffers[0] ?? Buffer.alloc(0)
    for (const buffer of buffers) this.#remaining += buffer.length
  }

  int16(): number {
    return ((this.#byte() << 24) >> 16) | this.#byte()
  }

  int32(): number {
    return (this.#byte() << 24) | (this.#byte() << 16) | (this.#byte() << 8) | this.#byte()
  }

  int64(): bigint {
    const high = this.int32()
    const low = this.int32() >>> 0
    return high === 0 ? BigInt(low) : (BigInt(high) << 32n) + BigInt(low)
  }

  /** The length of a compact array, string or byte run, with null as 0. */
  length(): number {
    const length = Math.max(this.#varint() - 1, 0)
    if (length > this.#remaining) throw malformedReply('a length runs past its end')
    return length
  }

  string(): string {
    return Buffer.concat(this.slices(this.length())).toString()
  }

  uuid(): string {
    const hex = Buffer.concat(this.slices(16)).toString('hex')
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`
  }

  /** The next `length` bytes, as views. */
  slices(length: number): Buffer[] {
    if (length > this.#remaining) throw malformedReply('it ends early')
    this.#remaining -= length
    const slices: Buffer[] = []
    for (let left = length; left > 0;) {
      if (this.#at === this.#buffer.length) this.#nextBuffer()
      const size = Math.min(left, this.#buffer.length - this.#at)
      slices.push(size === this.#buffer.length ? this.#buffer : this.#buffer.subarray(this.#at, this.#at + size))
      this.#at += size
      left -= size
    }
    return slices
  }

  skipTaggedFields(): void {
    for (let count = this.#varint(); count > 0; count--) {
      this.#varint()
      this.slices(this.#varint())
    }
  }

  expectEnd(): void {
    if (this.#remaining > 0) throw malformedReply('bytes follow its end')
  }

  #varint(): number {
    let value = 0
    for (let scale = 1; scale <= 2 ** 28; scale *= 128) {
      const byte = this.#byte()
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
    throw malformedReply('a varint is too long')
  }

  #byte(): number {
    if (this.#remaining-- <= 0) throw malformedReply('it ends early')
    if (this.#at === this.#buffer.length) this.#nextBuffer()
    return this.#buffer[this.#at++]!
  }

  #nextBuffer(): void {
    do this.#buffer = this.#buffers[++this.#index]!
    while (this.#buffer.length === 0)
    this.#at = 0
  }
}
