import { duration } from '../../terminal/format.ts'
import type { Sample } from '../history.ts'
import { type Html, html } from './html.ts'

const WIDTH = 600
const HEIGHT = 100
const SPANS_MS = [1, 2, 5, 10, 15].map((minutes) => minutes * 60_000)

/** One field of the samples over time, from zero up, with a dashed line at each of the times in `marks`. */
export function chart(
  samples: readonly Sample[],
  field: 'rate' | 'lag',
  marks: readonly number[],
  label: string,
): Html {
  const end = samples.at(-1)?.at ?? 0
  const spanMs = SPANS_MS.find((span) => span >= end - (samples[0]?.at ?? 0)) ?? SPANS_MS.at(-1)!
  const top = roundUp(Math.max(...samples.map((sample) => sample[field])))
  const x = (at: number): string => (WIDTH * (1 - Math.max(0, end - at) / spanMs)).toFixed(1)
  const line = samples.map((sample) => `${x(sample.at)},${(HEIGHT * (1 - sample[field] / top)).toFixed(1)}`).join(' ')
  return html`<div class="chart">
    <div class="y"><span>${compact(top)}</span><span>${compact(top / 2)}</span><span>0</span></div>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${label}">
      <path class="grid" d="M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}"/>
      <polygon points="${x(samples[0]?.at ?? end)},${HEIGHT} ${line} ${WIDTH},${HEIGHT}"/>
      <polyline points="${line}"/>
      ${marks.filter((at) => end - at < spanMs).map((at) => html`<path class="mark" d="M${x(at)} 0V${HEIGHT}"/>`)}
    </svg>
    <div class="x"><span>${duration(spanMs)} ago</span><span>${duration(spanMs / 2)} ago</span><span>now</span></div>
  </div>`
}

/** The next round number whose half is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)))
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= Math.max(value, 2)) ?? 10)
}

function compact(value: number): string {
  return value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 })
}
