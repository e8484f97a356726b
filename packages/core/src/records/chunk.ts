import type { TopicPartition } from '../topic-partition.ts'

/** The most offsets that a chunk of several batches spans, since progress takes a byte per offset. */
export const MAX_CHUNK_SPAN = 2 ** 20

/** The most offsets that one batch may span. No producer comes near it. */
export const MAX_BATCH_SPAN = 2 ** 26

/** A run of whole, unopened record batches from one partition. Plain data, so it can be posted to a thread. */
export interface Chunk extends TopicPartition {
  /**
   * Data batches only, back to back: control and aborted batches are left out. Empty when the range holds no data.
   * It may be a view of pooled shared memory, so it is never shown to users and never read after its release.
   */
  readonly bytes: Uint8Array
  /** Records below this offset are hidden. No data lies between the previous chunk's `nextOffset` and this. */
  readonly baseOffset: bigint
  /** The position after this chunk, past any gaps and markers at its end. */
  readonly nextOffset: bigint
}
