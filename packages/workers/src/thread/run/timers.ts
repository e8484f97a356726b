import type { Call } from '../lanes/call.ts'

/** Delays on behalf of calls, which end with their feeds. */
export class Timers {
  readonly #pending = new Map<NodeJS.Timeout, readonly Call[]>()

  after(delayMs: number, calls: readonly Call[], action: () => void): void {
    if (allDropped(calls)) return
    const fire = (): void => {
      this.#pending.delete(timer)
      action()
    }
    const timer = setTimeout(fire, Math.max(delayMs, 0))
    this.#pending.set(timer, calls)
  }

  forgetDropped(): void {
    for (const [timer, calls] of this.#pending) {
      if (!allDropped(calls)) continue
      clearTimeout(timer)
      this.#pending.delete(timer)
    }
  }
}

export function allDropped(calls: readonly Call[]): boolean {
  return calls.every((call) => call.feed.dropped)
}
