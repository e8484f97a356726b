import type { Cancel, Clock } from './clock.ts'

interface Timeout {
  readonly ms: number
  readonly action: () => void
  cancel?: Cancel
}

/** A clock whose timeouts can be suspended together. Each then gets its whole time again. */
export class Timeouts implements Clock {
  readonly #clock: Clock
  readonly #pending = new Set<Timeout>()
  #isSuspended = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  after(ms: number, action: () => void): Cancel {
    const timeout: Timeout = { ms, action }
    this.#pending.add(timeout)
    if (!this.#isSuspended) this.#start(timeout)
    return () => {
      timeout.cancel?.()
      this.#pending.delete(timeout)
    }
  }

  suspend(): void {
    this.#isSuspended = true
    for (const { cancel } of this.#pending) cancel?.()
  }

  /** Does nothing unless suspended. */
  restart(): void {
    if (!this.#isSuspended) return
    this.#isSuspended = false
    for (const timeout of this.#pending) this.#start(timeout)
  }

  #start(timeout: Timeout): void {
    timeout.cancel = this.#clock.after(timeout.ms, () => {
      this.#pending.delete(timeout)
      timeout.action()
    })
  }
}
