import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { Outputs } from '../outputs.ts'
import type { Assignment, AssignmentContext } from './assignment.ts'

type Context = Pick<AssignmentContext, 'feeds' | 'delivery'>

/**
 * Sends what handlers emit, outside transactions. At least once, what an ended pass made is made again, so it is
 * withdrawn: held up by an outage, it would land after the next owner's newer outputs.
 */
export class OutputSends {
  readonly #outputs: Pick<Outputs, 'producer' | 'replaceProducer'>
  readonly #context: Context
  /** For each send that is unacknowledged, those that have a part in it. */
  readonly #makers = new Set<readonly Assignment[]>()

  constructor(outputs: Pick<Outputs, 'producer' | 'replaceProducer'>, context: Context) {
    this.#outputs = outputs
    this.#context = context
  }

  /** Resolves to true once the batches are acknowledged, or to false if they are withdrawn. */
  async send(batches: readonly OutputBatch[], feedIds: readonly number[]): Promise<boolean> {
    const { feeds, delivery } = this.#context
    const makers = feedIds.flatMap((id) => feeds.get(id) ?? [])
    if (makers.length < feedIds.length && delivery === 'at-least-once') {
      if (makers.length > 0) this.#withdrawAll()
      return false
    }
    const producer = this.#outputs.producer('output')
    this.#makers.add(makers)
    try {
      await producer.send(batches)
      return true
    } catch (error) {
      if (producer === this.#outputs.producer('output')) throw error
      return false
    } finally {
      this.#makers.delete(makers)
    }
  }

  /** These have gone to another member. */
  released(assignments: readonly Assignment[]): void {
    if (this.#context.delivery !== 'at-least-once') return
    const gone = new Set(assignments)
    if (this.#makers.values().some((makers) => makers.some((maker) => gone.has(maker)))) this.#withdrawAll()
  }

  /** Partitions share their batches, so all that have unfinished records go back to them. */
  #withdrawAll(): void {
    this.#outputs.replaceProducer()
    for (const assignment of [...this.#context.feeds.values()]) {
      if (assignment.pass.parts.size > 0) assignment.restartAtOnce()
    }
  }
}
