import { gzipSync, zstdCompressSync } from 'node:zlib'
import { crc32c } from '@node-rs/crc32'
import { lz4Compress, snappyCompress } from '@platformatic/wasm-utils'

// Written from Kafka's description of the format, and sharing no code with the reader or the producer.

export interface TestRecord {
  readonly offset: bigint
  readonly timestamp?: number
  readonly key?: Uint8Array | string | null
  readonly value?: Uint8Array | string | null
  readonly headers?: readonly (readonly [string, Uint8Array | string | null])[]
}

export interface BatchOptions {
  readonly codec?: Framing
  /** Compaction leaves a batch's range of offsets as it was. */
  readonly baseOffset?: bigint
  readonly lastOffset?: bigint
  readonly logAppendTime?: number
}

const framings = {
  none: { id: 0, pack: (body: Buffer) => body },
  gzip: { id: 1, pack: (body: Buffer) => gzipSync(body) },
  snappy: { id: 2, pack: (body: Buffer) => snappyCompress(body) },
  'snappy in blocks': { id: 2, pack: snappyInBlocks },
  lz4: { id: 3, pack: (body: Buffer) => lz4Compress(body) },
  zstd: { id: 4, pack: (body: Buffer) => zstdCompressSync(body) },
}
export type Framing = keyof typeof framings
export const allFramings = Object.keys(framings) as Framing[]

export function encodeBatch(records: readonly TestRecord[], options: BatchOptions = {}): Buffer {
  const { codec = 'none', baseOffset = records[0]!.offset, lastOffset = records.at(-1)!.offset } = options
  const baseTime = records[0]?.timestamp ?? 0
  const body = Buffer.concat(records.map((record) => encodeRecord(record, baseOffset, baseTime)))
  const header = Buffer.alloc(61)
  header.writeBigInt64BE(baseOffset, 0)
  header.writeInt8(2, 16)
  header.writeInt16BE(framings[codec].id | (options.logAppendTime === undefined ? 0 : 8), 21)
  header.writeInt32BE(Number(lastOffset - baseOffset), 23)
  header.writeBigInt64BE(BigInt(baseTime), 27)
  header.writeBigInt64BE(BigInt(options.logAppendTime ?? baseTime), 35)
  header.writeInt32BE(records.length, 57)
  return withBody(header, framings[codec].pack(body))
}

/** The batch with another body, and the length and CRC to match. */
export function withBody(batch: Buffer, body: Uint8Array): Buffer {
  const whole = Buffer.concat([batch.subarray(0, 61), body])
  whole.writeInt32BE(whole.length - 12, 8)
  whole.writeUInt32BE(crc32c(whole.subarray(21)), 17)
  return whole
}

/** Fetched bytes lie in shared memory, and seldom at its start. */
export function inSharedMemory(batches: readonly Uint8Array[]): Uint8Array {
  const bytes = Buffer.concat(batches)
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length + 3), 3)
  shared.set(bytes)
  return shared
}

function encodeRecord({ offset, timestamp, key, value, headers = [] }: TestRecord, base: bigint, baseTime: number) {
  const fields = Buffer.concat([
    Buffer.of(0, ...varint((timestamp ?? baseTime) - baseTime), ...varint(offset - base)),
    ...sized(key),
    ...sized(value),
    Buffer.from(varint(headers.length)),
    ...headers.flat().flatMap(sized),
  ])
  return Buffer.concat(sized(fields))
}

function sized(field: Uint8Array | string | null | undefined): Buffer[] {
  if (field === null || field === undefined) return [Buffer.from(varint(-1))]
  const bytes = Buffer.from(field)
  return [Buffer.from(varint(bytes.length)), bytes]
}

function varint(value: number | bigint): number[] {
  const bytes: number[] = []
  let rest = (BigInt(value) << 1n) ^ (BigInt(value) >> 63n)
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128)
  return [...bytes, Number(rest)]
}

/** Java's framing, with blocks small enough that most batches have several. */
function snappyInBlocks(body: Buffer): Buffer {
  const parts: Buffer[] = [Buffer.from('82534e41505059000000000100000001', 'hex')]
  for (let at = 0; at < body.length; at += 200) {
    const block = snappyCompress(body.subarray(at, at + 200))
    const length = Buffer.alloc(4)
    length.writeInt32BE(block.length)
    parts.push(length, block)
  }
  return Buffer.concat(parts)
}
