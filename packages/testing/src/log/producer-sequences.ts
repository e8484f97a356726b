import { type Refusal, refusal } from '../protocol/kafka-errors.ts'
import type { Batch } from './batch.ts'

/** Kafka recognises a retry among a producer's last five batches. */
const REMEMBERED_BATCHES = 5

/** What one partition remembers of its idempotent producers. */
export class ProducerSequences {
  readonly #recent = new Map<bigint, Batch[]>()

  /** The stored batch that this one repeats, or why it is refused, or undefined if it is next in line. */
  check(batch: Batch): Batch | Refusal | undefined {
    const { id, epoch, sequence } = batch.producer
    const recent = this.#recent.get(id) ?? []
    const last = recent.at(-1)
    // Kafka takes any sequence from a producer that it has no record of.
    if (!last) return undefined
    if (epoch < last.producer.epoch) return refusal('INVALID_PRODUCER_EPOCH')

    const isNewEpoch = epoch > last.producer.epoch
    const original = recent.find(
      ({ producer, span }) => producer.epoch === epoch && producer.sequence === sequence && span === batch.span,
    )
    const expected = isNewEpoch ? 0 : (last.producer.sequence + last.span) % 2 ** 31
    if (original || sequence === expected) return original
    return refusal('OUT_OF_ORDER_SEQUENCE_NUMBER', `Expected sequence ${expected}, and got ${sequence}.`)
  }

  remember(batch: Batch): void {
    const { id } = batch.producer
    if (id >= 0n) this.#recent.set(id, [...(this.#recent.get(id) ?? []), batch].slice(-REMEMBERED_BATCHES))
  }
}
