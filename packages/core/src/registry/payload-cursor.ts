/** Steps through a payload in Avro's terms, which Confluent also uses for Protobuf's message indexes. */
export class PayloadCursor {
  position = 0
  readonly #bytes: Buffer

  constructor(bytes: Buffer) {
    this.#bytes = bytes
  }

  skip(length: number): void {
    this.position += length
    if (!(length >= 0 && this.position <= this.#bytes.length)) throw new RangeError('it ends too soon')
  }

  /** A zigzag varint; approximate above 2^53. */
  varint(): number {
    let zigzag = 0
    for (let scale = 1, more = true; more; scale *= 128) {
      this.skip(1)
      const byte = this.#bytes[this.position - 1]!
      zigzag += (byte & 0x7f) * scale
      more = byte > 0x7f
    }
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
  }
}
