import { crc32c } from '@node-rs/crc32'
import {
  BATCH_HEADER_BYTES,
  BATCH_PREFIX_BYTES,
  BatchAttribute,
  BatchField,
  formatFault,
  MAGIC,
} from '../records/batch-layout.ts'
import { type Chunk, MAX_BATCH_SPAN, MAX_CHUNK_SPAN } from '../records/chunk.ts'
import type { TopicPartition } from '../topic-partition.ts'
import type { AbortedTransaction } from './fetch-reply.ts'

/** A larger fetch is cut up, so that it can be spread over threads. */
const MAX_CHUNK_BYTES = 1024 * 1024

/** The leader epoch that wrote the log from `offset` on. */
export interface EpochStart {
  readonly offset: bigint
  readonly epoch: number
}

export interface CutRequest extends TopicPartition {
  readonly fetchOffset: bigint
  readonly highWatermark: bigint
  /** Empty under `read_uncommitted`. */
  readonly aborted: readonly AbortedTransaction[]
  readonly checkCrcs: boolean
}

export interface Cut {
  /** Views of the given bytes. None if no whole batch reaches the fetch offset. */
  readonly chunks: Chunk[]
  readonly epochs: EpochStart[]
  readonly largestBatchBytes: number
  /** Why the batch that follows the chunks cannot be read. A batch that is merely cut short is no fault. */
  readonly fault: string | undefined
}

/** Which producers are inside an aborted transaction, as a reply's batches go by. */
class AbortedProducers {
  readonly #upcoming: AbortedTransaction[]
  readonly #open = new Set<bigint>()

  constructor(aborted: readonly AbortedTransaction[]) {
    this.#upcoming = aborted.toSorted((a, b) => (a.firstOffset < b.firstOffset ? 1 : -1))
  }

  /** Call it for each transactional batch in order. Returns whether the batch's transaction was aborted. */
  visit(batch: Buffer, nextOffset: bigint): boolean {
    while (this.#upcoming.length > 0 && this.#upcoming.at(-1)!.firstOffset < nextOffset) {
      this.#open.add(this.#upcoming.pop()!.producerId)
    }
    const producerId = batch.readBigInt64BE(BatchField.producerId)
    return isAbortMarker(batch) ? this.#open.delete(producerId) : this.#open.has(producerId)
  }
}

function isAbortMarker(batch: Buffer): boolean {
  if ((batch.readInt16BE(BatchField.attributes) & BatchAttribute.control) === 0) return false
  let at = BATCH_HEADER_BYTES
  // The record's length, attributes, timestamp delta, offset delta and key length. Compaction may have removed it.
  for (let fields = 5; fields > 0 && at < batch.length; at++) if (batch[at]! < 0x80) fields--
  return at + 4 <= batch.length && batch.readInt16BE(at + 2) === 0
}

function hasValidCrc(batch: Buffer): boolean {
  return crc32c(batch.subarray(BatchField.attributes)) === batch.readUInt32BE(BatchField.crc)
}

/**
 * Cuts one partition's fetched bytes into chunks, reading only batch headers. Control, aborted and empty batches are
 * closed up in place. Offsets are kept as distances from the fetch offset, so a data batch allocates nothing.
 */
export function cutChunks(bytes: Buffer, request: CutRequest): Cut {
  const { topic, partition, fetchOffset } = request
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const originHigh = Number(fetchOffset >> 32n)
  const originLow = Number(fetchOffset & 0xffffffffn)
  const logEnd = Number(request.highWatermark - fetchOffset)
  const aborted = request.aborted.length > 0 ? new AbortedProducers(request.aborted) : undefined
  const chunks: Chunk[] = []
  const epochs: EpochStart[] = []
  const baseAt = (at: number): number =>
    (view.getInt32(at) - originHigh) * 2 ** 32 + (view.getUint32(at + 4) - originLow)
  const addChunk = (start: number, end: number, base: number, next: number): void => {
    const baseOffset = fetchOffset + BigInt(base)
    chunks.push({
      topic,
      partition,
      bytes: bytes.subarray(start, end),
      baseOffset,
      nextOffset: fetchOffset + BigInt(next),
    })
  }

  let fault: string | undefined
  let largestBatchBytes = 0
  let epoch: number | undefined
  /** The end of the last whole batch, of any kind. */
  let reached = Number.NEGATIVE_INFINITY
  // The open chunk: bytes from chunkStart to written, offsets from chunkBase to chunkNext.
  let chunkStart = 0
  let written = 0
  let chunkBase = 0
  let chunkNext = 0

  for (let at = 0, size = 0; at + BatchField.magic < bytes.length; at += size) {
    size = BATCH_PREFIX_BYTES + view.getInt32(at + BatchField.length)
    fault = formatFault(view.getInt8(at + BatchField.magic))
    if (size < BATCH_HEADER_BYTES) fault ??= 'its length is wrong'
    if (fault || at + size > bytes.length) break

    const base = baseAt(at)
    const span = view.getInt32(at + BatchField.lastOffsetDelta) + 1
    const next = base + span
    const magicAfter = at + size + BatchField.magic
    const isFollowed = magicAfter < bytes.length && view.getInt8(magicAfter) === MAGIC
    // No CRC covers a base offset, so of two batches that overlap, either may be the damaged one. Both are withheld.
    const overlaps = isFollowed && baseAt(at + size) < next
    // Batches past the reported end were appended during the read, so no gap can lie before them.
    const misplaced = base > logEnd && base > Math.max(reached, 0)
    if (overlaps || misplaced || span < 1 || span > MAX_BATCH_SPAN || !Number.isSafeInteger(next)) {
      fault = 'its offsets are out of order'
      break
    }

    const attributes = view.getInt16(at + BatchField.attributes)
    const isAborted =
      aborted !== undefined &&
      (attributes & BatchAttribute.transactional) !== 0 &&
      aborted.visit(bytes.subarray(at, at + size), fetchOffset + BigInt(next))
    const count = view.getInt32(at + BatchField.recordCount)
    const isHidden = isAborted || next <= 0 || count === 0 || (attributes & BatchAttribute.control) !== 0
    // A damaged header must not make records vanish. No thread will see a hidden batch, and the last one's span moves
    // the fetch offset before a thread has checked it.
    const isUnvouched = isHidden || (!isFollowed && span !== count)
    if (isUnvouched && request.checkCrcs && !hasValidCrc(bytes.subarray(at, at + size))) {
      fault = 'its CRC does not match'
      break
    }
    if (!isHidden) {
      if (
        written > chunkStart &&
        (next - chunkBase > MAX_CHUNK_SPAN || written - chunkStart + size > MAX_CHUNK_BYTES)
      ) {
        addChunk(chunkStart, written, chunkBase, chunkNext)
        chunkStart = written
      }
      if (written === chunkStart) chunkBase = Math.max(base, 0)
      chunkNext = next
    }
    if (view.getInt32(at + BatchField.leaderEpoch) !== epoch) {
      epoch = view.getInt32(at + BatchField.leaderEpoch)
      epochs.push({ offset: fetchOffset + BigInt(base), epoch })
    }
    if (chunkNext === next && next > 0) {
      if (written !== at) bytes.copy(bytes, written, at, at + size)
      written += size
    }
    reached = next
    if (size > largestBatchBytes) largestBatchBytes = size
  }

  if (written > chunkStart) {
    if (reached - chunkBase <= MAX_CHUNK_SPAN) chunkNext = reached
    addChunk(chunkStart, written, chunkBase, chunkNext)
  }
  if (reached > chunkNext) addChunk(written, written, reached, reached)
  return { chunks, epochs, largestBatchBytes, fault }
}
