import { constants, gunzipSync, gzipSync, zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import type { CodecName } from './batch-layout.ts'
import { runWasmCodec } from './wasm-codecs.ts'

const XERIAL_MAGIC = Buffer.from([0x82, 0x53, 0x4e, 0x41, 0x50, 0x50, 0x59, 0x00])
const XERIAL_HEADER_BYTES = 16
const LZ4_MAGIC = 0x184d2204
const LZ4_MAX_RATIO = 255
const LZ4_MIN_MATCH = 4
const LZ4_MATCH_OFFSET_BYTES = 2
const SNAPPY_MAX_RATIO = 22

export function compress(codec: CodecName, bytes: Buffer): Buffer {
  switch (codec) {
    case 'none':
      return bytes
    case 'gzip':
      return gzipSync(bytes)
    case 'snappy':
      return runWasmCodec('snappy_compress', bytes)
    case 'lz4':
      return runWasmCodec('lz4_compress', bytes)
    case 'zstd':
      return zstdCompressSync(bytes)
  }
}

/** The inflated bytes, or undefined if there would be more than `maxBytes`. Throws on malformed input. */
export function inflate(codec: Exclude<CodecName, 'none'>, bytes: Buffer, maxBytes: number): Buffer | undefined {
  switch (codec) {
    case 'gzip':
      return inflateWithZlib(gunzipSync, bytes, maxBytes)
    case 'snappy':
      return inflateSnappy(bytes, maxBytes)
    case 'lz4':
      return inflateLz4(bytes, maxBytes)
    case 'zstd':
      return inflateWithZlib(zstdDecompressSync, bytes, maxBytes)
  }
}

type ZlibInflater = (bytes: Buffer, options: { maxOutputLength: number; chunkSize: number }) => Buffer

function inflateWithZlib(inflater: ZlibInflater, bytes: Buffer, maxOutputLength: number): Buffer | undefined {
  // One output buffer that is large enough saves joining several: a quarter of the time.
  const chunkSize = Math.min(Math.max(bytes.length * 6, constants.Z_MIN_CHUNK), 2 ** 20)
  try {
    const body = inflater(bytes, { maxOutputLength, chunkSize })
    if (body.buffer.byteLength !== chunkSize) return body
    // Zlib's spent stream keeps its buffer until a full collection, which made those a seventh of all CPU time.
    const { byteOffset, length } = body
    return Buffer.from((body.buffer as ArrayBuffer).transfer(), byteOffset, length)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return undefined
    throw error
  }
}

function inflateSnappy(bytes: Buffer, maxBytes: number): Buffer | undefined {
  const blocks = bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC) ? xerialBlocks(bytes) : [bytes]
  if (blocks.reduce((sum, block) => sum + snappySize(block), 0) > maxBytes) return undefined
  const inflated = blocks.map((block) => runWasmCodec('snappy_decompress', block))
  return inflated.length === 1 ? inflated[0] : Buffer.concat(inflated)
}

/** Java's framing: a header, then raw blocks, each after its length. */
function xerialBlocks(bytes: Buffer): Buffer[] {
  const blocks: Buffer[] = []
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at)
    if (end > bytes.length) throw new Error('a snappy block is cut short')
    blocks.push(bytes.subarray(at + 4, end))
    at = end
  }
  return blocks
}

/** A raw block opens with its inflated size, as an unsigned varint. */
function snappySize(block: Buffer): number {
  let size = 0
  for (let at = 0; at < 5; at++) {
    const byte = block.readUInt8(at)
    size += (byte & 0x7f) * 128 ** at
    if (byte < 0x80) break
  }
  if (size > block.length * SNAPPY_MAX_RATIO) throw new Error('a snappy block claims more than it can hold')
  return size
}

/** The library takes no output limit. Block headers give a quick upper bound, and only past that is the size counted. */
function inflateLz4(frame: Buffer, maxBytes: number): Buffer | undefined {
  const fits = lz4Size(frame, 'at most') <= maxBytes || lz4Size(frame, 'exactly') <= maxBytes
  return fits ? runWasmCodec('lz4_decompress', frame) : undefined
}

function lz4Size(frame: Buffer, precision: 'at most' | 'exactly'): number {
  if (frame.readUInt32LE(0) !== LZ4_MAGIC) throw new Error('it is not an LZ4 frame')
  const flags = frame.readUInt8(4)
  const maxBlockBytes = 2 ** (8 + 2 * ((frame.readUInt8(5) >> 4) & 7))
  const blockChecksumBytes = flags & 0x10 ? 4 : 0
  let at = 7 + (flags & 0x08 ? 8 : 0) + (flags & 0x01 ? 4 : 0)
  let total = 0
  for (let word = frame.readUInt32LE(at); word !== 0; word = frame.readUInt32LE(at)) {
    const size = word & 0x7fffffff
    if (word !== size) total += size
    else if (precision === 'exactly') total += lz4BlockSize(frame.subarray(at + 4, at + 4 + size))
    else total += Math.min(maxBlockBytes, size * LZ4_MAX_RATIO)
    at += 4 + size + blockChecksumBytes
  }
  return total
}

/** A block is a series of sequences: a token with two lengths, literals, and in all but the last a match. */
function lz4BlockSize(block: Buffer): number {
  let at = 0
  const length = (nibble: number): number => {
    let sum = nibble
    for (let byte = nibble === 15 ? 255 : 0; byte === 255; sum += byte) byte = block.readUInt8(at++)
    return sum
  }
  let size = 0
  while (at < block.length) {
    const token = block[at++]!
    const literals = length(token >> 4)
    at += literals + LZ4_MATCH_OFFSET_BYTES
    size += literals + (at > block.length ? 0 : LZ4_MIN_MATCH + length(token & 15))
  }
  return size
}
