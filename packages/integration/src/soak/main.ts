import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from '@heddle/core/errors'
import { abortable, withDeadline } from '@heddle/core/waits'
import { z } from 'zod'
import { buildMember } from '../chaos/build-member.ts'
import { readCommandLine } from '../chaos/command-line.ts'
import { openCommandScratch } from '../chaos/scratch.ts'
import { ClusterClient } from '../cluster-client.ts'
import { startKafka } from '../kafka/cluster.ts'
import { idle, outage, steadyLoad } from './endurance.ts'
import { compressibleBacklog, deepBacklog, largeRecords, manyPartitions } from './scale.ts'
import type { Site } from './site.ts'

const cases: Record<string, [title: string, run: (site: Site) => Promise<void>]> = {
  partitions: ['2,000 partitions', manyPartitions],
  large: ['records of 10 MB', largeRecords],
  backlog: ['a backlog, and one ten times as deep, behind a slow handler', deepBacklog],
  compressible: ['100 partitions of compressible backlog under a 32 MB budget', compressibleBacklog],
  idle: ["an idle processor's CPU", idle],
  outage: ['a broker outage of two minutes', outage],
  steady: ['steady load, with memory over time', steadyLoad],
}

const usage = `Usage: ./dev soak [CASE…] [--minutes N]

Runs these cases, or all, each on an Apache Kafka of its own. Memory is the resident size of a whole process, at the
highest of four readings a second.

${Object.entries(cases)
  .map(([name, [title]]) => `  ${name.padEnd(14)}${title}`)
  .join('\n')}

  --minutes N   the length of the steady load; 20 by default`

/** For the test clients, which a broker's death can hang. */
const SPARE_MS_PER_CASE = 1_800_000

const flags = z.object({ minutes: z.coerce.number().positive().max(10_000).default(20) })
const { minutes, chosen } = readCommandLine(usage, flags, Object.keys(cases))

const scratch = await openCommandScratch('soak')
const build = await buildMember()
const directory = scratch.path
let passed = true
const say = (line: string): void => console.log(`  ${line}`)
const judge = (met: boolean, line: string): void => {
  say(met ? line : `${line}  FAILED`)
  if (met) return
  passed = false
  scratch.keep()
}

for (const name of chosen) {
  const [title, run] = cases[name]!
  console.log(`${name}: ${title}`)
  await using kafka = await startKafka({
    properties: { 'group.consumer.heartbeat.interval.ms': 3000, 'group.consumer.session.timeout.ms': 45_000 },
  })
  await using client = new ClusterClient(kafka.brokers)
  await using cleanup = new AsyncDisposableStack()
  const site = { kafka, client, build, directory, cleanup, minutes, say, judge }
  const late = (): Error => new Error('The case ran out of time.')
  await withDeadline(minutes * 60_000 + SPARE_MS_PER_CASE, late, [], (signal) => abortable(run(site), signal)).catch(
    (error) => judge(false, messageOf(error)),
  )
  await writeFile(join(directory, `kafka-${name}.log`), kafka.node(1).log)
}
await Promise.all([build, scratch].map((each) => each[Symbol.asyncDispose]()))
console.log(passed ? 'Passed' : `FAILED. The logs are in ${directory}`)
process.exit(passed ? 0 : 1)
