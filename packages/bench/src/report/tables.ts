import { CONTESTANTS, type ContestantName } from '../contestants.ts'
import { SCENARIOS } from '../scenarios.ts'
import { format, METRICS, type Metric, median, type Results } from './results.ts'
import { judge } from './targets.ts'

/** Markdown that also reads well on a terminal. The first two columns are text and the others figures. */
function table(header: readonly string[], rows: readonly string[][]): string {
  const widths = header.map((title, column) => Math.max(3, title.length, ...rows.map((row) => row[column]!.length)))
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, column) => (column < 2 ? cell.padEnd(widths[column]!) : cell.padStart(widths[column]!))).join(' | ')} |`
  const rule = widths.map((width, column) => (column < 2 ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`))
  return [header, rule, ...rows].map(line).join('\n')
}

/** The medians, in one table for rates and one for times, and then the targets. */
export function renderTables(results: Results): string {
  const names = Object.keys(SCENARIOS).filter((name) => name in results.scenarios)
  const runs = names.flatMap((scenario) =>
    Object.entries(results.scenarios[scenario]!).map(([name, rounds]) => ({
      scenario,
      ...CONTESTANTS[name as ContestantName],
      rounds,
    })),
  )
  const kinds = Map.groupBy(runs, ({ scenario }) => SCENARIOS[scenario]!.kind === undefined)
  const figures = Array.from(kinds.values(), (rows) => {
    const metrics = (Object.keys(METRICS) as Metric[]).filter((metric) =>
      rows.some(({ rounds }) => median(rounds, metric) !== undefined),
    )
    return table(
      ['scenario', 'contestant', ...metrics.map((metric) => METRICS[metric])],
      rows.map(({ scenario, label, rounds }) => [
        scenario,
        label,
        ...metrics.map((metric) => format(median(rounds, metric))),
      ]),
    )
  })
  const verdicts = names.flatMap((scenario) =>
    SCENARIOS[scenario]!.targets.flatMap((target) => judge(results, scenario, target) ?? []).map(
      ({ what, measured, target, met }) => [scenario, what, measured, target, met ? 'met' : 'MISSED'],
    ),
  )
  const targets = verdicts.length > 0 ? [table(['scenario', 'figure', 'measured', 'target', 'result'], verdicts)] : []
  return [results.machine, ...figures, ...targets].join('\n\n')
}
