import { type Refusal, refusal } from '../protocol/kafka-errors.ts'
import type { Batch } from './batch.ts'

/** Kafka recognises a retry among a producer's last five batches. */
const REMEMBERED_BATCHES = 5

/** What one partition remembers of its idempotent producers. */
export class ProducerSequences {
  readonly #recent = new Map<bigint, Batch[]>()

  /** The stored batch of which this one is a retry. */
  originalOf(batch: Batch): Batch | undefined {
    const { id, epoch, sequence } = batch.producer
    const recent = this.#recent.get(id)
    if (recent?.at(-1)?.producer.epoch !== epoch) return undefined
    return recent.find(
      ({ producer, span }) => producer.epoch === epoch && producer.sequence === sequence && span === batch.span,
    )
  }

  /** Why the batch is not next in line, if it is not. */
  check(batch: Batch): Refusal | undefined {
    const { id, epoch, sequence } = batch.producer
    const last = this.#recent.get(id)?.at(-1)
    // Kafka takes any sequence from a producer that it has no record of.
    if (!last) return undefined
    if (epoch < last.producer.epoch) return refusal('INVALID_PRODUCER_EPOCH')

    const expected = epoch > last.producer.epoch ? 0 : (last.producer.sequence + last.span) % 2 ** 31
    if (sequence === expected) return undefined
    return refusal('OUT_OF_ORDER_SEQUENCE_NUMBER', `Expected sequence ${expected}, and got ${sequence}.`)
  }

  remember(batch: Batch): void {
    const { id } = batch.producer
    if (id >= 0n) this.#recent.set(id, [...(this.#recent.get(id) ?? []), batch].slice(-REMEMBERED_BATCHES))
  }
}
