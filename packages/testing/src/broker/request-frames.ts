import { malformed } from '../protocol/wire.ts'

/** Kafka's `socket.request.max.bytes`. */
const MAX_REQUEST_BYTES = 100 * 2 ** 20

/** Cuts a stream into requests. It holds only bytes that have arrived, whatever size a request claims. */
export class RequestFrames {
  #pieces: Buffer[] = []
  #size = 0

  get size(): number {
    return this.#size
  }

  push(piece: Buffer): void {
    this.#pieces.push(piece)
    this.#size += piece.length
  }

  next(): Buffer | undefined {
    if (this.#size < 4) return undefined
    const length = this.#joined(4).readInt32BE(0)
    if (length < 0 || length > MAX_REQUEST_BYTES)
      throw malformed('its size is out of range, as when a client tries TLS')
    const end = 4 + length
    if (this.#size < end) return undefined
    const bytes = this.#joined(end)
    if (bytes.length > end) this.#pieces[0] = bytes.subarray(end)
    else this.#pieces.shift()
    this.#size -= end
    return bytes.subarray(4, end)
  }

  #joined(size: number): Buffer {
    if (this.#pieces[0]!.length < size) this.#pieces = [Buffer.concat(this.#pieces)]
    return this.#pieces[0]!
  }
}
