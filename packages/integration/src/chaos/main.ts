import { randomInt } from 'node:crypto'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { abortable, withDeadline } from '@heddle/core/waits'
import { z } from 'zod'
import { buildMember } from './build-member.ts'
import { summarize } from './report.ts'
import { type Outcome, runRound, startChaosKafka } from './run-round.ts'
import { planRound, ROUNDS } from './schedule.ts'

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

const text = { type: 'string' } as const
const { values } = parseArgs({
  options: { seed: text, rounds: text, faults: text, 'gap-ms': text, help: { type: 'boolean' } },
})
const parsed = flags.safeParse(values)
if (values.help || parsed.error) {
  console.log(parsed.error ? `${z.prettifyError(parsed.error)}\n\n${usage}` : usage)
  process.exit(parsed.error ? 2 : 0)
}
const { seed, rounds, faults, 'gap-ms': gapMs } = parsed.data
const say = (line: string): void => console.error(`${String(Math.round(process.uptime())).padStart(4)} s  ${line}`)
const isClean = ({ problems }: Outcome): boolean => problems.length === 0

console.log(`Seed ${seed}`)
const brokerData = await mkdtemp(join(tmpdir(), 'heddle-chaos-kafka-'))
const [build, kafka] = await Promise.all([buildMember(), startChaosKafka(brokerData)])
const interrupted = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort(new Error('Interrupted.')))
const outcomes: Outcome[] = []
try {
  for (const number of rounds) {
    const round = runRound(planRound(seed, number, faults), { kafka, build, gapMs, say })
    const late = (): Error => new Error(`Round ${number} of seed ${seed} ran out of time.`)
    const ended = await withDeadline(faults * gapMs + SPARE_MS_PER_ROUND, late, [interrupted.signal], (signal) =>
      abortable(round, signal),
    )
    outcomes.push(...ended)
    for (const { combination, problems } of ended) {
      for (const problem of problems) say(`${Object.values(combination).join(', ')}: ${problem}`)
    }
  }
} finally {
  await Promise.all([kafka.stop(), build[Symbol.asyncDispose]()])
  if (outcomes.every(isClean)) await rm(brokerData, { recursive: true })
  else say(`The brokers' data is in ${brokerData}`)
}
const passed = outcomes.every(isClean)
console.log(
  `\n${summarize(outcomes)}\n\n${passed ? 'Passed' : 'FAILED'} in ${Math.round(process.uptime())} s with seed ${seed}`,
)
process.exit(passed ? 0 : 1)
