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
  /** The socket's buffers that it was read from. */
  readonly buffers: readonly Buffer[]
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
  return { throttleTimeMs, errorCode, sessionId, partitions, buffers }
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

export function copyRecords({ records }: PartitionReply, slab: Buffer): Buffer {
  let length = 0
  for (const slice of records) length += slice.copy(slab, length)
  return slab.subarray(0, length)
}

/**
 * Frees the buffers that held nothing but this reply. Left to the collector, they cause a full collection every 40 MB.
 * The last two stay, or the allocator would give the whole stretch back to the system and fault it in for the next reply.
 */
export function freeReply({ buffers }: FetchReply): void {
  for (const { buffer, length } of buffers.slice(0, -2)) {
    if (length === buffer.byteLength) (buffer as ArrayBuffer).transfer(0)
  }
}
