/**
 * - `count` looks at the value's length, and all others parse the value as JSON and read its `amount`.
 * - `zod` validates it first, `headers` reads a header too, `cpu` adds arithmetic, `wait` a 10 ms timer.
 * - `pipe` adds a field and produces the result.
 * - `live` notes how long ago the record was produced.
 */
export type Workload = 'count' | 'json' | 'zod' | 'headers' | 'cpu' | 'wait' | 'pipe' | 'live'

/** What one contestant's process is to do. It arrives as JSON in BENCH_JOB. */
export interface Job {
  contestant: string
  workload: Workload
  brokers: string[]
  /** Its committed offsets say where to start. */
  groupId: string
  topic: string
  outputTopic: string
  /** The partitions that this process reads. */
  partitions: number[]
  /** It reports once it has handled this many records, or after `seconds`. */
  records: number
  seconds: number
  compressed: boolean
  /** The fetch size that suits Platformatic on this topic. */
  fetchBytes: number
  /** Some of the topic's values, one to a line. */
  sampleFile: string
  keyOrder?: boolean
  inFlight?: number
  tracing?: boolean
  /** A certificate authority, which turns TLS on. */
  ca?: string
  heddleOptions?: Record<string, unknown>
}

/** The line that a contestant prints when it is done. Times are in ms on the system's monotonic clock. */
export interface Outcome {
  count: number
  checksum: number
  firstAt: number
  lastAt: number
  /** CPU time between those two. */
  cpuMs: number
  mainThreadCpuMs?: number
  /** For `live`: each record's partition, its number and how long it took to arrive. */
  arrivals?: [partition: number, id: number, delayMs: number][]
}

export const readJob = (): Job => JSON.parse(process.env.BENCH_JOB!)

/** Comparable between threads and processes. */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6
