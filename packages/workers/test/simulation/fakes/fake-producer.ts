import { HeddleError } from '@heddle/core/errors'
import { ChunkReader } from '@heddle/core/records/chunk-reader'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { PartitionOffset } from '@heddle/core/topic-partition'
import { abortable } from '@heddle/core/waits'
import { DEAD_LETTERS } from '../input.ts'
import { Wire } from '../time/timeline.ts'
import { currentMember } from './stage.ts'

export class FakeCluster {
  readonly #world = currentMember().world
  /** A producer and the one that replaces it share their connections. */
  readonly wire = new Wire(this.#world.cluster, () => this.#world.networkMs())

  async connect() {}
  async close() {}
}

/**
 * Stands in for `Producer`: writes arrive once and in order, and a transaction's only with its offsets. Closing it rejects
 * all sends, of which those that have left still arrive.
 */
export class FakeProducer {
  readonly #member = currentMember()
  readonly #world = this.#member.world
  readonly #wire: Wire
  readonly #closing = new AbortController()
  #lastDeparture: Promise<void> = Promise.resolve()
  readonly #transactional: boolean
  #uncommitted: OutputBatch[] = []

  constructor(cluster: FakeCluster, _config: unknown, transactionalId?: string) {
    this.#wire = cluster.wire
    this.#transactional = transactionalId !== undefined
  }

  async start() {}

  async close() {
    this.#closing.abort(new HeddleError('HEDDLE_INVALID_STATE', 'The producer is closed.'))
  }

  partitionCount() {
    return abortable(
      this.#world.request(() => 1),
      this.#closing.signal,
    )
  }

  async send(batches: readonly OutputBatch[]) {
    const world = this.#world
    if (this.#transactional) return void this.#uncommitted.push(...structuredClone(batches))
    const { signal } = this.#closing
    this.#lastDeparture = this.#lastDeparture.then(() => this.#outwaitOutage())
    await abortable(this.#lastDeparture, signal)
    signal.throwIfAborted()
    for (const { topic, key } of recordsOf(batches)) if (topic !== DEAD_LETTERS) world.history.sent(Number(key))
    await abortable(this.#write(batches), signal)
  }

  async #outwaitOutage() {
    const member = this.#member
    const { timeline } = this.#world
    while (timeline.now < member.cutOffUntil) await member.main.sleep(member.cutOffUntil - timeline.now)
  }

  async #write(batches: readonly OutputBatch[]) {
    const world = this.#world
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
    for (const { topic, key, value } of recordsOf(batches)) {
      if (topic === DEAD_LETTERS) this.#world.history.deadLettered(String(value))
      else this.#world.history.written(Number(key))
    }
  }
}

function* recordsOf(batches: readonly OutputBatch[]) {
  for (const { topic, partition, bytes, recordCount } of batches) {
    const chunk = { topic, partition, bytes, baseOffset: 0n, nextOffset: BigInt(recordCount) }
    const segment = new ChunkReader(chunk, { checkCrcs: false, maxInflatedBatchBytes: Infinity }).next()!
    for (let i = 0; i < segment.count; i++) yield { topic, key: String(segment.key(i)), value: segment.value(i) }
  }
}

function aborted() {
  return new HeddleError('HEDDLE_TRANSACTION_ABORTED', 'The transaction failed, and may or may not have been stored.')
}
