import type { ClientConfig } from '@heddle/core/config/client-options'
import { HeddleError } from '@heddle/core/errors'
import { ByteBudget } from '@heddle/core/fetch/byte-budget'
import type { Chunk } from '@heddle/core/records/chunk'
import type { SourceListener } from '@heddle/core/source/owned-partition'
import type { TopicPartition } from '@heddle/core/topic-partition'
import { abortable } from '@heddle/core/waits'
import PQueue from 'p-queue'
import { FakePartition } from './fake-partition.ts'
import { currentMember } from './stage.ts'

interface Entry {
  readonly owned: FakePartition
  readonly offset: bigint
  readonly metadata: string
}

/** Stands in for `ChunkSource`, and keeps the promises of its interface. */
export class FakeSource {
  readonly member = currentMember()
  readonly world = this.member.world
  readonly group = { state: 'stable', settled: false, generation: 0, memberId: '' }
  readonly cluster = { view: { leaderOf: () => 0 } }
  readonly listener: SourceListener
  readonly budget: ByteBudget
  readonly owned = new Map<number, FakePartition>()
  readonly chunksInUse = new Set<Chunk>()
  /** The coordinator's count, which `group.generation` follows once the member has heard. */
  generation = 0
  closing = false
  readonly #calls = new PQueue({ concurrency: 1 })
  readonly #commits = new PQueue({ concurrency: 1 })
  readonly #leaving = new WeakSet<FakePartition>()
  #eviction = new AbortController()

  constructor(config: ClientConfig, listener: SourceListener) {
    this.listener = listener
    this.budget = new ByteBudget(config.maxBufferedBytes)
    this.member.source = this
  }

  async expectTopics() {}

  async subscribe() {
    this.world.group.join(this)
  }

  assign(partitions: readonly number[]) {
    this.#call(async () => {
      if (this.closing) return
      const added = partitions.map((partition) => new FakePartition(this, partition))
      for (const owned of added) this.owned.set(owned.partition, owned)
      this.budget.splitAmong(this.owned.size)
      await this.listener.assigned(added)
      for (const owned of added) owned.started = true
      this.group.settled = true
      this.fetchMore()
    })
  }

  revoke(partitions: readonly number[]) {
    this.#call(() => this.#giveUp(partitions, this.#eviction.signal))
  }

  /** The group goes on without it, and it works on until it hears of that. */
  evict(toldAfterMs: number) {
    if (!this.world.group.has(this)) return
    this.world.group.remove(this)
    this.member.main.later(toldAfterMs, async () => {
      const lost = this.#release([...this.owned.values()])
      this.#eviction.abort(notAMember())
      this.#eviction = new AbortController()
      if (lost.length > 0) await this.listener.lost(lost)
      await this.#commits.onIdle()
      this.group.generation = this.generation
      if (!this.closing) this.world.group.join(this)
    })
  }

  fetchMore() {
    for (const owned of this.owned.values()) owned.fetchMore()
  }

  commit(read: () => readonly Entry[], signal?: AbortSignal) {
    const attempts = async () => {
      await this.member.main.sleep(0)
      while (!signal?.aborted && (await this.#tryCommit(read().filter(({ owned }) => !owned.released))) === 'retry');
    }
    return abortable(this.#commits.add(attempts), signal)
  }

  withStableMembership<T>(work: (member: object) => Promise<T>) {
    return this.#commits.add(async () => {
      await this.member.main.sleep(this.world.timeline.pick([0, 0, 5]))
      return work({ generation: this.group.generation })
    })
  }

  fetchCommitted(partitions: readonly TopicPartition[]) {
    return this.world.request(() =>
      partitions.flatMap(({ partition }) => this.world.group.offsets.get(partition) ?? []),
    )
  }

  listOffsets(partitions: readonly TopicPartition[]) {
    const { world } = this
    return world.request(() =>
      partitions.map(({ topic, partition }) => ({ topic, partition, offset: world.logs[partition]!.end })),
    )
  }

  async close(signal: AbortSignal) {
    this.closing = true
    const giveUpAll = () => this.#giveUp([...this.owned.keys()], AbortSignal.any([signal, this.#eviction.signal]))
    await abortable(this.#calls.add(giveUpAll), signal).catch(() => {})
    this.#release([...this.owned.values()])
    this.world.group.remove(this)
  }

  async #tryCommit(entries: readonly Entry[]): Promise<'retry' | 'done'> {
    if (entries.length === 0) return 'done'
    const { world } = this
    const { generation } = this.group
    const mishap = await world.commitMishap()
    const fitting = entries.filter(({ metadata }) => metadata.length <= world.scenario.maxMetadataChars)
    await world.request(() => {
      if (generation !== this.generation) throw notAMember()
      if (mishap === 'commit retried' || mishap === 'commit fails') return
      for (const { owned, offset, metadata } of fitting) {
        world.group.store(this, { topic: owned.topic, partition: owned.partition, offset, metadata })
      }
    })
    if (mishap === 'commit retried' || mishap === 'commit reply lost') return 'retry'
    if (mishap !== undefined) throw new HeddleError('HEDDLE_REQUEST_TIMEOUT', 'The coordinator did not answer.')
    if (fitting.length === entries.length) return 'done'
    // A member that learns of the limit only in its last commit has no time left to fill the gaps.
    for (const { owned } of entries) if (this.#leaving.has(owned)) world.history.forgive(owned.partition)
    throw new HeddleError('HEDDLE_COMMIT_METADATA_TOO_LARGE', 'The metadata is too large.')
  }

  /** One call to the listener at a time, and none from a generation that has ended. */
  #call(call: () => Promise<void>) {
    const { generation } = this
    this.member.main.later(this.world.networkMs(), () => {
      void this.#calls.add(async () => generation === this.generation && call())
    })
  }

  async #giveUp(partitions: readonly number[], deadline: AbortSignal) {
    const leaving = partitions.flatMap((partition) => this.owned.get(partition) ?? [])
    if (leaving.length === 0) return
    for (const owned of leaving) this.#leaving.add(owned)
    await abortable(this.listener.revoked(leaving, deadline), deadline).catch((error: unknown) => {
      if (!deadline.aborted) throw error
    })
    if (deadline.aborted) return
    this.#release(leaving)
    // No join is sent while a commit is in flight.
    await this.#commits.add(() => {})
    const given = leaving.map(({ partition }) => partition)
    if (!deadline.aborted) this.world.group.release(this, given)
  }

  #release(partitions: FakePartition[]) {
    for (const owned of partitions) {
      owned.close()
      this.owned.delete(owned.partition)
    }
    this.budget.splitAmong(this.owned.size)
    return partitions
  }
}

function notAMember() {
  return new HeddleError('HEDDLE_COMMIT_FAILED', 'No longer a member of the group.')
}
