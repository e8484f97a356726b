import type { Timeline, Timer } from './timeline.ts'

const EPOCH_MS = 1_800_000_000_000

let running: Timeline | undefined

/**
 * Puts every clock, timer and source of chance on the timeline until the returned function is called. Vitest's fake
 * timers do not know which thread set a timer, and so could not end a thread. Ticks and microtasks stay real.
 */
export function useVirtualTime(timeline: Timeline): () => void {
  const after = (ms: number, action: () => void) => timeline.current.after(ms, action)
  const cancel = (timer?: Timer) => {
    if (timer) timer.action = undefined
  }
  const every = (action: () => void, ms: number) => {
    const timer = after(ms, () => {
      timer.at = timeline.now + ms
      timeline.schedule(timer)
      action()
    })
    return timer
  }
  const abortAfter = (ms: number) => {
    const controller = new AbortController()
    after(ms, () => controller.abort(new DOMException('Timed out', 'TimeoutError'))).holds = false
    return controller.signal
  }
  const replaced = [
    replace(globalThis, {
      setTimeout: (action: () => void, ms: number) => after(Math.max(ms, 1), action),
      setImmediate: (action: () => void) => after(0, action),
      setInterval: every,
      clearTimeout: cancel,
      clearInterval: cancel,
    }),
    replace(performance, { now: () => timeline.now }),
    replace(Date, { now: () => EPOCH_MS + Math.floor(timeline.now) }),
    replace(process.hrtime, { bigint: () => BigInt(Math.round(timeline.now * 1e6)) }),
    replace(Math, { random: () => timeline.random() }),
    replace(AbortSignal, { timeout: abortAfter }),
    replace(Atomics, futexes(timeline)),
    // Collecting stacks took a good part of each run.
    replace(Error, { stackTraceLimit: process.env.HEDDLE_TRACE ? 10 : 0 }),
  ]
  running = timeline
  return () => {
    running = undefined
    for (const restore of replaced) restore()
  }
}

/** Stands in for `setTimeout` of `node:timers/promises`. */
export function delay(ms: number, _value?: undefined, { signal }: { signal?: AbortSignal } = {}) {
  return new Promise<void>((resolve, reject) => {
    signal?.throwIfAborted()
    const abort = () => {
      timer.action = undefined
      reject(signal!.reason)
    }
    const timer = running!.current.after(Math.max(ms, 1), () => {
      signal?.removeEventListener('abort', abort)
      resolve()
    })
    signal?.addEventListener('abort', abort, { once: true })
  })
}

/** A notification wakes the waiters of all processes, which to the others is a spurious wake-up. */
function futexes(timeline: Timeline) {
  const waiters = new Set<() => void>()
  return {
    waitAsync(cells: Int32Array, index: number, expected: number, ms: number) {
      if (cells[index] !== expected) return { async: false, value: 'not-equal' }
      const { promise, resolve } = Promise.withResolvers<string>()
      const actor = timeline.current
      const notified = () => {
        actor.later(timeline.random(), () => resolve('ok'))
      }
      waiters.add(notified)
      actor.later(ms, () => waiters.delete(notified) && resolve('timed-out'))
      return { async: true, value: promise }
    },
    notify() {
      for (const notified of waiters) notified()
      waiters.clear()
    },
  }
}

function replace(target: object, fields: object) {
  const before = Object.fromEntries(Object.keys(fields).map((name) => [name, Reflect.get(target, name)]))
  Object.assign(target, fields)
  return () => Object.assign(target, before)
}
