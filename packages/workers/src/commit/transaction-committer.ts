import { HeddleError } from '@heddle/core/errors'
import { higher } from '@heddle/core/offsets'
import type { Producer } from '@heddle/core/produce/producer'
import type { TransactionOffset } from '@heddle/core/produce/transaction-coordinator'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { ChunkSource } from '@heddle/core/source/chunk-source'
import { type PartitionOffset, partitionName, plainPartition } from '@heddle/core/topic-partition'
import { abortable, withDeadline } from '@heddle/core/waits'
import PQueue from 'p-queue'
import { State } from '../protocol/chunk-states.ts'
import type { Pass } from '../schedule/pass.ts'
import type { Committer, ResumePoint } from './committer.ts'
import { TransactionSpan } from './transaction-span.ts'

/** These would only happen again, so they stop the processor. After any other failure the records are run again. */
const lasting = new Set<unknown>([
  'HEDDLE_OUTPUT_TOO_LARGE',
  'HEDDLE_UNKNOWN_TOPIC',
  'HEDDLE_AUTHORIZATION',
  'HEDDLE_KAFKA_ERROR',
  'HEDDLE_PRODUCER_FENCED',
])

export interface TransactionOptions {
  readonly source: Pick<ChunkSource, 'withStableMembership' | 'fetchCommitted'>
  readonly producer: Pick<Producer, 'send' | 'commitTransaction' | 'abortTransaction'>
  readonly passes: () => Iterable<Pass>
  readonly transactionTimeoutMs: number
  /** Aborts when the processor has stopped. */
  readonly closed: AbortSignal
  readonly fail: (error: unknown) => void
}

type Cuts = ReadonlyMap<Pass, bigint>

/**
 * Exactly once: each transaction holds offsets, and exactly the outputs of the records below them.
 * Threads hold outputs back until then, so no transaction is open between commits, or across a join.
 */
export class TransactionCommitter implements Committer {
  readonly #options: TransactionOptions
  readonly #queue = new PQueue({ concurrency: 1 })
  readonly #span: TransactionSpan

  constructor(options: TransactionOptions) {
    this.#options = options
    this.#span = new TransactionSpan(options.transactionTimeoutMs)
  }

  commit(signal?: AbortSignal): Promise<PartitionOffset[]> {
    return abortable(
      this.#queue.add(() => this.#commitFinished()),
      signal,
    )
  }

  canRecord(pass: Pass): boolean {
    return pass.progress.highWater(State.handled) <= (pass.progress.lowest(State.handled) ?? Infinity)
  }

  hasForfeited({ broken, durable, progress }: Pass): boolean {
    return broken && durable !== undefined && durable < (progress.lowest() ?? progress.highWater(State.finished))
  }

  async resumePoint(pass: Pass): Promise<ResumePoint> {
    // Its failure has been dealt with; all that matters here is that its outcome is known.
    await this.commit().catch(() => {})
    return { offset: pass.durable, skip: pass.progress.inherited }
  }

  async #commitFinished(): Promise<PartitionOffset[]> {
    const goals = new Map<Pass, bigint>()
    for (const pass of this.#options.passes()) {
      const offset = pass.broken ? undefined : pass.lowest(State.finished)
      if (offset === undefined) continue
      if (pass.ledger.differsFrom(offset, pass.ledger.metadata)) goals.set(pass, offset)
      else positionStored(pass)
    }
    const stored = new Map<Pass, bigint>()
    for (let left = [...goals]; left.length > 0;) {
      const cuts = new Map(left.map(([pass, goal]) => [pass, this.#span.end(pass.durable ?? goal, goal)]))
      await this.#transact(cuts)
      for (const [pass, offset] of cuts) stored.set(pass, offset)
      left = left.filter(([pass, goal]) => pass.durable !== goal && !pass.broken && pass.stage !== 'dropped')
    }
    return [...stored].map(([{ owned }, offset]) => ({ topic: owned.topic, partition: owned.partition, offset }))
  }

  async #transact(cuts: Map<Pass, bigint>): Promise<void> {
    try {
      await this.#write(cuts, await collectOutputs(cuts))
    } catch (error) {
      await this.#recover(cuts, error)
      throw error
    }
    for (const [pass, offset] of cuts) recordDurable(pass, offset)
  }

  async #write(cuts: Map<Pass, bigint>, batches: readonly OutputBatch[]): Promise<void> {
    const { source, producer, transactionTimeoutMs, closed } = this.#options
    await source.withStableMembership(async (member) => {
      leaveOutDropped(cuts)
      const offsets = [...cuts].map(([{ owned }, offset]): TransactionOffset => {
        return { topic: owned.topic, partition: owned.partition, offset, leaderEpoch: owned.epochBefore(offset) }
      })
      const span = cuts.entries().reduce((most, [pass, offset]) => higher(most, offset - (pass.durable ?? offset)), 0n)
      const expired = (): HeddleError => {
        this.#span.timedOut(span)
        const message = `The transaction was not committed within transaction.timeout.ms (${transactionTimeoutMs}).`
        return new HeddleError('HEDDLE_TRANSACTION_ABORTED', message)
      }
      const startedAt = performance.now()
      try {
        await withDeadline(transactionTimeoutMs, expired, [], (deadline) =>
          abortable(Promise.all([producer.send(batches), producer.commitTransaction(offsets, member)]), deadline),
        )
        this.#span.committed(span, performance.now() - startedAt)
      } catch (error) {
        // Ended before a rejoin if the cluster answers; the recovery below sees it through if not.
        await producer.abortTransaction(AbortSignal.timeout(transactionTimeoutMs)).catch(() => {})
        throw error
      }
    }, closed)
  }

  /** The threads have given their outputs away, so the passes start over from what the group really holds. */
  async #recover(cuts: Cuts, error: unknown): Promise<void> {
    const { producer, closed, fail } = this.#options
    for (const pass of cuts.keys()) {
      // A seek may replace it before its outcome is looked up, and must then store the new position in any case.
      pass.ledger.inDoubt = true
      pass.break()
    }
    if (lasting.has((error as { code?: unknown }).code)) return fail(error)
    try {
      await producer.abortTransaction(closed)
      const kept = [...cuts.keys()].filter((pass) => pass.stage !== 'dropped')
      const stored = await this.#fetchCommitted(kept)
      for (const pass of kept) {
        const offset = cuts.get(pass)!
        if (stored.get(partitionName(pass.owned)) === offset) recordDurable(pass, offset)
      }
    } catch (cause) {
      if (!closed.aborted) fail(cause)
    }
  }

  async #fetchCommitted(passes: readonly Pass[]): Promise<Map<string, bigint>> {
    const { source, closed } = this.#options
    const partitions = passes.map(({ owned }) => plainPartition(owned))
    while (partitions.length > 0) {
      try {
        const stored = await source.fetchCommitted(partitions, closed)
        return new Map(stored.map((each) => [partitionName(each), each.offset]))
      } catch (error) {
        if ((error as { code?: unknown }).code !== 'HEDDLE_REQUEST_TIMEOUT') throw error
      }
    }
    return new Map()
  }
}

/** In waves, each ending where a partition moved to another thread, so that its outputs stay in order. */
async function collectOutputs(cuts: Cuts): Promise<OutputBatch[]> {
  const batches: OutputBatch[][] = []
  for (let left = [...cuts]; left.length > 0;) {
    const wave = left.map(([pass, offset]) => ({ pass, offset, below: pass.takeMoveBelow(offset) ?? offset }))
    const threads = new Set(wave.flatMap(({ pass }) => [...pass.threads]))
    const request = wave.map(({ pass, below }) => ({ feed: pass.id, below }))
    batches.push(...(await Promise.all([...threads].map((thread) => thread.link.ask('takeOutputs', request)))))
    left = wave.filter(({ offset, below }) => below < offset).map(({ pass, offset }) => [pass, offset])
  }
  return batches.flat()
}

function recordDurable(pass: Pass, offset: bigint): void {
  pass.durable = offset
  pass.ledger.record(offset, '')
  positionStored(pass)
}

/** Opens a pass that a seek left closed. From here on, it has outputs to commit only if its offset has moved. */
function positionStored(pass: Pass): void {
  if (pass.ceilings.has('committed')) pass.limit('committed', undefined)
}

/** Outputs of all partitions are mixed in the batches, so one that was given up meanwhile spoils them if it may have any. */
function leaveOutDropped(cuts: Map<Pass, bigint>): void {
  for (const pass of cuts.keys()) {
    if (pass.stage !== 'dropped') continue
    if (pass.progress.highWater(State.finished) > (pass.durable ?? Infinity)) {
      throw new HeddleError('HEDDLE_TRANSACTION_ABORTED', 'A partition was given up before its transaction began.')
    }
    cuts.delete(pass)
  }
}
