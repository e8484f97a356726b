import { randomInt } from 'node:crypto'
import type { TopicPartition } from '../../topic-partition.ts'
import { BATCH_HEADER_BYTES, type CodecName } from '../batch-layout.ts'
import { MAX_RECORD_OVERHEAD, type OutputBatch, writeBatch } from './batch-writer.ts'
import type { EncodedOutput } from './output-encoder.ts'
import { noSuchPartition } from './output-record.ts'

/** A topic's `max.message.bytes` unless its owner changed it. */
const DEFAULT_MAX_MESSAGE_BYTES = 1_048_588

const SCRATCH_BYTES = 2 * 2 ** 20
let scratch: Buffer | undefined

/** Batches are written and compressed here, since fresh memory for each drain costs a page fault every 4 KB. */
function sharedScratch(): Buffer {
  scratch ??= Buffer.allocUnsafeSlow(SCRATCH_BYTES)
  return scratch
}

interface PlannedBatch extends TopicPartition {
  readonly records: EncodedOutput[]
  bytes: number
}

/** Sorts outputs into batches, keeping their order within each partition. */
export class BatchAccumulator {
  readonly #codec: CodecName
  readonly #maxBatchBytes: number
  /** Each topic's latest batch for each partition. */
  readonly #open = new Map<string, (PlannedBatch | undefined)[]>()
  /** Records with no key stay on one partition until its batch closes, which makes fewer and larger batches. */
  readonly #sticky = new Map<string, number>()
  #planned: PlannedBatch[] = []
  #bytes = 0

  /** Only a record that is larger by itself makes a batch larger than `maxBatchBytes`. */
  constructor({ codec, maxBatchBytes }: { codec: CodecName; maxBatchBytes: number }) {
    this.#codec = codec
    this.#maxBatchBytes = Math.min(maxBatchBytes, DEFAULT_MAX_MESSAGE_BYTES)
  }

  /** An upper bound on what `drain` returns; 0 when there is nothing. */
  get bytes(): number {
    return this.#bytes
  }

  /** Throws HEDDLE_INVALID_OUTPUT, and adds nothing, if the output names a partition that its topic lacks. */
  add(output: EncodedOutput, partitionCount: number): void {
    const { topic } = output
    const size = output.size + MAX_RECORD_OVERHEAD
    const open = this.#openBatches(topic)
    const partition = this.#partitionOf(output, partitionCount)
    let batch = open[partition]
    if (batch === undefined || batch.bytes + size > this.#maxBatchBytes) {
      if (batch !== undefined && output.partition === undefined && output.keyHash < 0) {
        open[partition] = undefined
        this.#sticky.set(topic, partition + 1)
        this.add(output, partitionCount)
        return
      }
      batch = { topic, partition, records: [], bytes: BATCH_HEADER_BYTES }
      open[partition] = batch
      this.#planned.push(batch)
      this.#bytes += BATCH_HEADER_BYTES
    }
    batch.records.push(output)
    batch.bytes += size
    this.#bytes += size
  }

  /** Writes and compresses all that was added, onto one ArrayBuffer that holds nothing else. */
  drain(): OutputBatch[] {
    const planned = this.#planned
    if (planned.length === 0) return []
    const room = this.#bytes <= SCRATCH_BYTES ? sharedScratch() : Buffer.allocUnsafeSlow(this.#bytes)
    this.#planned = []
    this.#bytes = 0
    for (const [topic, partition] of this.#sticky) {
      if (this.#open.has(topic)) this.#sticky.set(topic, partition + 1)
      else this.#sticky.delete(topic)
    }
    this.#open.clear()

    const now = Date.now()
    let used = 0
    const ranges = planned.map(({ records }) => {
      const start = used
      used += writeBatch(room.subarray(start), records, this.#codec, now)
      return { start, length: used - start }
    })
    const buffer = room.buffer.slice(0, used)
    return planned.map(({ topic, partition, records }, i) => {
      const { start, length } = ranges[i]!
      return { topic, partition, bytes: new Uint8Array(buffer, start, length), recordCount: records.length }
    })
  }

  #openBatches(topic: string): (PlannedBatch | undefined)[] {
    let open = this.#open.get(topic)
    if (open === undefined) {
      open = []
      this.#open.set(topic, open)
    }
    return open
  }

  #partitionOf({ topic, partition, keyHash }: EncodedOutput, partitionCount: number): number {
    if (partition !== undefined) {
      if (partition < partitionCount) return partition
      throw noSuchPartition(topic, partition, partitionCount)
    }
    if (keyHash >= 0) return keyHash % partitionCount
    let sticky = this.#sticky.get(topic)
    if (sticky === undefined) {
      sticky = randomInt(partitionCount)
      this.#sticky.set(topic, sticky)
    }
    return sticky % partitionCount
  }
}
