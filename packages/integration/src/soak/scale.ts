import { randomBytes } from 'node:crypto'
import { until } from '../until.ts'
import { cpuPercent, fill, MIB, peakMib, reportOf, type Site, sample, secondsSince, startMember } from './site.ts'

const orderings = ['partition', 'key'] as const
const DEADLINE_MS = 120_000

/** Memory has levelled off if it grew by no more than this. */
export const GROWTH = 1.15

/** What docs/guarantees.md states for a whole process on two threads. */
export const BOUND_MIB = 600

export async function manyPartitions(site: Site): Promise<void> {
  const [partitions, records] = [2000, 400_000]
  const topic = await site.client.createTopic(partitions)
  await fill(site, topic, { records, partitions, value: randomBytes(200), batchSize: 200 })
  for (const ordering of orderings) {
    const groupId = site.client.name('group')
    const started = performance.now()
    const first = await startMember(site, topic, { ordering, groupId }).untilJoined()
    const reports = await sample(first, DEADLINE_MS, ({ totals }) => totals.handled >= records)
    site.say(`${ordering} order: ${records} records in ${secondsSince(started)} from launch, ${peakMib(reports)} MiB`)
    await site.client.caughtUp(groupId, topic)
    site.say(`  idle: ${(await cpuPercent(first, 5000)).toFixed(1)}% of a core`)
    const joining = performance.now()
    const second = startMember(site, topic, { ordering, groupId })
    await until(async () => (await reportOf(second)).partitions.length === partitions / 2, { intervalMs: 250 })
    site.say(`  a second member has half the partitions ${secondsSince(joining)} after its launch`)
    const handled = (await reportOf(first)).totals.handled + (await reportOf(second)).totals.handled
    await Promise.all([first.stop(), second.stop()])
    site.judge(handled === records && peakMib(reports) <= BOUND_MIB, `  handled ${handled} of ${records}`)
  }
}

export async function largeRecords(site: Site): Promise<void> {
  const [partitions, records] = [12, 120]
  const topic = await site.client.createTopic(partitions, { 'max.message.bytes': 11 * MIB })
  await fill(site, topic, { records, partitions, value: randomBytes(10 * MIB), batchSize: 1 })
  for (const ordering of orderings) {
    const member = await startMember(site, topic, { ordering, handlerConfig: { waitMs: 200 } }).untilJoined()
    const started = performance.now()
    const reports = await sample(member, DEADLINE_MS, ({ totals }) => totals.handled >= records)
    const { handled } = reports.at(-1)!.totals
    const memory = `${peakMib(reports)} MiB, ${peakMib(reports, 'bufferedBytes')} of them buffered`
    site.judge(
      handled === records && peakMib(reports) <= BOUND_MIB,
      `${ordering} order: ${handled} of ${records} in ${secondsSince(started)}, ${memory}`,
    )
    await member.stop()
  }
}

interface Backlog {
  readonly label: string
  readonly topic: string
}

/** Runs a slow handler on each backlog in turn. The larger must need no more memory than the smaller. */
async function compareMemory(site: Site, backlogs: [Backlog, Backlog], maxBufferedBytes?: number): Promise<void> {
  for (const ordering of orderings) {
    const peaks: number[] = []
    for (const { label, topic } of backlogs) {
      const options = { ordering, maxBufferedBytes, handlerConfig: { waitMs: 100 } }
      const member = await startMember(site, topic, options).untilJoined()
      const halves = [await sample(member, 6000), await sample(member, 6000)]
      await member.stop()
      const [early, late] = halves.map((half) => peakMib(half)) as [number, number]
      const { totals } = halves[1]!.at(-1)!
      const rest = `${peakMib(halves.flat(), 'bufferedBytes')} MiB buffered, ${totals.handled} handled`
      site.judge(totals.handled > 0, `${ordering} order, ${label}: ${early} MiB, then ${late} MiB; ${rest}`)
      peaks.push(Math.max(early, late))
    }
    const growth = peaks[1]! / peaks[0]!
    site.judge(
      growth <= GROWTH && Math.max(...peaks) <= BOUND_MIB,
      `  the larger takes ${growth.toFixed(2)} times the memory`,
    )
  }
}

export async function deepBacklog(site: Site): Promise<void> {
  const make = async (records: number): Promise<Backlog> => {
    const topic = await site.client.createTopic(12)
    await fill(site, topic, { records, partitions: 12, value: randomBytes(1000), batchSize: 500 })
    return { label: `${records / 1000} MB of backlog`, topic }
  }
  await compareMemory(site, [await make(150_000), await make(1_500_000)])
}

export async function compressibleBacklog(site: Site): Promise<void> {
  const value = Buffer.alloc(2000, 'a backlog that compresses well ')
  const make = async (partitions: number): Promise<Backlog> => {
    const topic = await site.client.createTopic(partitions)
    await fill(site, topic, { records: partitions * 10_000, partitions, value, batchSize: 500, compression: 'zstd' })
    return { label: `${partitions} partitions of 20 MB inflated`, topic }
  }
  await compareMemory(site, [await make(50), await make(100)], 32 * MIB)
}
