import type { Workload } from '../contestants/job.ts'

export interface Contestant {
  label: string
  family: 'heddle' | 'node' | 'jvm' | 'ceiling'
  /** Node's arguments in the stage, or the JVM's, which end with the main class. */
  command: readonly string[]
  processes?: number
  /** For a program that would do other work than the scenario's or its label's. */
  workloads?: readonly Workload[]
  heddleOptions?: Record<string, unknown>
}

const heddle = (label: string, heddleOptions?: Record<string, unknown>, command = ['heddle.js']): Contestant => ({
  label,
  family: 'heddle',
  command,
  heddleOptions,
})

const cli = ['node_modules/heddle/dist/bin.js', 'run', 'heddle-handler.js', '--config', 'heddle-cli.config.js']

// In about half of all runs V8 decides that Platformatic's messages are long-lived, which costs it up to half its speed.
const tunedPlatformatic = ['--no-allocation-site-pretenuring', 'platformatic.js']

const JAVA_WORKLOADS = ['count', 'json', 'cpu', 'wait'] as const

const contestants = {
  heddle: heddle('Heddle'),
  'heddle-1': heddle('Heddle, one thread', { threads: 1 }),
  'heddle-inline': heddle('Heddle, inline', { threads: 0 }),
  'heddle-batch': { ...heddle('Heddle, handleBatch'), workloads: ['json'] },
  'heddle-eos': heddle('Heddle, exactly-once', { delivery: 'exactly-once' }),
  'heddle-consumer': { ...heddle('Heddle Consumer', {}, ['heddle-consumer.js']), workloads: ['count', 'json'] },
  'heddle-cli': heddle('heddle run', {}, cli),
  kafkajs: { label: 'KafkaJS', family: 'node', command: ['kafkajs.js'] },
  'kafkajs-p-queue': { label: 'KafkaJS + p-queue', family: 'node', command: ['kafkajs.js'], workloads: ['wait'] },
  platformatic: { label: 'Platformatic, tuned', family: 'node', command: tunedPlatformatic },
  'platformatic-p-queue': {
    label: 'Platformatic + p-queue',
    family: 'node',
    command: tunedPlatformatic,
    workloads: ['wait'],
  },
  'platformatic-default': { label: 'Platformatic, default', family: 'node', command: ['platformatic.js'] },
  'platformatic-2': {
    label: 'Platformatic, two processes',
    family: 'node',
    command: tunedPlatformatic,
    processes: 2,
  },
  java: {
    label: 'Java client',
    family: 'jvm',
    command: ['-XX:+UseParallelGC', '-Xmx512m', 'JavaClient'],
    workloads: [...JAVA_WORKLOADS, 'pipe'],
  },
  'parallel-consumer': {
    label: 'Parallel Consumer',
    family: 'jvm',
    command: ['-XX:+UseParallelGC', 'ParallelConsumerPeer'],
    workloads: JAVA_WORKLOADS,
  },
  alone: { label: 'Handler alone, no Kafka', family: 'ceiling', command: ['alone.js'] },
} satisfies Record<string, Contestant>

export type ContestantName = keyof typeof contestants

export const CONTESTANTS: Record<ContestantName, Contestant> = contestants
