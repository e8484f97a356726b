import { CONTESTANTS, type ContestantName } from '../contestants.ts'
import type { Target } from '../scenarios.ts'
import { format, METRICS, median, type Results } from './results.ts'

export interface Verdict {
  what: string
  measured: string
  target: string
  met: boolean
}

function isRival(name: ContestantName, against: Target['against']): boolean {
  const { family, processes } = CONTESTANTS[name]
  if (against === 'peers') return family === 'node' || family === 'jvm'
  return against === 'node' ? family === 'node' && !processes : name === against
}

/** Undefined when a contestant that the target needs was not run. */
export function judge({ scenarios }: Results, scenario: string, target: Target): Verdict | undefined {
  const { of = 'heddle', metric = 'rate', against, plus, atLeast, atMost } = target
  let figure = median(scenarios[scenario]?.[of], metric)
  if (figure === undefined) return undefined
  let what = `${CONTESTANTS[of].label}: ${METRICS[metric]}`
  if (against) {
    const others = scenarios[target.in ?? scenario] ?? {}
    const [best] = (Object.keys(others) as ContestantName[])
      .map((name) => ({ name, figure: median(others[name], metric)! }))
      .filter((rival) => isRival(rival.name, against) && rival.figure !== undefined)
      .sort((a, b) => (metric === 'rate' ? b.figure - a.figure : a.figure - b.figure))
    if (!best) return undefined
    figure = plus ? figure - best.figure : figure / best.figure
    what += ` ${plus ? 'above' : 'against'} ${CONTESTANTS[best.name].label}${target.in ? ` on ${target.in}` : ''}`
  }
  const unit = against && !plus ? '×' : ''
  return {
    what,
    measured: format(figure) + unit,
    target: `${atLeast === undefined ? '≤' : '≥'} ${format(atLeast ?? atMost)}${unit}`,
    met: figure >= (atLeast ?? -Infinity) && figure <= (atMost ?? Infinity),
  }
}
