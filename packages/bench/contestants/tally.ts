import { setTimeout as sleep } from 'node:timers/promises'
import { now, type Outcome, readJob } from './job.ts'

const job = readJob()
const live = job.workload === 'live'

// Each thread counts in a row of its own, two cache lines wide, so counting needs no atomics. Row 0 hands the rows out.
const ROWS = 65
const ROW = 16
const [COUNT, CHECKSUM, FIRST_AT, FIRST_CPU] = [0, 1, 2, 3]

const milliseconds = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000

/** Counts the work of one thread. */
export class Tally {
  readonly #row: Float64Array
  readonly #arrivals: Float64Array

  constructor(memory: SharedArrayBuffer) {
    const row = 1 + Atomics.add(new Int32Array(memory), 0, 1)
    this.#row = new Float64Array(memory, row * ROW * 8, ROW)
    this.#arrivals = new Float64Array(memory, ROWS * ROW * 8)
  }

  add(checksum: number, count = 1): void {
    const row = this.#row
    this.begin()
    row[CHECKSUM]! += checksum
    row[COUNT]! += count
  }

  /** Starts the clock for work that is counted only later, when it is acknowledged. */
  begin(): void {
    if (this.#row[FIRST_AT] !== 0) return
    this.#row[FIRST_CPU] = milliseconds(process.cpuUsage())
    this.#row[FIRST_AT] = now()
  }

  arrive(partition: number, id: number, sentAt: number): void {
    this.#arrivals[2 * id] = partition
    this.#arrivals[2 * id + 1] = now() - sentAt
  }
}

/**
 * Returns the memory for this process's tallies, and watches it: prints the outcome when the work is done and `settle` has
 * returned, or when time is up. Exits when stdin closes, which is also when a `live` run reports.
 */
export function watchTallies(settle?: () => Promise<void>): SharedArrayBuffer {
  const memory = new SharedArrayBuffer(8 * (ROWS * ROW + (live ? 2 * job.records : 0)))
  const cells = new Float64Array(memory)
  const column = (cell: number): number[] =>
    Array.from({ length: Atomics.load(new Int32Array(memory), 0) }, (_, row) => cells[(row + 1) * ROW + cell]!)
  const sum = (cell: number): number => column(cell).reduce((total, value) => total + value, 0)
  const earliest = (cell: number): number => Math.min(...column(cell).filter(Boolean))
  const closed = process.stdin.toArray()

  /** Each look takes a core from a contestant that uses them all, so looks are frequent only near the end. */
  function untilNextLook(deadline: number): number {
    const left = ((now() - earliest(FIRST_AT)) * (job.records - sum(COUNT))) / Math.max(sum(COUNT), 1)
    return Math.max(Math.min(left / 4, deadline - now(), now() - earliest(FIRST_AT), 250), 1)
  }

  async function watch(): Promise<void> {
    while (sum(FIRST_AT) === 0) await sleep(5)
    const [threadCpu, deadline] = [process.threadCpuUsage(), now() + job.seconds * 1000]
    console.log('started')
    if (live) await closed
    else while (sum(COUNT) < job.records && now() < deadline) await sleep(untilNextLook(deadline))
    if (sum(COUNT) >= job.records) await settle?.()
    const outcome: Outcome = {
      count: sum(COUNT),
      checksum: sum(CHECKSUM),
      firstAt: earliest(FIRST_AT),
      lastAt: now(),
      cpuMs: milliseconds(process.cpuUsage()) - earliest(FIRST_CPU),
      mainThreadCpuMs: milliseconds(process.threadCpuUsage(threadCpu)),
      arrivals: live ? arrivals(cells.subarray(ROWS * ROW)) : undefined,
    }
    await new Promise((written) => process.stdout.write(`${JSON.stringify(outcome)}\n`, written))
    await closed
    process.exit(0)
  }
  void watch()
  return memory
}

function arrivals(cells: Float64Array): Outcome['arrivals'] {
  const all = Array.from({ length: job.records }, (_, id): [number, number, number] => [
    cells[2 * id]!,
    id,
    cells[2 * id + 1]!,
  ])
  return all.filter(([, , delayMs]) => delayMs > 0)
}
