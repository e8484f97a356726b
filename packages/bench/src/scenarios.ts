import type { Workload } from '../contestants/job.ts'
import type { ContestantName } from './contestants.ts'
import type { Metric } from './report/results.ts'
import type { TopicName } from './topics.ts'

export interface Target {
  /** 'heddle' unless given. */
  of?: ContestantName
  /** 'rate' unless given. */
  metric?: Metric
  /**
   * Makes the figure a ratio to the best of these. 'node' stands for every single-process Node peer. With `plus` it is a
   * difference instead.
   */
  against?: ContestantName | 'node' | 'peers'
  /** Takes the other side of the ratio from another scenario. */
  in?: string
  plus?: boolean
  atLeast?: number
  atMost?: number
}

export interface Scenario {
  /** By default it reads a filled topic. `latency` and `join` follow 1,000 records a second; `assign` needs no broker. */
  kind?: 'latency' | 'join' | 'assign'
  workload: Workload
  topic?: TopicName
  /** At most this many of the topic's records. */
  records?: number
  keyOrder?: boolean
  inFlight?: number
  tracing?: boolean
  network?: 'tls' | 'delayed'
  /** Platformatic's best fetch size, where that is not the usual one. */
  fetchBytes?: number
  contestants: readonly ContestantName[]
  targets: readonly Target[]
}

const ratio = (atLeast: number, against: Target['against'], of?: ContestantName): Target => ({ of, against, atLeast })

const NODE = ['platformatic', 'kafkajs'] as const
const NODE_BY_KEY = ['platformatic-p-queue', 'kafkajs-p-queue'] as const
const JSON_TARGETS = [ratio(3, 'node'), ratio(1.8, 'platformatic-2'), ratio(1.3, 'java')]
const WAIT = { workload: 'wait', keyOrder: true, inFlight: 1000, records: 750_000 } as const

const codec = (topic: TopicName): Scenario => ({
  workload: 'json',
  topic,
  contestants: ['heddle', ...NODE, 'platformatic-2', 'java'],
  targets: JSON_TARGETS,
})

/** An input that Heddle was not tuned to: it must not lose to a Node client. */
const wide = (scenario: Partial<Scenario>): Scenario => ({
  workload: 'json',
  records: 5_000_000,
  contestants: ['heddle', ...NODE],
  targets: [ratio(1, 'node')],
  ...scenario,
})

const headline: Record<string, Scenario> = {
  count: {
    workload: 'count',
    contestants: ['heddle', 'heddle-consumer', ...NODE, 'java'],
    targets: [ratio(2.5, 'node'), ratio(1.5, 'java'), ratio(1.25, 'node', 'heddle-consumer')],
  },
  json: {
    workload: 'json',
    contestants: ['heddle', 'heddle-consumer', ...NODE, 'platformatic-2', 'java', 'alone'],
    targets: [
      ...JSON_TARGETS,
      ratio(1.25, 'node', 'heddle-consumer'),
      { metric: 'peakMiB', atMost: 250 },
      { metric: 'peakMiB', against: 'java', atMost: 1 / 3 },
      { metric: 'mainThreadPercent', atMost: 15 },
      { metric: 'firstRecordMs', atMost: 1000 },
    ],
  },
  cpu: {
    workload: 'cpu',
    contestants: ['heddle', 'platformatic', 'platformatic-2', 'java', 'parallel-consumer', 'alone'],
    targets: [ratio(1.8, 'node'), ratio(0.95, 'alone'), ratio(1, 'java'), ratio(1.8, 'parallel-consumer')],
  },
  'wait-10000': {
    ...WAIT,
    inFlight: 10_000,
    records: 2_000_000,
    contestants: ['heddle', ...NODE_BY_KEY, 'parallel-consumer', 'alone'],
    targets: [ratio(4, 'node'), ratio(3, 'peers'), ratio(15, 'parallel-consumer')],
  },
  pipe: {
    workload: 'pipe',
    contestants: ['heddle', 'heddle-eos', ...NODE, 'platformatic-2', 'java', 'alone'],
    targets: [ratio(4, 'node'), ratio(1, 'java'), ratio(0.7, 'heddle', 'heddle-eos'), ratio(1, 'node', 'heddle-eos')],
  },
}

const keys: Record<string, Scenario> = {
  'json-by-key': {
    workload: 'json',
    keyOrder: true,
    contestants: ['heddle', 'parallel-consumer'],
    targets: [ratio(10, 'parallel-consumer')],
  },
  'wait-1000': {
    ...WAIT,
    contestants: ['heddle', ...NODE_BY_KEY, 'parallel-consumer', 'alone'],
    targets: [ratio(0.9, 'alone')],
  },
  'wait-one-partition': {
    ...WAIT,
    topic: 'one-partition',
    contestants: ['heddle', ...NODE_BY_KEY, 'alone'],
    targets: [ratio(0.9, 'alone')],
  },
  'cpu-one-partition': {
    workload: 'cpu',
    topic: 'one-partition',
    keyOrder: true,
    contestants: ['heddle', 'heddle-1'],
    targets: [ratio(1.8, 'heddle-1')],
  },
}

const formats: Record<string, Scenario> = {
  lz4: codec('lz4'),
  zstd: codec('zstd'),
  snappy: codec('snappy'),
  gzip: codec('gzip'),
  unbatched: {
    workload: 'json',
    topic: 'unbatched',
    contestants: ['heddle', ...NODE, 'java', 'alone'],
    targets: [ratio(2.5, 'node'), ratio(2, 'java')],
  },
}

const INTERFACES = ['heddle-batch', 'heddle-inline', 'heddle-cli'] as const

const wideSet: Record<string, Scenario> = {
  interfaces: wide({
    contestants: [...INTERFACES, ...NODE],
    targets: INTERFACES.map((name) => ratio(1, 'node', name)),
  }),
  'tiny-values': wide({ topic: 'tiny', records: undefined, fetchBytes: 2 ** 17 }),
  'large-values': wide({ topic: 'large', fetchBytes: 2 ** 22 }),
  headers: wide({ workload: 'headers', topic: 'headers' }),
  'non-ascii': wide({ topic: 'non-ascii' }),
  zod: wide({ workload: 'zod' }),
  'hot-key': wide({ topic: 'hot-key', keyOrder: true }),
  'one-partition': wide({ topic: 'one-partition' }),
  'one-busy': wide({
    topic: 'one-busy',
    contestants: ['heddle'],
    targets: [{ against: 'heddle', in: 'one-partition', atLeast: 0.8 }],
  }),
  'many-partitions': wide({
    topic: 'many-partitions',
    fetchBytes: 2 ** 22,
    contestants: ['heddle', ...NODE, 'platformatic-default'],
  }),
  tls: wide({ network: 'tls' }),
  delay: wide({ network: 'delayed', fetchBytes: 2 ** 23, contestants: ['heddle', ...NODE, 'platformatic-default'] }),
  tracing: wide({ tracing: true, records: 1_500_000 }),
}

const timing: Record<string, Scenario> = {
  latency: {
    kind: 'latency',
    workload: 'live',
    contestants: ['heddle', ...NODE],
    targets: [{ metric: 'p99Ms', against: 'node', plus: true, atMost: 1 }],
  },
  join: {
    kind: 'join',
    workload: 'live',
    contestants: ['heddle'],
    // A partition that stays still shares the cores with the starting member. One that moves waits out a 3 s heartbeat interval.
    targets: [
      { metric: 'keptPauseMs', atMost: 100 },
      { metric: 'movedPauseMs', atMost: 3500 },
    ],
  },
  assign: {
    kind: 'assign',
    workload: 'count',
    contestants: ['heddle'],
    targets: [{ metric: 'assignMs', atMost: 200 }],
  },
}

export const SETS: Record<string, Record<string, Scenario>> = { headline, keys, formats, wide: wideSet, timing }

export const SCENARIOS: Record<string, Scenario> = Object.assign({}, ...Object.values(SETS))
