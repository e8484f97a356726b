import { HeddleError } from '@heddle/core/errors'
import { ChunkReader } from '@heddle/core/records/chunk-reader'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { PartitionOffset } from '@heddle/core/topic-partition'
import { DEAD_LETTERS } from '../input.ts'
import { Wire } from '../time/timeline.ts'
import { currentMember } from './stage.ts'

export class FakeCluster {
  async connect() {}
  async close() {}
}

/** Stands in for `Producer`: writes arrive once and in order, and a transaction's only with its offsets. */
export class FakeProducer {
  readonly #member = currentMember()
  readonly #world = this.#member.world
  readonly #wire = new Wire(this.#world.cluster, () => this.#world.networkMs())
  readonly #transactional: boolean
  #uncommitted: OutputBatch[] = []

  constructor(_cluster: unknown, _config: unknown, transactionalId?: string) {
    this.#transactional = transactionalId !== undefined
  }

  async start() {}
  async close() {}

  partitionCount() {
    return this.#world.request(() => 1)
  }

  async send(batches: readonly OutputBatch[]) {
    const world = this.#world
    if (this.#transactional) return void this.#uncommitted.push(...structuredClone(batches))
    await world.request(() => {
      if (batches[0]?.topic === DEAD_LETTERS && world.befalls('dead letter refused')) {
        throw new HeddleError('HEDDLE_OUTPUT_TOO_LARGE', 'The broker refused it.')
      }
      this.#append(batches)
    }, this.#wire)
    if (world.befalls('slow write')) await this.#member.main.sleep(80)
  }

  async commitTransaction(offsets: readonly PartitionOffset[], { generation }: { generation: number }) {
    const world = this.#world
    const { source } = this.#member
    const batches = this.#uncommitted.splice(0)
    const mishap = await world.commitMishap()
    await world.request(() => {
      if (generation !== source.generation || mishap === 'commit fails') throw aborted()
      this.#append(batches)
      for (const entry of offsets) world.group.store(source, { ...entry, metadata: '' })
      if (mishap === 'commit fails but is stored') throw aborted()
    })
  }

  async abortTransaction() {
    this.#uncommitted = []
    await this.#world.request(() => {})
  }

  #append(batches: readonly OutputBatch[]) {
    for (const { topic, partition, bytes, recordCount } of batches) {
      const chunk = { topic, partition, bytes, baseOffset: 0n, nextOffset: BigInt(recordCount) }
      const segment = new ChunkReader(chunk, { checkCrcs: false, maxInflatedBatchBytes: Infinity }).next()!
      for (let i = 0; i < segment.count; i++) {
        if (topic === DEAD_LETTERS) this.#world.history.deadLettered(String(segment.value(i)))
        else this.#world.history.written(Number(String(segment.key(i))))
      }
    }
  }
}

function aborted() {
  return new HeddleError('HEDDLE_TRANSACTION_ABORTED', 'The transaction failed, and may or may not have been stored.')
}
