import type { PartitionOffset } from '@heddle/core/topic-partition'
import type { FakeSource } from './fakes/fake-source.ts'
import type { World } from './world.ts'

/** The coordinator: who holds each partition, and the group's offsets. It stands in for the whole join protocol. */
export class Group {
  readonly offsets = new Map<number, PartitionOffset>()
  readonly holders = new Map<number, FakeSource>()
  /** The seat that each partition should be on, as long as someone is in it. */
  readonly #wanted: number[]
  readonly #members = new Map<number, FakeSource>()
  readonly #world: World

  constructor(world: World) {
    this.#world = world
    this.#wanted = world.logs.map(() => 0)
  }

  join(source: FakeSource) {
    this.#members.set(source.member.seat, source)
    this.#assign()
  }

  /** From here on its commits are refused. */
  remove(source: FakeSource) {
    if (this.#members.get(source.member.seat) === source) this.#members.delete(source.member.seat)
    source.generation++
    this.release(source, this.heldBy(source))
  }

  has(source: FakeSource) {
    return this.#members.get(source.member.seat) === source
  }

  /** Takes the partition from its holder first, even if it then goes back there. */
  move(partition: number, seat: number) {
    this.#wanted[partition] = seat
    this.holders.get(partition)?.revoke([partition])
  }

  release(source: FakeSource, partitions: readonly number[]) {
    for (const partition of partitions) if (this.holders.get(partition) === source) this.holders.delete(partition)
    this.#assign()
  }

  heldBy(source: FakeSource) {
    return [...this.holders.keys()].filter((partition) => this.holders.get(partition) === source)
  }

  store(source: FakeSource, entry: PartitionOffset) {
    const { history } = this.#world
    history.check(this.holders.get(entry.partition) === source, 'a member commits only what it holds')
    history.committed(entry, this.offsets.get(entry.partition))
    this.offsets.set(entry.partition, entry)
  }

  #assign() {
    const staying = [...this.#members.values()].filter((source) => !source.closing)
    const free = [...this.#wanted.keys()].filter((partition) => !this.holders.has(partition))
    const heirOf = (partition: number) =>
      staying.find(({ member }) => member.seat === this.#wanted[partition]) ?? staying[0]
    for (const [heir, partitions] of Map.groupBy(free, heirOf)) {
      if (heir === undefined) continue
      for (const partition of partitions) this.holders.set(partition, heir)
      heir.assign(partitions)
    }
  }
}
