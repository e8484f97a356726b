import { CulpritNote } from './culprit.ts'

/** Counters that each thread writes for itself, and the main thread reads. */
export const Counter = {
  handled: 0,
  emitted: 1,
  /** Rises while the thread's event loop turns or its handlers return. It stands still when a handler spins. */
  pulse: 2,
} as const

/** Each thread's part in sharing out `concurrency`. */
export const PermitCell = { held: 0, hungry: 1 } as const

const LINE_BYTES = 64
const COUNTERS = Object.keys(Counter).length

/** The memory that the main thread and all threads of a pool share. Each writer has cache lines of its own. */
export class PoolMemory {
  readonly memory: SharedArrayBuffer
  /** Changes whenever a permit is returned while a thread waits for one. */
  readonly permitSignal: Int32Array
  /** The time, in ns on the monotonic clock, until which the rate limit is used up. */
  readonly rateClock: BigInt64Array
  readonly counters: readonly Float64Array[]
  readonly permits: readonly Int32Array[]
  /** The record that runs alone, and the one whose key is being found, which may interrupt it. */
  readonly culprits: readonly { readonly alone: CulpritNote; readonly keying: CulpritNote }[]

  constructor(threads: number, memory = new SharedArrayBuffer(LINE_BYTES * (1 + 2 * threads))) {
    const perThread = <T>(view: (start: number) => T): T[] =>
      Array.from({ length: threads }, (_, thread) => view(LINE_BYTES * (1 + 2 * thread)))
    this.memory = memory
    this.permitSignal = new Int32Array(memory, 0, 1)
    this.rateClock = new BigInt64Array(memory, 8, 1)
    this.counters = perThread((start) => new Float64Array(memory, start, COUNTERS))
    this.culprits = perThread((start) => {
      const notes = start + COUNTERS * Float64Array.BYTES_PER_ELEMENT
      return { alone: new CulpritNote(memory, notes), keying: new CulpritNote(memory, notes + CulpritNote.BYTES) }
    })
    this.permits = perThread((start) => new Int32Array(memory, start + LINE_BYTES, 2))
  }

  total(counter: (typeof Counter)[keyof typeof Counter]): number {
    return this.counters.reduce((sum, counters) => sum + counters[counter]!, 0)
  }
}
