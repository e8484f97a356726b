import { ReplyReader } from './reply-reader.ts'

/** From this version on, Fetch names topics by id. */
export const FETCH_BY_ID_VERSION = 13

export interface AbortedTransaction {
  readonly producerId: bigint
  readonly firstOffset: bigint
}

export interface PartitionReply {
  /** The topic's name, or its id. */
  readonly topicKey: string
  readonly partition: number
  readonly errorCode: number
  readonly highWatermark: bigint
  readonly lastStableOffset: bigint
  readonly aborted: readonly AbortedTransaction[]
  readonly preferredReplica: number
  /** Unopened record batches, as views of the socket's buffers. */
  readonly records: readonly Buffer[]
  readonly recordBytes: number
}

export interface FetchReply {
  readonly throttleTimeMs: number
  readonly errorCode: number
  readonly sessionId: number
  readonly partitions: readonly PartitionReply[]
}

/** Parses the body of a Fetch reply of version 12 or 13, without copying or opening records. */
export function parseFetchReply(buffers: readonly Buffer[], version: number): FetchReply {
  const reader = new ReplyReader(buffers)
  const throttleTimeMs = reader.int32()
  const errorCode = reader.int16()
  const sessionId = reader.int32()
  const partitions: PartitionReply[] = []
  for (let topics = reader.length(); topics > 0; topics--) {
    const topicKey = version >= FETCH_BY_ID_VERSION ? reader.uuid() : reader.string()
    for (let count = reader.length(); count > 0; count--) partitions.push(parsePartition(reader, topicKey))
    reader.skipTaggedFields()
  }
  reader.skipTaggedFields()
  reader.expectEnd()
  return { throttleTimeMs, errorCode, sessionId, partitions }
}

function parsePartition(reader: ReplyReader, topicKey: string): PartitionReply {
  const partition = reader.int32()
  const errorCode = reader.int16()
  const highWatermark = reader.int64()
  const lastStableOffset = reader.int64()
  reader.int64() // The log start offset.
  const aborted: AbortedTransaction[] = []
  for (let count = reader.length(); count > 0; count--) {
    aborted.push({ producerId: reader.int64(), firstOffset: reader.int64() })
    reader.skipTaggedFields()
  }
  const preferredReplica = reader.int32()
  const recordBytes = reader.length()
  const records = reader.slices(recordBytes)
  reader.skipTaggedFields()
  return {
    topicKey,
    partition,
    errorCode,
    highWatermark,
    lastStableOffset,
    aborted,
    preferredReplica,
    records,
    recordBytes,
  }
}

/**
 * Copies a partition's records into `slab`, and frees each socket buffer that held nothing else. Left to the garbage
 * collector, those cause a full collection every 40 MB.
 */
export function moveRecords({ records }: PartitionReply, slab: Buffer): Buffer {
  let length = 0
  for (const slice of records) {
    // `copy` and `set` write a whole buffer to shared memory a word at a time; `fill` is a plain memcpy.
    slab.fill(slice, length, length + slice.length)
    length += slice.length
    if (slice.length === slice.buffer.byteLength) (slice.buffer as ArrayBuffer).transfer(0)
  }
  return slab.subarray(0, length)
}
