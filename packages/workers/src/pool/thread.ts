import type { Link } from '../protocol/link.ts'
import type { MainApi, WorkerApi } from '../protocol/messages.ts'

/** One life of a numbered thread, or the main thread in the inline mode. */
export interface Thread {
  readonly index: number
  readonly link: Link<WorkerApi>
  /** Resolves, with the cause, once its code can no longer be running. */
  readonly ended: Promise<Error>
  /** The main thread cannot be. */
  readonly killable: boolean
  /** The share of the time since the last call in which its event loop was busy. */
  takeUtilization(): number
  kill(reason: Error): void
}

export type StartThread = (index: number, main: MainApi) => Thread

type Utilization = ReturnType<typeof performance.eventLoopUtilization>

/** Turns an event loop's running totals into the share since the last reading. */
export function utilizationMeter(totals: () => Utilization): () => number {
  let last = { active: 0, idle: 0 }
  return () => {
    const now = totals()
    const active = now.active - last.active
    const elapsed = active + now.idle - last.idle
    last = now
    return elapsed > 0 ? Math.min(Math.max(active / elapsed, 0), 1) : 0
  }
}
