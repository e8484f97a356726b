import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import { identityRefusals } from '../commit/commit-outcome.ts'
import { HeddleError, messageOf } from '../errors.ts'
import type { MemberIdentity } from '../group/coordinator.ts'
import type { OutputBatch } from '../records/write/index.ts'
import { partitionName, type TopicPartition } from '../topic-partition.ts'
import { abortable } from '../waits.ts'
import type { ProducerIdentity } from './partition-queue.ts'
import type { ProducerContext } from './producer-context.ts'
import { Sender } from './sender.ts'
import type { TransactionCoordinator, TransactionOffset } from './transaction-coordinator.ts'

/** Failures that a new epoch or a new generation of the group cures. Whether a fencing is final shows on the abort. */
const CURED_BY_ABORT: ReadonlySet<number> = new Set([
  KafkaCode.UNKNOWN_SERVER_ERROR,
  ...identityRefusals,
  KafkaCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
  KafkaCode.UNKNOWN_PRODUCER_ID,
  KafkaCode.INVALID_PRODUCER_EPOCH,
  KafkaCode.INVALID_PRODUCER_ID_MAPPING,
  KafkaCode.INVALID_TXN_STATE,
  KafkaCode.PRODUCER_FENCED,
  KafkaCode.TRANSACTION_ABORTABLE,
])

class Transaction {
  readonly partitions = new Set<string>()
  /** Those that the coordinator has yet to be told of. */
  readonly unannounced: TopicPartition[] = []
  readonly writes = new Set<Promise<void>>()
}

/** The transactions of one producer epoch, one after another. The first failure ends the series. */
export class TransactionSeries {
  readonly #context: ProducerContext
  readonly #coordinator: TransactionCoordinator
  readonly #ended = new AbortController()
  readonly #ready: Promise<{ identity: ProducerIdentity; sender: Sender }>
  #current = new Transaction()
  #uncommitted = 0
  /** Keeps the order of calls: what is sent after a commit was asked for waits, and joins the next transaction. */
  #lastStep: Promise<unknown>

  constructor(
    context: ProducerContext,
    coordinator: TransactionCoordinator,
    begin: (signal: AbortSignal) => Promise<ProducerIdentity>,
  ) {
    const { signal } = this.#ended
    this.#context = context
    this.#coordinator = coordinator
    this.#ready = begin(signal).then((identity) => ({
      identity,
      sender: new Sender(context, identity, coordinator.id, signal),
    }))
    this.#lastStep = this.#ready.catch(() => {})
  }

  /** Whether the coordinator may hold an open transaction. */
  get isOpen(): boolean {
    return this.#uncommitted > 0 || this.#current.partitions.size > 0
  }

  /** Resolves once the epoch has begun. */
  async started(): Promise<void> {
    await this.#ready
  }

  send(batches: readonly OutputBatch[], deadline: AbortSignal): Promise<void> {
    const transaction = this.#current
    for (const { topic, partition } of batches) {
      const name = partitionName({ topic, partition })
      if (!transaction.partitions.has(name)) transaction.unannounced.push({ topic, partition })
      transaction.partitions.add(name)
    }
    const queued = this.#step(async (identity, sender) => {
      const partitions = transaction.unannounced.splice(0)
      const options = { signal: this.#ended.signal, timeoutMs: Number.POSITIVE_INFINITY }
      if (partitions.length > 0) await this.#coordinator.addPartitions(identity, partitions, options)
      return { acknowledged: sender.send(batches) }
    })
    const write = this.#guard(
      queued.then(({ acknowledged }) => acknowledged),
      deadline,
    )
    transaction.writes.add(write)
    return write.then(() => void transaction.writes.delete(write))
  }

  commit(offsets: readonly TransactionOffset[], member: MemberIdentity, signal?: AbortSignal): Promise<void> {
    const transaction = this.#current
    this.#current = new Transaction()
    this.#uncommitted++
    const committed = this.#step(async (identity) => {
      const options = { signal: this.#ended.signal, timeoutMs: this.#context.config.kafka['default.api.timeout.ms'] }
      // The offsets need not wait for the writes, since neither counts before the end.
      const added = offsets.length > 0 ? this.#coordinator.addOffsets(identity, offsets, member, options) : undefined
      await Promise.all([added, ...transaction.writes])
      if (added || transaction.partitions.size > 0) await this.#coordinator.commit(identity, options)
      this.#uncommitted--
    })
    return this.#guard(committed, signal)
  }

  /** Rejects all that waits, now and later, with `reason`, unless the series has ended already. */
  end(reason: unknown): void {
    this.#ended.abort(reason)
  }

  #step<T>(work: (identity: ProducerIdentity, sender: Sender) => Promise<T>): Promise<T> {
    const step = this.#lastStep.then(async () => {
      const { identity, sender } = await this.#ready
      this.#ended.signal.throwIfAborted()
      return work(identity, sender)
    })
    this.#lastStep = step.catch((error: unknown) => this.end(explain(error)))
    return step
  }

  async #guard(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
    try {
      await abortable(work, signal)
    } catch (error) {
      this.end(explain(error))
      throw this.#ended.signal.reason
    }
  }
}

function explain(error: unknown): unknown {
  const cured =
    error instanceof KafkaError
      ? CURED_BY_ABORT.has(error.kafkaCode)
      : error instanceof HeddleError && ['HEDDLE_REQUEST_TIMEOUT', 'HEDDLE_DELIVERY_TIMEOUT'].includes(error.code)
  if (!cured) return error
  return new HeddleError('HEDDLE_TRANSACTION_ABORTED', `The transaction cannot go on. ${messageOf(error)}`, {
    cause: error,
  })
}
