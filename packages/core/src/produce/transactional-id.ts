import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { RetryOptions } from '../cluster/retry.ts'
import { HeddleError } from '../errors.ts'
import type { ProducerIdentity } from './partition-queue.ts'
import type { TransactionCoordinator } from './transaction-coordinator.ts'

/** This process's hold on a transactional id. */
export class TransactionalId {
  readonly #coordinator: TransactionCoordinator
  readonly #chosenByUser: boolean
  #identity: ProducerIdentity | undefined

  constructor(coordinator: TransactionCoordinator, chosenByUser: boolean) {
    this.#coordinator = coordinator
    this.#chosenByUser = chosenByUser
  }

  /**
   * Moves to a new epoch, which is also how a transaction is aborted: unlike EndTxn, it waits for a commit that is
   * under way, and makes brokers refuse any write of the old epoch that is still on the network.
   */
  async renew(options: RetryOptions): Promise<ProducerIdentity> {
    // Nobody else knows a generated id, so there is no newer holder to yield to.
    const held = this.#chosenByUser ? this.#identity : undefined
    if (held !== undefined) await this.#yieldToOpenSuccessor(held, options)
    try {
      this.#identity = await this.#coordinator.initialize(held, options)
    } catch (error) {
      if (held === undefined || !isFenced(error)) throw error
      this.#identity = await this.#reclaim(held, options).catch((cause: unknown) => {
        throw isFenced(cause) ? this.#fenced(cause) : cause
      })
    }
    return this.#identity
  }

  /** Kafka aborts an open transaction before it checks who asks, so a fenced producer must not ask. */
  async #yieldToOpenSuccessor(held: ProducerIdentity, options: RetryOptions): Promise<void> {
    const { producerId, producerEpoch, transactionState } = await this.#coordinator.describe(options)
    const ours = producerId === held.producerId && producerEpoch === held.producerEpoch
    if (transactionState === 'Ongoing' && !ours) throw this.#fenced(undefined)
  }

  /**
   * Kafka gives the same refusal whether it aborted our transaction or another producer took the id. The first leaves
   * the id aborted and one epoch on; the second goes further.
   */
  async #reclaim(held: ProducerIdentity, options: RetryOptions): Promise<ProducerIdentity> {
    const { producerId, producerEpoch, transactionState } = await this.#coordinator.describe(options)
    const next = producerId === held.producerId && producerEpoch === held.producerEpoch + 1
    if (!next || transactionState !== 'CompleteAbort') throw this.#fenced(undefined)
    this.#identity = { producerId, producerEpoch }
    return this.#coordinator.initialize(this.#identity, options)
  }

  #fenced(cause: unknown): HeddleError {
    const message = `Another producer has taken transactional.id "${this.#coordinator.id}". Each process needs its own.`
    return new HeddleError('HEDDLE_PRODUCER_FENCED', message, { cause })
  }
}

function isFenced(error: unknown): boolean {
  const code = error instanceof KafkaError ? error.kafkaCode : undefined
  return code === KafkaCode.PRODUCER_FENCED || code === KafkaCode.INVALID_PRODUCER_EPOCH
}
