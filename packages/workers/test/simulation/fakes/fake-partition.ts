import type { Chunk } from '@heddle/core/records/chunk'
import type { OwnedPartition, SeekTarget } from '@heddle/core/source/owned-partition'
import type { PartitionOffset } from '@heddle/core/topic-partition'
import { inSharedMemory } from '../../../../core/test/records/batches.ts'
import { INPUT, type InputLog } from '../input.ts'
import type { Timer } from '../time/timeline.ts'
import type { FakeSource } from './fake-source.ts'

/** Fetches a few batches at a time, under the real byte budget. */
export class FakePartition implements OwnedPartition {
  readonly topic = INPUT
  readonly partition: number
  readonly error = undefined
  readonly truncatedAt = undefined
  readonly waitingFor = undefined
  readonly endOffset: bigint
  committed: PartitionOffset | undefined
  position: bigint | undefined
  bufferedBytes = 0
  started = false
  released = false
  readonly #source: FakeSource
  readonly #log: InputLog
  #fetched: Chunk[] = []
  #fetchOffset: bigint
  #fetch: Timer | undefined
  #paused = false

  constructor(source: FakeSource, partition: number) {
    const { logs, group } = source.world
    this.#source = source
    this.#log = logs[partition]!
    this.partition = partition
    this.endOffset = this.#log.end
    this.committed = group.offsets.get(partition)
    this.position = this.committed?.offset
    this.#fetchOffset = this.position ?? this.#log.start
  }

  get share() {
    return this.#source.budget.shareOf(this)
  }

  take() {
    const chunk = this.#fetched.shift()
    if (chunk === undefined) return undefined
    this.position = chunk.nextOffset
    this.#source.chunksInUse.add(chunk)
    return chunk
  }

  release(chunk: Chunk) {
    this.#source.world.history.check(this.#source.chunksInUse.delete(chunk), 'a chunk is released once')
    // As when its memory is used for the next fetch.
    chunk.bytes.fill(0xee)
    this.hold(-chunk.bytes.length)
  }

  hold(bytes: number) {
    this.#source.budget.charge(this, bytes)
    this.#source.fetchMore()
  }

  seek(target: SeekTarget) {
    if (this.released) return
    this.#dropFetched()
    this.position = typeof target === 'bigint' ? target : undefined
    this.#fetchOffset = this.position ?? this.#log.start
    this.fetchMore()
  }

  pause() {
    this.#paused = true
  }

  resume() {
    this.#paused = false
    this.fetchMore()
  }

  readonly latestEpoch = -1

  epochBefore() {
    return -1
  }

  endOfEpoch() {
    return undefined
  }

  close() {
    this.released = true
    this.#dropFetched()
  }

  fetchMore() {
    const { world, member, budget } = this.#source
    if (this.#fetch || !this.started || this.released || this.#paused || !budget.admits(this)) return
    const next = this.#log.batches.find((batch) => batch.nextOffset > this.#fetchOffset)
    if (next === undefined) return
    const waitMs = Math.max(next.arrivesAtMs - world.elapsedMs, 0)
    this.#fetch = member.main.after(waitMs + world.networkMs(), () => this.#receive())
  }

  #receive() {
    const { world, listener } = this.#source
    const { topic, partition } = this
    const batches = this.#log.batches
      .filter((batch) => batch.nextOffset > this.#fetchOffset && batch.arrivesAtMs <= world.elapsedMs + 1e-6)
      .slice(0, world.timeline.pick([1, 2, 5]))
    const bytes = inSharedMemory(batches.map((batch) => batch.bytes))
    if (bytes.length > 0 && world.befalls('fetch damaged')) bytes[bytes.length - 1]! ^= 1
    const nextOffset = batches.at(-1)!.nextOffset
    const baseOffset = bytes.length === 0 ? nextOffset : this.#fetchOffset
    this.position ??= this.#fetchOffset
    this.#fetched.push({ topic, partition, bytes, baseOffset, nextOffset })
    this.#fetchOffset = nextOffset
    this.#fetch = undefined
    this.hold(bytes.length)
    listener.changed(this)
  }

  #dropFetched() {
    if (this.#fetch) this.#fetch.action = undefined
    this.#fetch = undefined
    for (const { bytes } of this.#fetched.splice(0)) this.#source.budget.charge(this, -bytes.length)
  }
}
