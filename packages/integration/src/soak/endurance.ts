import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '@heddle/core/errors'
import { repeat } from '../chaos/repeat.ts'
import { Trial } from '../chaos/trial.ts'
import { until } from '../until.ts'
import { BOUND_MIB, GROWTH } from './scale.ts'
import { cpuPercent, MIB, peakMib, reportOf, type Site, sample, secondsSince, startMember } from './site.ts'

const deliveries = ['at-least-once', 'at-most-once', 'exactly-once'] as const
const RECORDS_PER_SECOND = 5000
const PERIODS = 10
const OUTAGE_MS = 120_000

/** Two groups read one steady stream, and emit every record. */
export async function steadyLoad(site: Site): Promise<void> {
  const { client, minutes } = site
  const bounded = { 'retention.ms': 120_000, 'segment.bytes': 16 * MIB }
  const [topic, outputTopic] = [await client.createTopic(12, bounded), await client.createTopic(3, bounded)]
  const modes = [
    { ordering: 'key', delivery: 'at-least-once', handlerConfig: { waitMs: 5, outputTopic } },
    { ordering: 'partition', delivery: 'exactly-once', handlerConfig: { outputTopic } },
  ] as const
  const members = await Promise.all(modes.map((mode) => startMember(site, topic, mode).untilJoined()))
  const value = randomBytes(200)
  let sent = 0
  // Keys never repeat, so that anything kept per key would show.
  const stopLoad = repeat(100, () =>
    client.produce(
      topic,
      Array.from({ length: RECORDS_PER_SECOND / 10 }, () => ({ key: `k${sent++}`, value })),
    ),
  )
  site.cleanup.defer(() => void stopLoad())
  const peaks = members.map((): number[] => [])
  site.say(modes.map(({ ordering, delivery }) => `${delivery} in ${ordering} order`).join(' | '))
  for (let period = 1; period <= PERIODS; period++) {
    const reports = await Promise.all(members.map((member) => sample(member, (minutes * 60_000) / PERIODS)))
    for (const [index, each] of reports.entries()) peaks[index]!.push(peakMib(each))
    const figures = reports.map((each) => `${peakMib(each)} MiB, lag ${each.at(-1)!.lag}`)
    site.say(`${((period * minutes) / PERIODS).toFixed(1)} min: ${figures.join(' | ')}`)
  }
  await stopLoad()
  const stored = Number((await client.endOffsets(topic)).reduce((sum, end) => sum + end))
  // The load goes on through failed requests, and memory stays level under none.
  const perSecond = Math.round(stored / (minutes * 60))
  site.judge(perSecond >= RECORDS_PER_SECOND / 2, `the load was ${perSecond} records a second`)
  for (const [index, member] of members.entries()) {
    const { totals } = (await sample(member, 30_000, ({ totals }) => totals.handled >= stored)).at(-1)!
    const growth = Math.max(...peaks[index]!.slice(PERIODS / 2)) / Math.max(...peaks[index]!.slice(0, PERIODS / 2))
    const memory = `the second half took ${growth.toFixed(2)} times the memory of the first`
    const line = `${modes[index]!.delivery}: handled ${totals.handled} of ${stored}; ${memory}`
    site.judge(totals.handled === stored && growth <= GROWTH && Math.max(...peaks[index]!) <= BOUND_MIB, line)
    await member.stop()
  }
}

export async function idle(site: Site): Promise<void> {
  const records = 1000
  const topic = await site.client.createTopic(12)
  const members = await Promise.all(deliveries.map((delivery) => startMember(site, topic, { delivery }).untilJoined()))
  await site.client.produce(
    topic,
    Array.from({ length: records }, (_, index) => ({ key: `k${index}`, value: 'x' })),
  )
  // V8 shrinks each heap once, about 35 s after a start.
  await sleep(60_000)
  const shares = await Promise.all(members.map((member) => cpuPercent(member, 30_000)))
  for (const [index, member] of members.entries()) {
    const report = await reportOf(member)
    const { handled } = report.totals
    const figures = `${shares[index]!.toFixed(2)}% of a core, ${peakMib([report])} MiB, after ${handled} of ${records} records`
    site.judge(shares[index]! < 1 && handled === records, `${deliveries[index]}: ${figures}`)
    await member.stop()
  }
}

/** The only broker dies under load. Members at default settings must go on by themselves once it is back. */
export async function outage({ kafka, client, build, cleanup, judge }: Site): Promise<void> {
  const trials: Trial[] = []
  for (const protocol of ['classic', 'consumer'] as const) {
    for (const delivery of deliveries) {
      const member = { kafka: { 'group.protocol': protocol } }
      const trial = await Trial.start({ client, build, partitions: 4, ordering: 'key', delivery, emits: true, member })
      trials.push(cleanup.use(trial))
      trial.keep = true // until it has passed
      await trial.join().untilJoined()
    }
  }
  for (const trial of trials) trial.startLoad(100)
  await Promise.all(trials.map((trial) => trial.untilProgress()))
  await kafka.node(1).kill()
  await sleep(OUTAGE_MS)
  await kafka.node(1).restart()
  const back = performance.now()
  // Commits from before the outage may only now be seen, so it takes new records to show that a member is back.
  const heal = async (trial: Trial): Promise<string> => {
    await until(() => trial.produce(Array(100).fill({})).catch(() => false), { timeoutMs: 90_000 })
    await trial.drain(90_000)
    return secondsSince(back)
  }
  const healings = trials.map(heal)
  await Promise.allSettled(healings)
  for (const [index, trial] of trials.entries()) {
    const lines: string[] = []
    try {
      const after = await healings[index]
      const { ok, produced, counts, problems } = await trial.judge()
      const figures = `${produced} records, ${counts.lost + counts.unseen} lost, ${counts.repeats} handled again`
      lines.push(`caught up ${after} after the broker; ${figures}`, ...problems)
      trial.keep = !ok
    } catch (error) {
      lines.push(messageOf(error))
    }
    if (trial.keep) lines.push(`Its history is in ${trial.directory}`)
    const { delivery, member } = trial.options
    judge(!trial.keep, `${delivery}, ${member!.kafka!['group.protocol']}: ${lines.join('\n')}`)
  }
}
