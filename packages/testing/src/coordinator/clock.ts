export type Cancel = () => void

/** All that the coordinator knows of time. */
export interface Clock {
  after(ms: number, action: () => void): Cancel
}

export const systemClock: Clock = {
  after(ms, action) {
    const timer = setTimeout(action, ms).unref()
    return () => clearTimeout(timer)
  },
}

/** Time that passes only when told to. Timers that are due together fire in the order they were set. */
export class ManualClock implements Clock {
  now = 0
  readonly #timers = new Set<{ due: number; action: () => void }>()

  after(ms: number, action: () => void): Cancel {
    const timer = { due: this.now + Math.max(0, ms), action }
    this.#timers.add(timer)
    return () => void this.#timers.delete(timer)
  }

  advance(ms: number): void {
    const end = this.now + ms
    while (this.#timers.size > 0) {
      const next = this.#timers.values().reduce((first, timer) => (timer.due < first.due ? timer : first))
      if (next.due > end) break
      this.#timers.delete(next)
      this.now = next.due
      next.action()
    }
    this.now = end
  }
}
