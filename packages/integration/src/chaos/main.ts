import { randomInt } from 'node:crypto'
import { messageOf } from '@heddle/core/errors'
import { abortable, withDeadline } from '@heddle/core/waits'
import { z } from 'zod'
import { buildMember } from './build-member.ts'
import { readCommandLine } from './command-line.ts'
import { summarize } from './report.ts'
import { type Outcome, runRound, startChaosKafka } from './run-round.ts'
import { planRound, ROUNDS } from './schedule.ts'
import { openCommandScratch } from './scratch.ts'

const usage = `Usage: ./dev chaos [options]

Runs groups of Heddle processes on three Apache Kafka brokers, under load and a seeded schedule of faults, and checks
their histories. A round runs three groups at once; rounds 1 to ${ROUNDS} cover every ordering, delivery and group protocol.

  --seed TEXT     fixes the schedule, though not the machine's timing; random by default
  --rounds 1,4    only these rounds
  --faults N      faults per round, 12 or more; 90 by default
  --gap-ms N      time between faults; 600 by default`

/** Every wait has its own deadline. This one is for the test clients, which a broker's death can hang. */
const SPARE_MS_PER_ROUND = 600_000

const flags = z.object({
  seed: z.string().default(() => String(randomInt(1e6))),
  rounds: z
    .string()
    .transform((list) => list.split(',').map(Number))
    .pipe(z.array(z.int().min(1).max(ROUNDS)))
    .default(Array.from({ length: ROUNDS }, (_, index) => index + 1)),
  faults: z.coerce.number().int().min(12).default(90),
  'gap-ms': z.coerce.number().int().min(0).default(600),
})

const { seed, rounds, faults, 'gap-ms': gapMs } = readCommandLine(usage, flags)
const say = (line: string): void => console.error(`${String(Math.round(process.uptime())).padStart(4)} s  ${line}`)

console.log(`Seed ${seed}`)
const scratch = await openCommandScratch('chaos')
const [build, kafka] = await Promise.all([buildMember(), startChaosKafka(scratch.path)])
const outcomes: Outcome[] = []
let passed = true
const fail = (problem: string): void => {
  passed = false
  scratch.keep()
  say(problem)
}
try {
  for (const number of rounds) {
    const round = runRound(planRound(seed, number, faults), { kafka, build, gapMs, say })
    const late = (): Error => new Error(`Round ${number} ran out of time.`)
    const ended = await withDeadline(faults * gapMs + SPARE_MS_PER_ROUND, late, [], (signal) =>
      abortable(round, signal),
    )
    outcomes.push(...ended)
    for (const { combination, problems } of ended) {
      for (const problem of problems) fail(`${Object.values(combination).join(', ')}: ${problem}`)
    }
  }
} catch (error) {
  fail(messageOf(error))
}
await kafka.stop()
await Promise.all([build, scratch].map((each) => each[Symbol.asyncDispose]()))
if (!passed) say(`The brokers' data and the failed groups' histories are in ${scratch.path}`)
console.log(
  `\n${summarize(outcomes)}\n\n${passed ? 'Passed' : 'FAILED'} in ${Math.round(process.uptime())} s with seed ${seed}`,
)
// Ends the members of a round that ran out of time.
process.exit(passed ? 0 : 1)
