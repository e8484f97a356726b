import {
  addOffsetsToTxnV3,
  addPartitionsToTxnV3,
  describeTransactionsV0,
  endTxnV3,
  initProducerIdV4,
  txnOffsetCommitV3,
} from '@platformatic/kafka/apis'
import type { Api } from '../cluster/broker-connection.ts'
import { isTransient, KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { RetryOptions } from '../cluster/retry.ts'
import type { MemberIdentity } from '../group/coordinator.ts'
import { nest } from '../group/partition-sets.ts'
import { wireOffsets } from '../group/wire-offsets.ts'
import type { PartitionOffset, TopicPartition } from '../topic-partition.ts'
import { abortable, sleep } from '../waits.ts'
import type { ProducerIdentity } from './partition-queue.ts'
import type { ProducerContext } from './producer-context.ts'

export interface TransactionOffset extends PartitionOffset {
  /** Of the record before `offset`. */
  readonly leaderEpoch?: number
}

interface Call<Args extends unknown[], Reply> {
  /** Completes "Could not …". */
  readonly action: string
  /** Sends it to this group's coordinator, and not to the transaction's. */
  readonly groupId?: string
  readonly api: Api<Args, Reply>
  readonly args: NoInfer<Args>
  codes(reply: NoInfer<Reply>): number[]
  /** Runs before a retry for an unknown partition, and rejects if it will stay unknown. */
  checkPartitions?(): Promise<unknown>
}

/** A coordinator is busy for a few milliseconds after every commit, while it writes the markers. */
const BUSY_PAUSES_MS = [1, 1, 2, 2, 4, 4, 8, 8, 16, 32, 64, 128]

/** The requests of the transaction protocol for one transactional id, each retried at the right broker. */
export class TransactionCoordinator {
  readonly id: string
  readonly #context: ProducerContext
  readonly #nodes = new Map<string | undefined, number>()
  /** Who has asked for a commit, until the coordinator has answered. */
  #committing: ProducerIdentity | undefined

  constructor(context: ProducerContext, transactionalId: string) {
    this.#context = context
    this.id = transactionalId
  }

  /** Ends what the id has open and raises its epoch. With `expected`, only if nobody has raised it since. */
  async initialize(expected: ProducerIdentity | undefined, options: RetryOptions): Promise<ProducerIdentity> {
    await this.#seeCommitThrough(options)
    const timeoutMs = this.#context.config.kafka['transaction.timeout.ms']
    const { producerId, producerEpoch } = await this.#call(options, {
      action: `start transactions with a transaction.timeout.ms of ${timeoutMs}`,
      api: initProducerIdV4.api,
      args: [this.id, timeoutMs, expected?.producerId ?? -1n, expected?.producerEpoch ?? -1],
      codes: ({ errorCode }) => [errorCode],
    })
    return { producerId, producerEpoch }
  }

  /** Needs Kafka 3.0. An id that has expired has no state. */
  async describe(options: RetryOptions): Promise<ProducerIdentity & { transactionState: string }> {
    const { transactionStates } = await this.#call(options, {
      action: 'describe a transaction',
      api: describeTransactionsV0.api,
      args: [[this.id]],
      codes: (reply) =>
        reply.transactionStates
          .map(({ errorCode }) => errorCode)
          .filter((code) => code !== KafkaCode.TRANSACTIONAL_ID_NOT_FOUND),
    })
    return transactionStates[0]!
  }

  async addPartitions(identity: ProducerIdentity, partitions: TopicPartition[], options: RetryOptions): Promise<void> {
    const topics = nest(partitions).map(({ topic, partitions }) => ({ name: topic, partitions }))
    await this.#call(options, {
      action: `add ${topics.map(({ name }) => name).join(', ')} to a transaction`,
      api: addPartitionsToTxnV3.api,
      args: [[{ transactionalId: this.id, ...identity, verifyOnly: false, topics }]],
      codes: (reply) =>
        reply.resultsByTransaction[0]!.topicResults.flatMap(({ resultsByPartition }) =>
          resultsByPartition.map(({ partitionErrorCode }) => partitionErrorCode),
        ),
      checkPartitions: () => Promise.all(partitions.map((partition) => this.#context.topics.locate(partition))),
    })
  }

  /** The group's coordinator refuses the offsets unless they come from its present generation. */
  async addOffsets(
    { producerId, producerEpoch }: ProducerIdentity,
    offsets: readonly TransactionOffset[],
    { groupId, generation, memberId, instanceId }: MemberIdentity,
    options: RetryOptions,
  ): Promise<void> {
    await this.#call(options, {
      action: `add group "${groupId}" to a transaction`,
      api: addOffsetsToTxnV3.api,
      args: [this.id, producerId, producerEpoch, groupId],
      codes: ({ errorCode }) => [errorCode],
    })
    const topics = wireOffsets(offsets)
    await this.#call(options, {
      action: `commit the offsets of group "${groupId}" in a transaction`,
      groupId,
      api: txnOffsetCommitV3.api,
      args: [this.id, groupId, producerId, producerEpoch, generation, memberId, instanceId, topics],
      codes: (reply) => reply.topics.flatMap(({ partitions }) => partitions.map(({ errorCode }) => errorCode)),
    })
  }

  async commit(identity: ProducerIdentity, options: RetryOptions): Promise<void> {
    this.#committing = identity
    try {
      await this.#call(options, {
        action: 'commit a transaction',
        api: endTxnV3.api,
        args: [this.id, identity.producerId, identity.producerEpoch, true],
        codes: ({ errorCode }) => [errorCode],
      })
      this.#committing = undefined
    } catch (error) {
      if (error instanceof KafkaError && !options.signal?.aborted) this.#committing = undefined
      throw error
    }
  }

  /**
   * A coordinator that crashed with the commit in its log, not yet replicated, writes commit markers when it restarts.
   * If its successor has been told to abort, some partitions commit and the others do not.
   */
  async #seeCommitThrough(options: RetryOptions): Promise<void> {
    if (this.#committing === undefined) return
    await this.commit(this.#committing, options).catch((error: unknown) => {
      if (this.#committing !== undefined) throw error
    })
  }

  #call<Args extends unknown[], Reply>(options: RetryOptions, call: Call<Args, Reply>): Promise<Reply> {
    const attempt = async (signal: AbortSignal): Promise<Reply> => {
      try {
        return await this.#send(call, signal)
      } catch (error) {
        if (isTransient(error)) this.#nodes.delete(call.groupId)
        throw error
      }
    }
    return this.#context.retries.run(call.action, attempt, options)
  }

  async #send<Args extends unknown[], Reply>(call: Call<Args, Reply>, signal: AbortSignal): Promise<Reply> {
    const channel = this.#context.cluster.channel(await this.#find(call.groupId, signal), 'transaction')
    for (let tries = 0; ; tries++) {
      const reply = await channel.request([call.api], call.args, { signal })
      // When one partition of a request fails, the others are answered with OPERATION_NOT_ATTEMPTED.
      const code = call.codes(reply).find((one) => one !== KafkaCode.NONE && one !== KafkaCode.OPERATION_NOT_ATTEMPTED)
      if (code === undefined) return reply
      if (code === KafkaCode.UNKNOWN_TOPIC_OR_PARTITION && call.checkPartitions)
        await abortable(call.checkPartitions(), signal)
      const pauseMs = code === KafkaCode.CONCURRENT_TRANSACTIONS ? BUSY_PAUSES_MS[tries] : undefined
      if (pauseMs === undefined) throw new KafkaError(code, call.action)
      await sleep(pauseMs, signal)
    }
  }

  async #find(groupId: string | undefined, signal: AbortSignal): Promise<number> {
    const known = this.#nodes.get(groupId)
    if (known !== undefined) return known
    const { cluster, retries } = this.#context
    const kind = groupId === undefined ? 'transaction' : 'group'
    const onRetry = (error: Error): void => retries.note(signal, `find the ${kind} coordinator`, error)
    const { nodeId } = await cluster
      .findCoordinator(kind, groupId ?? this.id, { signal, timeoutMs: Number.POSITIVE_INFINITY, onRetry })
      .finally(() => retries.clear(signal))
    this.#nodes.set(groupId, nodeId)
    return nodeId
  }
}
