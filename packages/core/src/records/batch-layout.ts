/** Byte positions in the header of a record batch (magic 2). All fields are big-endian. */
export const BatchField = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  recordCount: 57,
} as const

export const BATCH_HEADER_BYTES = 61

/** The base offset and the length field, which the length does not count. */
export const BATCH_PREFIX_BYTES = 12

/** A topic's `max.message.bytes` unless its owner changed it. */
export const DEFAULT_MAX_MESSAGE_BYTES = 1_048_588

export const MAGIC = 2

/** Why a batch with this magic byte cannot be read, if it cannot. */
export function formatFault(magic: number): string | undefined {
  return magic === MAGIC ? undefined : `it is in message format ${magic}, and only format 2 (Kafka 0.11 on) is read`
}

export const BatchAttribute = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 } as const

/** In the order of their ids in the attributes. */
export const codecNames = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const
export type CodecName = (typeof codecNames)[number]
