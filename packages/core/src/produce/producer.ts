import type { Cluster } from '../cluster/cluster.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import type { MemberIdentity } from '../group/coordinator.ts'
import type { OutputBatch } from '../records/write/index.ts'
import { topicsOf } from '../topic-partition.ts'
import { abortable, withDeadline } from '../waits.ts'
import { OutputTopics } from './output-topics.ts'
import type { ProducerContext } from './producer-context.ts'
import { newProducerId } from './producer-id.ts'
import { Retries } from './retries.ts'
import { Sender } from './sender.ts'
import type { TransactionOffset } from './transaction-coordinator.ts'
import { Transactions } from './transactions.ts'

export interface ProducerOptions {
  /** The first write that fails ends the producer, so that no later one overtakes it. */
  readonly haltOnFailure?: boolean
}

/** Writes finished batches once each and in order, inside transactions if it has an id. It does no work per record. */
export class Producer {
  readonly #context: ProducerContext
  readonly #closing = new AbortController()
  readonly #transactions: Transactions | undefined
  #sender: Promise<Sender> | undefined
  #closed: Promise<void> | undefined

  /** The sockets belong to `cluster`, which the caller closes after this. */
  constructor(
    cluster: Cluster,
    config: ClientConfig,
    transactionalId?: string,
    { haltOnFailure }: ProducerOptions = {},
  ) {
    const retries = new Retries(cluster)
    const topics = new OutputTopics(cluster, config, retries, this.#closing.signal)
    const onFailure = (error: unknown): void => void (haltOnFailure && this.#closing.abort(error))
    this.#context = { cluster, config, topics, retries, onFailure }
    this.#transactions = transactionalId === undefined ? undefined : new Transactions(this.#context, transactionalId)
  }

  /** Why a request is being retried, while one is. */
  get waitingFor(): string | undefined {
    return this.#context.retries.waitingFor
  }

  /** Optional. Finds a refusal early, and ends a transaction that an earlier holder of the id left open. */
  async start(signal?: AbortSignal): Promise<void> {
    this.#closing.signal.throwIfAborted()
    await abortable<unknown>(this.#transactions?.series.started() ?? this.#idempotentSender(), signal)
  }

  /** No older than `maxAgeMs`, or else `metadata.max.age.ms`. */
  async partitionCount(topic: string, maxAgeMs?: number): Promise<number> {
    this.#closing.signal.throwIfAborted()
    return (await this.#context.topics.get(topic, maxAgeMs)).partitions.length
  }

  /**
   * Stamps the batches in place and resolves when all are acknowledged. Each partition keeps the order of the calls.
   * Without a transaction or `haltOnFailure`, a refused batch fails its own call only, and those behind it go on.
   */
  async send(batches: readonly OutputBatch[]): Promise<void> {
    this.#closing.signal.throwIfAborted()
    if (batches.length === 0) return
    const timeoutMs = this.#context.config.kafka['delivery.timeout.ms']
    const expired = (): HeddleError => {
      const topics = topicsOf(batches).join(', ')
      const message = `A write to ${topics} was not acknowledged within delivery.timeout.ms (${timeoutMs})`
      return new HeddleError('HEDDLE_DELIVERY_TIMEOUT', `${message}, waiting for ${this.waitingFor ?? 'a reply'}`)
    }
    await withDeadline(timeoutMs, expired, [], async (deadline) => {
      if (this.#transactions) return this.#transactions.series.send(batches, deadline)
      const written = this.#idempotentSender().then((sender) => sender.send(batches, deadline))
      return abortable(written, deadline).catch((error: unknown) => {
        this.#context.onFailure(error)
        throw error
      })
    })
  }

  /**
   * Commits all that was sent before this call, with `offsets`; later sends join the next transaction. After
   * HEDDLE_TRANSACTION_ABORTED, from here or from `send`, call `abortTransaction` and go on from the group's committed
   * offsets, which alone tell whether this commit took effect. Other codes will not pass by themselves.
   */
  async commitTransaction(
    offsets: readonly TransactionOffset[],
    member: MemberIdentity,
    signal?: AbortSignal,
  ): Promise<void> {
    await this.#transactional().series.commit(offsets, member, signal)
  }

  /**
   * Rejects unfinished sends, and any made before it resolves. A commit that the coordinator was already asked for is
   * seen through instead. HEDDLE_PRODUCER_FENCED is final.
   */
  async abortTransaction(signal?: AbortSignal): Promise<void> {
    await this.#transactional().abort(signal)
  }

  /** Rejects all that waits, and aborts an open transaction if it can do so quickly. */
  async close(): Promise<void> {
    const reason = new HeddleError('HEDDLE_INVALID_STATE', 'The producer is closed.')
    this.#closed ??= this.#transactions?.close(reason)
    this.#closing.abort(reason)
    await this.#closed
  }

  #idempotentSender(): Promise<Sender> {
    const { signal } = this.#closing
    this.#sender ??= newProducerId(this.#context, signal).then(
      (identity) => new Sender(this.#context, identity, null, signal),
      (error: unknown) => {
        this.#sender = undefined
        throw error
      },
    )
    return this.#sender
  }

  #transactional(): Transactions {
    this.#closing.signal.throwIfAborted()
    if (this.#transactions) return this.#transactions
    throw new HeddleError('HEDDLE_INVALID_STATE', 'This producer has no transactional id.')
  }
}
