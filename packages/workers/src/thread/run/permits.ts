import { PermitCell, type PoolMemory } from '../../protocol/pool-memory.ts'

/** A wait also ends by itself, in case the thread that should signal has died or is blocked. */
const MAX_WAIT_MS = 25

/**
 * Shares `concurrency` among threads. A permit is held for as long as there is work for it, not for one call, so busy
 * threads touch shared memory only to read. There is no common counter: a dead thread's permits return when its cell is cleared.
 */
export class Permits {
  limit: number
  readonly #signal: Int32Array
  readonly #own: Int32Array
  readonly #others: readonly Int32Array[]
  readonly #onAvailable: () => void
  #waiting = false
  /** The signal's count when this thread began to wait, made odd; 0 while it wants nothing. Others read it as `hungry`. */
  #ticket = 0

  constructor(memory: PoolMemory, thread: number, limit: number, onAvailable: () => void) {
    this.limit = limit
    this.#signal = memory.permitSignal
    this.#own = memory.permits[thread]!
    this.#others = memory.permits.filter((cells) => cells !== this.#own)
    this.#onAvailable = onAvailable
  }

  /** If there is none to be had, `onAvailable` is called when it is worth trying again. */
  tryAcquire(): boolean {
    const signal = Atomics.load(this.#signal, 0)
    const before = Atomics.add(this.#own, PermitCell.held, 1)
    let total = before + 1
    let anothersTurn = false
    for (const other of this.#others) {
      const held = Atomics.load(other, PermitCell.held)
      total += held
      const ticket = other[PermitCell.hungry]!
      // Among equals the longer wait goes first, or two quick threads could pass one permit back and forth, past a third.
      const waitedLonger = this.#ticket === 0 || ((ticket - this.#ticket) | 0) < 0
      anothersTurn ||= ticket !== 0 && (held < before || (held === before && waitedLonger))
    }
    if (total <= this.limit && !anothersTurn) {
      this.satisfied()
      return true
    }
    Atomics.sub(this.#own, PermitCell.held, 1)
    this.#wait(signal)
    return false
  }

  /** This thread has no use for another permit. */
  satisfied(): void {
    this.#ticket = 0
    if (this.#own[PermitCell.hungry] !== 0) Atomics.store(this.#own, PermitCell.hungry, 0)
  }

  /** Whether a permit should go back between two calls: the limit fell, or a thread with fewer is waiting. */
  get inDemand(): boolean {
    const own = this.#own[PermitCell.held]!
    let total = own
    for (let i = 0; i < this.#others.length; i++) {
      const other = this.#others[i]!
      const held = other[PermitCell.held]!
      if (other[PermitCell.hungry] !== 0 && (held === 0 || held < own - 1)) return true
      total += held
    }
    return total > this.limit
  }

  release(): void {
    Atomics.sub(this.#own, PermitCell.held, 1)
    if (!this.#others.some((other) => other[PermitCell.hungry] !== 0)) return
    Atomics.add(this.#signal, 0, 1)
    Atomics.notify(this.#signal, 0)
  }

  #wait(signal: number): void {
    this.#ticket ||= (signal << 1) | 1
    Atomics.store(this.#own, PermitCell.hungry, this.#ticket)
    if (this.#waiting) return
    this.#waiting = true
    void Promise.resolve(Atomics.waitAsync(this.#signal, 0, signal, MAX_WAIT_MS).value).then((result) => {
      this.#waiting = false
      // A thread that has left its turn unused this long is blocked. It will ask again when it can.
      if (result === 'timed-out') for (const other of this.#others) Atomics.store(other, PermitCell.hungry, 0)
      this.#onAvailable()
    })
  }
}
