import { join } from 'node:path'
import { parseArgs } from 'node:util'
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
      --json FILE        merge the results into this file, scenario by scenario (.tools/bench/results.json)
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
  console.error(`${message} See ./dev bench --help.`)
  process.exit(2)
}

export function readCommandLine(): Plan {
  const { values, positionals } = parseArgs({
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
      json: { type: 'string', default: join(benchDirectory, 'results.json') },
      render: { type: 'boolean', default: false },
      help: { type: 'boolean', short: 'h' },
    },
  })
  if (values.help) {
    console.log(USAGE)
    process.exit(0)
  }
  const positive = (name: string, text: string): number =>
    Number(text) > 0 ? Number(text) : refuse(`--${name} takes a number above 0.`)
  const chosen = values.contestant
    ?.split(',')
    .map((name) => (name in CONTESTANTS ? (name as ContestantName) : refuse(`No contestant is named ${name}.`)))
  const runs = new Map<string, readonly ContestantName[]>()
  for (const name of positionals.length > 0 ? positionals : ['headline']) {
    const set = name === 'all' ? SCENARIOS : SETS[name]
    if (!set) runs.set(name, chosen ?? SCENARIOS[name]?.contestants ?? [])
    if (!set && !(name in SCENARIOS)) refuse(`No set or scenario is named ${name}.`)
    for (const [scenario, { contestants }] of Object.entries(set ?? {})) {
      runs.set(
        scenario,
        contestants.filter((contestant) => chosen?.includes(contestant) ?? true),
      )
    }
  }
  const profileDirectory = values['cpu-prof'] ? join(benchDirectory, 'profiles') : undefined
  return {
    runs: new Map([...runs].filter(([, contestants]) => contestants.length > 0)),
    rounds: positive('rounds', values.rounds ?? (profileDirectory ? '1' : '3')),
    settings: {
      scale: positive('scale', values.scale),
      seconds: positive('seconds', values.seconds),
      heddleOptions: JSON.parse(values.options),
      nodeArguments: [
        ...values['node-arg'],
        ...(profileDirectory ? ['--cpu-prof', `--cpu-prof-dir=${profileDirectory}`] : []),
      ],
      verbose: values.verbose,
    },
    build: values.build,
    render: values.render,
    resultsFile: values.json,
    profileDirectory,
  }
}
