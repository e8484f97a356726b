import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf } from '@heddle/core/errors'
import type { Settings } from './arena.ts'
import { CONTESTANTS, type ContestantName } from './contestants.ts'
import { SCENARIOS, SETS } from './scenarios.ts'
import { benchDirectory } from './stage.ts'

const USAGE = `Usage: ./dev bench [SET | SCENARIO]... [options]

Sets (headline by default; all for every one) and their scenarios:
${Object.entries(SETS)
  .map(([name, scenarios]) => `  ${name.padEnd(10)}${Object.keys(scenarios).join(' ')}`)
  .join('\n')}

Contestants:
  ${Object.keys(CONTESTANTS).join(' ')}

  -c, --contestant A,B   only these; a scenario named by itself runs them even if it does not list them
  -r, --rounds N         interleaved rounds, of which the median counts (3)
      --seconds N        give a slow contestant only what it handles in this time; twice that on the JVM (4)
      --scale N          multiply every number of records: 0.01 makes a smoke run (1)
      --options JSON     add options for Heddle, such as '{"threads":3}'
      --cpu-prof         one round, with a profile of each Node thread
      --node-arg=ARG     add an argument for Node, such as --trace-gc
      --verbose          show what the contestants print
      --no-build         keep the build of Heddle from the last invocation
      --json FILE        merge the results into this file, scenario by scenario (.tools/bench/results.json,
                         or experiments.json there with --scale, --options, --cpu-prof or --node-arg)
      --render           measure nothing: write that file's chart and tables into docs/performance.md`

export interface Plan {
  /** Contestants by scenario. */
  runs: Map<string, readonly ContestantName[]>
  rounds: number
  settings: Settings
  build: boolean
  render: boolean
  resultsFile: string
  profileDirectory: string | undefined
}

function refuse(message: string): never {
  throw new Error(message)
}

function positive(flag: string, text: string): number {
  return Number(text) > 0 && Number(text) < Infinity ? Number(text) : refuse(`--${flag} takes a number above 0.`)
}

function readOptions(text: string): Record<string, unknown> {
  try {
    if (text.trimStart().startsWith('{')) return JSON.parse(text)
  } catch {}
  refuse('--options takes a JSON object.')
}

function chooseRuns(names: readonly string[], only: string | undefined): Plan['runs'] {
  const chosen = only
    ?.split(',')
    .map((name) =>
      Object.hasOwn(CONTESTANTS, name) ? (name as ContestantName) : refuse(`No contestant is named ${name}.`),
    )
  const sets = new Map(Object.entries({ ...SETS, all: SCENARIOS }))
  const runs: Plan['runs'] = new Map()
  for (const name of names) {
    if (Object.hasOwn(SCENARIOS, name)) runs.set(name, chosen ?? SCENARIOS[name]!.contestants)
    else if (!sets.has(name)) refuse(`No set or scenario is named ${name}.`)
    for (const [scenario, { contestants }] of Object.entries(sets.get(name) ?? {})) {
      const listed = contestants.filter((contestant) => chosen?.includes(contestant) ?? true)
      if (listed.length > 0) runs.set(scenario, listed)
    }
  }
  for (const [scenario, contestants] of runs) {
    const { workload } = SCENARIOS[scenario]!
    const unable = contestants.find((name) => CONTESTANTS[name].workloads?.includes(workload) === false)
    if (unable) refuse(`${unable} has no ${workload} workload.`)
  }
  return runs.size > 0 ? runs : refuse(`None of these scenarios lists ${only}.`)
}

export function readPlan(args: string[]): Plan {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    allowNegative: true,
    options: {
      contestant: { type: 'string', short: 'c' },
      rounds: { type: 'string', short: 'r' },
      seconds: { type: 'string', default: '4' },
      scale: { type: 'string', default: '1' },
      options: { type: 'string', default: '{}' },
      'cpu-prof': { type: 'boolean' },
      'node-arg': { type: 'string', multiple: true, default: [] },
      verbose: { type: 'boolean', default: false },
      build: { type: 'boolean', default: true },
      json: { type: 'string' },
      render: { type: 'boolean', default: false },
      help: { type: 'boolean', short: 'h' },
    },
  })
  if (values.help) {
    console.log(USAGE)
    process.exit(0)
  }
  const profileDirectory = values['cpu-prof'] ? join(benchDirectory, 'profiles') : undefined
  const rounds = positive('rounds', values.rounds ?? (profileDirectory ? '1' : '3'))
  if (!Number.isInteger(rounds)) refuse('--rounds takes a whole number.')
  const settings: Settings = {
    scale: positive('scale', values.scale),
    seconds: positive('seconds', values.seconds),
    heddleOptions: readOptions(values.options),
    nodeArguments: [
      ...values['node-arg'],
      ...(profileDirectory ? ['--cpu-prof', `--cpu-prof-dir=${profileDirectory}`] : []),
    ],
    verbose: values.verbose,
  }
  const isExperiment = settings.scale !== 1 || values.options !== '{}' || settings.nodeArguments.length > 0
  const resultsFile = values.json ?? join(benchDirectory, isExperiment ? 'experiments.json' : 'results.json')
  const needed = values.render ? resultsFile : values.json && dirname(values.json)
  if (needed && !existsSync(needed)) refuse(`${needed} does not exist.`)
  const runs = chooseRuns(positionals.length > 0 ? positionals : ['headline'], values.contestant)
  return { runs, rounds, settings, build: values.build, render: values.render, resultsFile, profileDirectory }
}

/** Exits on what it cannot understand. */
export function readCommandLine(): Plan {
  try {
    return readPlan(process.argv.slice(2))
  } catch (error) {
    console.error(`${messageOf(error)}\nSee ./dev bench --help.`)
    process.exit(2)
  }
}
