import { BatchAccumulator } from '@heddle/core/records/write/batch-accumulator'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { EncodedOutput } from '@heddle/core/records/write/output-encoder'
import { noSuchPartition } from '@heddle/core/records/write/output-record'
import { type Link, moving } from '../../protocol/link.ts'
import type { MainApi } from '../../protocol/messages.ts'
import type { WorkerSettings } from '../../protocol/settings.ts'
import type { Call } from '../lanes/call.ts'
import type { Feed } from '../lanes/feed.ts'
import { AwaitedSlots } from './awaited-slots.ts'
import { HeldOutputs } from './held-outputs.ts'
import { PartitionCounts } from './partition-counts.ts'

const MAX_BATCH_BYTES = 256 * 1024

/** While this many sends await the broker, outputs gather into larger batches, up to `FLUSH_BYTES`. */
const EAGER_SENDS = 2
const FLUSH_BYTES = 2 * 2 ** 20

/** They also gather for as long as each turn of the event loop adds this much: small batches are dear to the broker. */
const STREAM_BYTES = 32 * 1024
const MAX_GATHER_MS = 50

/** How old a partition count may be when an output needs more partitions than are known. */
const MISSING_PARTITION_AGE_MS = 1000

/** Told of each acknowledgement that it expects. */
export interface Receipt {
  readonly calls: readonly Call[]
  expect(): void
  settled(): void
  /** The output was refused or withdrawn, and the records stay unfinished. */
  refused(): void
}

/** Batches what a thread's handlers emit, and hands the batches to the main thread's producer. */
export class Outbox {
  readonly counts: PartitionCounts
  readonly #main: Link<MainApi>
  readonly #accumulator: BatchAccumulator
  readonly #held: HeldOutputs | undefined
  readonly #maxUnacknowledgedBytes: number
  readonly #onRoom: () => void
  #receipts: Pick<Receipt, 'settled' | 'refused'>[] = []
  /** The one among the receipts that takes more records. */
  #awaited: AwaitedSlots | undefined = undefined
  /** Those whose records the receipts stand for. */
  readonly #feeds = new Set<number>()
  #sends = 0
  #unacknowledgedBytes = 0
  #flushQueued = false

  constructor(settings: WorkerSettings, main: Link<MainApi>, onRoom: () => void) {
    const share = settings.maxBufferedBytes / settings.threads
    const maxBatchBytes = Math.min(MAX_BATCH_BYTES, settings.output.maxRecordBytes)
    this.counts = new PartitionCounts(main, 'output')
    this.#main = main
    this.#accumulator = new BatchAccumulator({ codec: settings.output.codec, maxBatchBytes })
    this.#held = settings.delivery === 'exactly-once' ? new HeldOutputs(share, main) : undefined
    this.#maxUnacknowledgedBytes = share / 4
    this.#onRoom = onRoom
  }

  get backedUp(): boolean {
    return this.#unacknowledgedBytes > this.#maxUnacknowledgedBytes
  }

  /** Makes sure that `add` will take these. Returns a promise if it must first look a topic up; then call it again. */
  prepare(outputs: readonly EncodedOutput[]): Promise<unknown> | undefined {
    const unknown = this.#firstUnknown(outputs)
    // A missing topic or partition is no fault of the record, which should wait for it and not become a dead letter.
    return unknown && this.#find(unknown).catch(rethrowAsTransient)
  }

  /** Whether these need no `prepare`. */
  accepts(outputs: readonly EncodedOutput[]): boolean {
    return this.#firstUnknown(outputs) === undefined
  }

  /** Takes all outputs of a call that waits for nothing else, and finishes it once they are safe. */
  finishAfter(outputs: readonly EncodedOutput[], call: Call): void {
    if (this.#held !== undefined || outputs.length === 0) {
      for (const output of outputs) this.hold(output, call)
      call.feed.finish(call)
      return
    }
    for (const output of outputs) this.#accumulator.add(output, this.counts.known(output.topic)!)
    if (this.#awaited?.part !== call.part) {
      this.#awaited = new AwaitedSlots(call)
      this.#receipts.push(this.#awaited)
      this.#feeds.add(call.feed.id)
    }
    this.#awaited.add(call)
    this.#flushInTime()
  }

  add(output: EncodedOutput, source: Call, receipt: Receipt): void {
    if (this.#held !== undefined) {
      this.hold(output, source)
      return
    }
    this.#accumulator.add(output, this.counts.known(output.topic)!)
    if (this.#receipts.at(-1) !== receipt) {
      receipt.expect()
      this.#receipts.push(receipt)
      for (const { feed } of receipt.calls) this.#feeds.add(feed.id)
    }
    this.#flushInTime()
  }

  /** Under exactly-once, keeps the output for the transaction that commits its source. */
  hold(output: EncodedOutput, source: Call): void {
    this.#held!.add(output, source)
  }

  flush(): void {
    if (this.#receipts.length === 0) return
    const receipts = this.#receipts
    const bytes = this.#accumulator.bytes
    const batches = this.#drain()
    this.#receipts = []
    this.#awaited = undefined
    this.#sends++
    this.#unacknowledgedBytes += bytes
    const answered = (written: boolean): void => {
      this.#sends--
      this.#unacknowledgedBytes -= bytes
      for (const receipt of receipts) {
        if (written) receipt.settled()
        else receipt.refused()
      }
      this.#queueFlush()
      this.#onRoom()
    }
    this.#main.ask('produce', batches, [...this.#feeds]).then(answered, () => answered(false))
    this.#feeds.clear()
  }

  /** Under exactly-once, the batches for a transaction. */
  takeHeld(cuts: readonly { feed: Feed; below: bigint }[]): OutputBatch[] {
    try {
      for (const { feed, below } of cuts) {
        const end = Number(below - feed.origin)
        for (const output of this.#held!.take(feed, (position) => position < end)) {
          this.#accumulator.add(output, this.counts.known(output.topic)!)
        }
      }
    } catch (error) {
      // A topic was made anew with fewer partitions. The records run again, so nothing may stay for the next transaction.
      this.#accumulator.drain()
      throw error
    }
    return this.#drain()
  }

  /** Withdraws the outputs of calls that failed after they were handled, where they have not left yet. */
  discard(calls: readonly Call[]): void {
    if (this.#held === undefined) return
    for (const [feed, failed] of Map.groupBy(calls, (call) => call.feed)) {
      const positions = new Set(failed.map((call) => call.position))
      this.#held.withdraw(feed, positions)
    }
  }

  drop(feed: Feed): void {
    this.#held?.drop(feed)
    // A send is withdrawn whole, so the feed's outputs must not share one with those of later feeds.
    if (this.#feeds.has(feed.id)) this.flush()
  }

  #firstUnknown(outputs: readonly EncodedOutput[]): EncodedOutput | undefined {
    return outputs.find(({ topic, partition = 0 }) => partition >= (this.counts.known(topic) ?? 0))
  }

  async #find({ topic, partition = 0 }: EncodedOutput): Promise<void> {
    const count = await this.counts.lookUp(topic, MISSING_PARTITION_AGE_MS)
    if (partition >= count) throw noSuchPartition(topic, partition, count)
  }

  #drain(): OutputBatch[] {
    this.counts.refreshIfOld()
    const batches = this.#accumulator.drain()
    return moving(batches, batches)
  }

  #flushInTime(): void {
    if (this.#accumulator.bytes >= Math.min(FLUSH_BYTES, this.#maxUnacknowledgedBytes / 2)) this.flush()
    else this.#queueFlush()
  }

  #queueFlush(): void {
    if (this.#flushQueued || this.#sends >= EAGER_SENDS || this.#receipts.length === 0) return
    this.#flushQueued = true
    this.#flushAfterTurn(0, performance.now() + MAX_GATHER_MS)
  }

  #flushAfterTurn(bytesBefore: number, deadline: number): void {
    setImmediate(() => {
      const { bytes } = this.#accumulator
      if (bytes - bytesBefore >= STREAM_BYTES && performance.now() < deadline)
        return this.#flushAfterTurn(bytes, deadline)
      this.#flushQueued = false
      this.flush()
    })
  }
}

function rethrowAsTransient(error: Error): never {
  throw Object.assign(error, { transient: true })
}
