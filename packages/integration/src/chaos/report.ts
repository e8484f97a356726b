import { table } from '@heddle/cli/terminal/table'
import type { Outcome } from './run-round.ts'
import { brokerFaults, groupFaults } from './schedule.ts'

const columns: Record<string, (outcome: Outcome) => number> = {
  faults: ({ faults }) => faults.length,
  records: ({ verdict }) => verdict.produced,
  lost: ({ verdict }) => verdict.violated.lost + verdict.violated.unseen,
  'out of order': ({ verdict }) => verdict.violated.order,
  stalls: ({ stalls }) => stalls,
  repeats: ({ verdict }) => verdict.violated.repeats,
  'allowed repeats': ({ verdict }) => verdict.counts.repeats - verdict.violated.repeats,
  'allowed losses': ({ verdict }) => verdict.counts.lost - verdict.violated.lost,
  'allowed late': ({ verdict }) => verdict.counts.order - verdict.violated.order,
  'dead letters': ({ verdict }) => verdict.deadLetters.length,
}

const legend = `Allowed repeats: handler calls made again after a crash or an aborted transaction, never exactly-once output.
Allowed losses: at-most-once records within the window of a member that died or lost its partitions.
Allowed late: times that the runs or outputs of such a member came after the next owner had moved on.`

export function summarize(outcomes: readonly Outcome[]): string {
  const faults = outcomes.flatMap((outcome) => outcome.faults)
  const byKind = [...groupFaults, ...brokerFaults].map((kind) => [kind, faults.filter((each) => each === kind).length])
  const figures = Object.values(columns)
  const rows = outcomes.map((outcome) => {
    const { delivery, ordering, protocol } = outcome.combination
    return [delivery, ordering, protocol, ...figures.map((figure) => figure(outcome))]
  })
  const totals = figures.map((figure) => outcomes.reduce((sum, outcome) => sum + figure(outcome), 0))
  return [
    table(['fault', 'count'], [...byKind, ['all', faults.length]]),
    table(
      ['delivery', 'ordering', 'protocol', ...Object.keys(columns)],
      [...rows.sort((a, b) => String(a).localeCompare(String(b))), ['all', '', '', ...totals]],
    ),
    legend,
  ].join('\n\n')
}
