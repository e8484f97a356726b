import { closeSync, existsSync, globSync, openSync, readSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Child, run } from '@heddle/integration/child'
import { ClusterClient } from '@heddle/integration/cluster-client'
import { startKafka } from '@heddle/integration/kafka/cluster'
import { FaultProxy } from '@heddle/integration/proxy/fault-proxy'
import type { Job, Outcome } from '../contestants/job.ts'
import { CONTESTANTS, type ContestantName } from './contestants.ts'
import type { Scenario } from './scenarios.ts'
import { benchDirectory, javaArguments, stage } from './stage.ts'

export interface Settings {
  /** Multiplies every number of records. */
  scale: number
  /** A slower contestant gets as many records as it handles in this time. */
  seconds: number
  heddleOptions: Record<string, unknown>
  nodeArguments: readonly string[]
  verbose: boolean
}

/** The broker, and the ways to reach it. */
export interface Arena extends AsyncDisposable {
  settings: Settings
  client: ClusterClient
  networks: Record<'plain' | NonNullable<Scenario['network']>, Pick<Job, 'brokers' | 'ca'>>
  /** Brings a topic's log into the page cache, or the first to read it would pay for the disk and the rest would not. */
  warm(topic: string): void
}

export async function openArena(settings: Settings): Promise<Arena> {
  const [keystore, password] = [join(benchDirectory, 'broker.p12'), 'loopback-only']
  const store = ['-keystore', keystore, '-storepass', password, '-alias', 'broker']
  if (!existsSync(keystore)) {
    const subject = ['-dname', 'CN=localhost', '-ext', 'SAN=ip:127.0.0.1', '-validity', '3650']
    await run('keytool', ['-genkeypair', '-keyalg', 'EC', ...store, ...subject])
  }
  const ca = await run('keytool', ['-exportcert', '-rfc', ...store])
  // Apart, so that a smoke run's topics never burden a measurement.
  const directory = join(benchDirectory, settings.scale === 1 ? 'kafka' : 'kafka-scaled')
  const kafka = await startKafka({
    fullSpeed: true,
    directory,
    listeners: { TLS: { protocol: 'SSL' } },
    properties: {
      'ssl.keystore.location': keystore,
      'ssl.keystore.password': password,
      'ssl.keystore.type': 'PKCS12',
      'log.segment.delete.delay.ms': 1000,
      'log.segment.bytes': 2 ** 26,
    },
  })
  const client = new ClusterClient(kafka.brokers)
  // An interrupted run leaves its output topic behind.
  for (const topic of await client.admin.listTopics()) if (topic.startsWith('topic-')) await client.deleteTopic(topic)
  const proxy = await FaultProxy.start(kafka.brokers, { latencyMs: 10 })
  return {
    settings,
    client,
    networks: {
      plain: { brokers: kafka.brokers },
      tls: { brokers: kafka.listener('TLS'), ca },
      delayed: { brokers: proxy.brokers },
    },
    warm: (topic) => globSync(join(directory, `*/${topic}-*/*.log`)).forEach(readThrough),
    async [Symbol.asyncDispose]() {
      await kafka.stop('SIGTERM')
      await Promise.all([client.close(), proxy.close()])
    },
  }
}

const scratch = Buffer.alloc(2 ** 20)

function readThrough(file: string): void {
  const descriptor = openSync(file, 'r')
  while (readSync(descriptor, scratch) > 0);
  closeSync(descriptor)
}

/** Starts one of a contestant's processes. */
export async function launch(
  { settings, networks }: Arena,
  scenario: Scenario,
  name: ContestantName,
  task: Partial<Job>,
): Promise<Child> {
  const { family, command, heddleOptions } = CONTESTANTS[name]
  const { workload, keyOrder, inFlight, tracing, network = 'plain' } = scenario
  const job: Partial<Job> = {
    contestant: name,
    workload,
    keyOrder,
    inFlight,
    tracing,
    fetchBytes: scenario.fetchBytes ?? (task.compressed ? 2 ** 16 : 2 ** 19),
    heddleOptions: { ...heddleOptions, ...settings.heddleOptions },
    ...networks[network],
    ...task,
  }
  const options = { cwd: stage, env: { BENCH_JOB: JSON.stringify(job) } }
  const child =
    family === 'jvm'
      ? new Child('java', [...command.slice(0, -1), ...(await javaArguments(command.at(-1)!))], options)
      : new Child(process.execPath, [...settings.nodeArguments, ...command], options)
  if (settings.verbose) for (const stream of [child.process.stdout!, child.process.stderr!]) stream.pipe(process.stderr)
  return child
}

/** Waits for a process's outcome, notes its peak memory where the system tells it, and lets it exit. */
export async function collect(child: Child, timeoutMs: number): Promise<Outcome & { peakMiB: number }> {
  await child.waitFor(/^\{"count".*\n/m, timeoutMs)
  const status = await readFile(`/proc/${child.pid}/status`, 'utf8').catch(() => '')
  child.stdin.end()
  await child.output()
  const outcome = child.jsonLines<Outcome>().findLast((line) => 'checksum' in line)!
  return { ...outcome, peakMiB: Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024 }
}

export const sum = <T>(items: readonly T[], value: (item: T) => number): number =>
  items.reduce((total, item) => total + value(item), 0)

export function verify(outcomes: readonly Outcome[], count: number, checksum: number): void {
  const handled = [sum(outcomes, (outcome) => outcome.count), sum(outcomes, (outcome) => outcome.checksum)]
  if (handled[0] !== count || handled[1] !== checksum) {
    throw new Error(`Handled ${handled[0]} records with checksum ${handled[1]}, instead of ${count} with ${checksum}`)
  }
}
