import type { TopicPartition } from '../topic-partition.ts'
import { without } from './partition-sets.ts'
import type { ListenerCall, Task } from './task.ts'

/** The partitions that this member consumes, and the listener calls that take it from those to the next ones. */
export class Holdings {
  /** From the start of `assigned` to the end of `revoked`. */
  held: readonly TopicPartition[] = []
  call: Task | undefined
  #target: { readonly partitions: readonly TopicPartition[]; readonly announce: boolean } | undefined
  #lost: readonly TopicPartition[] = []
  #closed = false

  get idle(): boolean {
    return this.call === undefined && this.#target === undefined && this.#lost.length === 0
  }

  /** Whether it holds a partition, or is about to. */
  get any(): boolean {
    return this.held.length > 0 || (this.#target?.partitions.length ?? 0) > 0
  }

  get losing(): boolean {
    return this.#lost.length > 0 || this.call?.kind === 'lost'
  }

  /** Whether it still holds a partition that it must give up. */
  get shedding(): boolean {
    return this.call?.kind === 'revoked' || this.#surplus().length > 0
  }

  /** Revokes what is not in `partitions`, then announces what is new. Replaces an earlier target. */
  moveTo(partitions: readonly TopicPartition[]): void {
    if (!this.#closed) this.#target = { partitions, announce: true }
  }

  keepOnly(keep: (partition: TopicPartition) => boolean): void {
    if (!this.held.every(keep)) this.#target = { partitions: this.held.filter(keep), announce: false }
  }

  /** Revokes everything, and takes nothing new. */
  close(): void {
    this.#closed = true
    this.#target = { partitions: [], announce: false }
  }

  loseAll(): void {
    this.#target = undefined
    if (this.held.length === 0) return
    this.#lost = this.held
    this.held = []
    this.call = undefined
  }

  /** Starts the next listener call, if one is due. */
  advance(timeoutMs: (call: ListenerCall) => number): void {
    if (this.call) return
    const start = (kind: ListenerCall, input: readonly TopicPartition[]): void => {
      const done = (): void => {
        this.call = undefined
        if (kind === 'revoked') this.held = without(this.held, input)
      }
      this.call = { kind, input, timeoutMs: timeoutMs(kind), done }
    }
    const surplus = this.#surplus()
    if (this.#lost.length > 0) {
      start('lost', this.#lost)
      this.#lost = []
    } else if (surplus.length > 0) {
      start('revoked', surplus)
    } else if (this.#target) {
      if (this.#target.announce) start('assigned', without(this.#target.partitions, this.held))
      this.held = this.#target.partitions
      this.#target = undefined
    }
  }

  #surplus(): TopicPartition[] {
    return this.#target ? without(this.held, this.#target.partitions) : []
  }
}
