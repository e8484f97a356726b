import { randomInt } from 'node:crypto'
import { BATCH_HEADER_BYTES, type CodecName, DEFAULT_MAX_MESSAGE_BYTES } from '../batch-layout.ts'
import { BatchWriter, MAX_RECORD_OVERHEAD, type OutputBatch } from './batch-writer.ts'
import type { EncodedOutput } from './output-encoder.ts'
import { noSuchPartition } from './output-record.ts'

/** How much memory idle writers keep, since fresh memory costs a page fault every 4 KB. */
const MAX_IDLE_BYTES = 4 * 2 ** 20

/** Sorts outputs into batches, keeping their order within each partition. */
export class BatchAccumulator {
  readonly #codec: CodecName
  readonly #maxBatchBytes: number
  /** Each topic's latest batch for each partition. */
  readonly #open = new Map<string, (BatchWriter | undefined)[]>()
  /** Records with no key stay on one partition until its batch closes, which makes fewer and larger batches. */
  readonly #sticky = new Map<string, number>()
  readonly #idle: BatchWriter[] = []
  #idleBytes = 0
  readonly #closed: OutputBatch[] = []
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

  /** Returns its partition. Throws HEDDLE_INVALID_OUTPUT, and adds nothing, if it names one that its topic lacks. */
  add(output: EncodedOutput, partitionCount: number): number {
    const { topic } = output
    const size = output.size + MAX_RECORD_OVERHEAD
    const open = this.#openBatches(topic)
    const partition = this.#partitionOf(output, partitionCount)
    let writer = open[partition]
    if (writer !== undefined && writer.size + size > this.#maxBatchBytes) {
      this.#close(topic, partition, writer)
      writer = undefined
      if (output.partition === undefined && output.keyHash < 0) {
        this.#sticky.set(topic, partition + 1)
        return this.add(output, partitionCount)
      }
    }
    if (writer === undefined) {
      this.#idleBytes -= this.#idle.at(-1)?.capacity ?? 0
      writer = open[partition] = this.#idle.pop() ?? new BatchWriter()
      this.#bytes += BATCH_HEADER_BYTES
    }
    writer.add(output)
    this.#bytes += size
    return partition
  }

  /** All that was added, in compressed batches. */
  drain(): OutputBatch[] {
    if (this.#bytes === 0) return []
    for (const [topic, writers] of this.#open) {
      writers.forEach((writer, partition) => void (writer && this.#close(topic, partition, writer)))
    }
    for (const [topic, partition] of this.#sticky) {
      if (this.#open.has(topic)) this.#sticky.set(topic, partition + 1)
      else this.#sticky.delete(topic)
    }
    this.#open.clear()
    this.#bytes = 0
    return this.#closed.splice(0)
  }

  #close(topic: string, partition: number, writer: BatchWriter): void {
    const recordCount = writer.count
    this.#closed.push({ topic, partition, recordCount, bytes: writer.finish(this.#codec) })
    this.#open.get(topic)![partition] = undefined
    if (this.#idleBytes + writer.capacity > MAX_IDLE_BYTES) return
    this.#idleBytes += writer.capacity
    this.#idle.push(writer)
  }

  #openBatches(topic: string): (BatchWriter | undefined)[] {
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
