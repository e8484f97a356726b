import { MAX_TIMER_MS } from '../waits.ts'

/** Time as membership and commits see it, so that a simulation can supply its own. */
export interface Clock {
  /** Milliseconds that never go back, and that go on while the process is frozen. */
  now(): number
  /** Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, callback) {
    let due: NodeJS.Immediate | undefined
    // Sockets are read first: after the thread was blocked, the reply that a deadline is about may be waiting in one.
    const defer = (): void => {
      due = setImmediate(callback)
    }
    const timer = setTimeout(defer, Math.min(Math.ceil(ms), MAX_TIMER_MS))
    return () => {
      clearTimeout(timer)
      clearImmediate(due)
    }
  },
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function pause(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const end = () => {
      cancel()
      signal.removeEventListener('abort', end)
      resolve()
    }
    const cancel = clock.after(ms, end)
    signal.addEventListener('abort', end)
  })
}
