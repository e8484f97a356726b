import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf } from '@heddle/core/errors'
import { buildMember } from '../chaos/build-member.ts'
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

Runs these cases, or all, each on an Apache Kafka of its own. Memory is the peak resident size of a whole process.

${Object.entries(cases)
  .map(([name, [title]]) => `  ${name.padEnd(14)}${title}`)
  .join('\n')}

  --minutes N   the length of the steady load; 20 by default`

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '20' }, help: { type: 'boolean' } },
})
const minutes = Number(values.minutes)
const understood = minutes > 0 && positionals.every((name) => Object.hasOwn(cases, name))
if (values.help || !understood) {
  console.log(usage)
  process.exit(understood ? 0 : 2)
}

let passed = true
const say = (line: string): void => console.log(`  ${line}`)
const judge = (met: boolean, line: string): void => {
  passed &&= met
  say(met ? line : `${line}  FAILED`)
}

const build = await buildMember()
const directory = await mkdtemp(join(tmpdir(), 'heddle-soak-'))
for (const name of positionals.length > 0 ? positionals : Object.keys(cases)) {
  const [title, run] = cases[name]!
  console.log(`${name}: ${title}`)
  const kafka = await startKafka({
    properties: { 'group.consumer.heartbeat.interval.ms': 3000, 'group.consumer.session.timeout.ms': 45_000 },
  })
  const client = new ClusterClient(kafka.brokers)
  await run({ kafka, client, build, directory, minutes, say, judge }).catch((error) => judge(false, messageOf(error)))
  await writeFile(join(directory, `kafka-${name}.log`), kafka.node(1).log)
  await client.close()
  await kafka.stop()
}
await build[Symbol.asyncDispose]()
if (passed) await rm(directory, { recursive: true })
console.log(passed ? 'Passed' : `FAILED. The logs are in ${directory}`)
// Ends the members of a case that threw.
process.exit(passed ? 0 : 1)
