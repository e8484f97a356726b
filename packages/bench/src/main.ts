import { existsSync } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { availableParallelism, cpus, totalmem } from 'node:os'
import { run } from '@heddle/integration/child'
import { DEFAULT_KAFKA_VERSION } from '@heddle/integration/kafka/java'
import { type Arena, openArena } from './arena.ts'
import { readCommandLine } from './command-line.ts'
import { CONTESTANTS, type ContestantName } from './contestants.ts'
import { measureAssign } from './measure-assign.ts'
import { measureLive } from './measure-live.ts'
import { measureRate } from './measure-rate.ts'
import { renderPage } from './report/page.ts'
import { summarizeProfiles } from './report/profile.ts'
import { type Figures, format, METRICS, type Metric, type Results, type ScenarioResults } from './report/results.ts'
import { renderTables } from './report/tables.ts'
import { SCENARIOS, type Scenario } from './scenarios.ts'
import { prepareStage } from './stage.ts'
import { fillTopic } from './topics.ts'

const plan = readCommandLine()

async function describeMachine(): Promise<string> {
  const java = (await run('java', ['--version'])).split(' ')[1]
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`
  return `${hardware}, shared with one node of Apache Kafka ${DEFAULT_KAFKA_VERSION}. Node ${process.versions.node}, Java ${java}.`
}

async function prepare(arena: Arena, scenario: Scenario): Promise<(name: ContestantName) => Promise<Figures>> {
  if (scenario.kind === 'assign') return measureAssign
  if (scenario.kind) return (name) => measureLive(arena, scenario, name)
  const topic = await fillTopic(arena.client, scenario.topic ?? 'orders', plan.settings.scale)
  return (name) => measureRate(arena, scenario, name, topic)
}

async function runScenario(
  arena: Arena,
  scenario: string,
  contestants: readonly ContestantName[],
): Promise<ScenarioResults> {
  const measure = await prepare(arena, SCENARIOS[scenario]!)
  const results = new Map(contestants.map((name) => [name, [] as Figures[]]))
  // Round 0 is unscored, so that the broker's compiler does not share the cores with round 1. One run is enough, but at a
  // low rate the broker takes half a minute to warm up, and whoever went first would be charged with its stalls.
  const { kind } = SCENARIOS[scenario]!
  const warmsUp = kind !== 'assign' && !plan.profileDirectory
  for (let round = warmsUp ? 0 : 1; round <= plan.rounds; round++) {
    for (const [name, rounds] of [...results].slice(0, round === 0 && kind !== 'latency' ? 1 : undefined)) {
      try {
        const figures = await measure(name)
        if (round === 0) continue
        rounds.push(figures)
        const parts = Object.entries(figures).map(([metric, value]) => `${format(value)} ${METRICS[metric as Metric]}`)
        console.error(`${scenario} ${name}: ${parts.join('; ')}`)
      } catch (error) {
        // One failed round voids the contestant's others.
        console.error(`${scenario} ${name} FAILED:`, error)
        results.delete(name)
        process.exitCode = 1
      }
    }
  }
  return Object.fromEntries(results)
}

async function runPlan(): Promise<void> {
  const needsHeddle = [...plan.runs.values()].flat().some((name) => CONTESTANTS[name].family === 'heddle')
  await prepareStage({ build: plan.build && needsHeddle })
  if (plan.profileDirectory) await rm(plan.profileDirectory, { recursive: true, force: true })
  const earlier: Results | undefined = existsSync(plan.resultsFile)
    ? JSON.parse(await readFile(plan.resultsFile, 'utf8'))
    : undefined
  const results: Results = { machine: await describeMachine(), scenarios: {} }
  console.error('Starting Apache Kafka')
  await using arena = await openArena(plan.settings)
  // A broker that is merely killed reads its gigabytes of logs again at the next start. A second signal does not wait.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => arena[Symbol.asyncDispose]().then(() => process.exit(130)))
  }
  for (const [scenario, contestants] of plan.runs) {
    results.scenarios[scenario] = await runScenario(arena, scenario, contestants)
    await writeFile(
      plan.resultsFile,
      JSON.stringify({ ...results, scenarios: { ...earlier?.scenarios, ...results.scenarios } }, null, 2),
    )
  }
  console.log(`\n${renderTables(results)}`)
  if (plan.profileDirectory) console.log(`\n${summarizeProfiles(plan.profileDirectory)}`)
}

if (plan.render) console.log(`Wrote ${await renderPage(JSON.parse(await readFile(plan.resultsFile, 'utf8')))}`)
else await runPlan()
