import { CONTESTANTS, type Contestant, type ContestantName } from '../contestants.ts'
import { SETS } from '../scenarios.ts'
import { format, median, type Results } from './results.ts'

const COLOURS: Record<Contestant['family'], string> = {
  heddle: '#0b6bcb',
  node: '#8c959f',
  jvm: '#d4a25a',
  ceiling: '#d8dee4',
}
const [WIDTH, BARS_AT, LONGEST_BAR, ROW] = [760, 210, 460, 22]

/** The headline scenarios' rates as bars, each scenario on its own scale from zero. */
export function renderChart({ scenarios }: Results): string {
  const shapes: string[] = []
  let y = 8
  for (const scenario of Object.keys(SETS.headline!).filter((name) => name in scenarios)) {
    const bars = Object.entries(scenarios[scenario]!)
      .map(([name, rounds]) => ({ ...CONTESTANTS[name as ContestantName], rate: median(rounds, 'rate') ?? 0 }))
      .sort((a, b) => b.rate - a.rate)
    y += ROW
    shapes.push(
      `<text x="16" y="${y}"><tspan font-weight="bold" font-size="15">${scenario}</tspan> · records per second</text>`,
    )
    for (const { label, family, rate } of bars) {
      const length = Math.round((LONGEST_BAR * rate) / bars[0]!.rate)
      y += ROW
      shapes.push(
        `<text x="${BARS_AT - 8}" y="${y}" text-anchor="end">${label}</text>`,
        `<rect x="${BARS_AT}" y="${y - 13}" width="${length}" height="16" fill="${COLOURS[family]}"/>`,
        `<text x="${BARS_AT + length + 6}" y="${y}">${format(rate)}</text>`,
      )
    }
    y += 12
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 8}" font-family="sans-serif" font-size="13" fill="#1f2328" role="img">
<title>Records per second of Heddle and other Kafka clients</title>
<rect width="100%" height="100%" fill="#fff"/>
${shapes.join('\n')}
</svg>
`
}
