import { initProducerIdV4 } from '@platformatic/kafka/apis'
import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { ProducerIdentity } from './partition-queue.ts'
import type { ProducerContext } from './producer-context.ts'

const MAX_EPOCH = 2 ** 15 - 1

/** An identity for writing without transactions, which any broker can give. */
export function newProducerId(
  { cluster, config, retries }: ProducerContext,
  signal: AbortSignal,
): Promise<ProducerIdentity> {
  const action = 'give out a producer id'
  const attempt = async (deadline: AbortSignal): Promise<ProducerIdentity> => {
    const reply = await cluster.requestAny([initProducerIdV4.api], [null, -1, -1n, -1], deadline)
    if (reply.errorCode !== KafkaCode.NONE) throw new KafkaError(reply.errorCode, action)
    return { producerId: reply.producerId, producerEpoch: reply.producerEpoch }
  }
  return retries.run('get a producer id', attempt, { signal, timeoutMs: config.kafka['delivery.timeout.ms'] })
}

/** Without transactions a producer may raise its own epoch, and each partition keeps track of it separately. */
export async function nextIdentity(
  context: ProducerContext,
  { producerId, producerEpoch }: ProducerIdentity,
  signal: AbortSignal,
): Promise<ProducerIdentity> {
  return producerEpoch < MAX_EPOCH ? { producerId, producerEpoch: producerEpoch + 1 } : newProducerId(context, signal)
}
