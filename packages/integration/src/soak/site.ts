import { setTimeout as sleep } from 'node:timers/promises'
import type { MemberBuild } from '../chaos/build-member.ts'
import type { CountingConfig } from '../chaos/member/counting.ts'
import type { MemberReport, MemberSettings } from '../chaos/member/messages.ts'
import { MemberProcess } from '../chaos/member-process.ts'
import type { ClusterClient, ProduceOptions } from '../cluster-client.ts'
import type { KafkaCluster } from '../kafka/cluster.ts'

export const MIB = 2 ** 20
const SAMPLE_MS = 250
const BYTES_PER_FILL = 8 * MIB

/** What a case runs on, and where it reports. */
export interface Site {
  readonly kafka: KafkaCluster
  readonly client: ClusterClient
  readonly build: MemberBuild
  readonly directory: string
  /** Is disposed of when the case ends, however it ends. */
  readonly cleanup: AsyncDisposableStack
  /** The length of the steady load. */
  readonly minutes: number
  /** Prints a figure. */
  say(line: string): void
  /** Prints a figure, and fails the run unless it meets its target. */
  judge(met: boolean, line: string): void
}

type Options = Partial<MemberSettings['options']> & { handlerConfig?: CountingConfig }

/** A processor at its defaults, on two threads, in a new group unless one is named. */
export function startMember(
  { client, build, directory, cleanup }: Site,
  topic: string,
  options: Options = {},
): MemberProcess {
  const name = client.name('member')
  const member = new MemberProcess(build, {
    ...{ name, directory, handler: 'counting' },
    options: { brokers: client.brokers, groupId: name, topics: [topic], threads: 2, ...options },
  })
  cleanup.defer(() => member.kill())
  return member
}

export interface Filling extends ProduceOptions {
  readonly records: number
  readonly partitions: number
  readonly value: Buffer
}

/** Gives the partitions equal shares, with 1,000 keys among them. */
export async function fill(
  { client }: Site,
  topic: string,
  { records, partitions, value, ...options }: Filling,
): Promise<void> {
  const step = Math.ceil(BYTES_PER_FILL / value.length)
  for (let from = 0; from < records; from += step) {
    const some = Array.from({ length: Math.min(step, records - from) }, (_, index) => ({
      key: `k${(from + index) % 1000}`,
      partition: Math.floor((from + index) / (options.batchSize ?? 1)) % partitions,
      value,
    }))
    await client.produce(topic, some, options)
  }
}

export async function reportOf(member: MemberProcess): Promise<MemberReport> {
  const report = await member.report()
  if (report === undefined) throw member.child.failure('ended by itself')
  return report
}

/** Reports, four a second, for that long or until one is `enough`. */
export async function sample(
  member: MemberProcess,
  ms: number,
  enough: (report: MemberReport) => boolean = () => false,
): Promise<MemberReport[]> {
  const reports = [await reportOf(member)]
  for (const end = performance.now() + ms; performance.now() < end && !enough(reports.at(-1)!);) {
    await sleep(SAMPLE_MS)
    reports.push(await reportOf(member))
  }
  return reports
}

export function peakMib(reports: readonly MemberReport[], of: 'rssBytes' | 'bufferedBytes' = 'rssBytes'): number {
  return Math.round(reports.reduce((peak, report) => Math.max(peak, report[of]), 0) / MIB)
}

/** The share of one core that the member uses, in per cent. Nothing is asked of it meanwhile. */
export async function cpuPercent(member: MemberProcess, ms: number): Promise<number> {
  const before = await reportOf(member)
  await sleep(ms)
  return (((await reportOf(member)).cpuMs - before.cpuMs) / ms) * 100
}

export const secondsSince = (start: number): string => `${((performance.now() - start) / 1000).toFixed(1)} s`
