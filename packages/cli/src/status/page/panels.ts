import { partitionName } from '@heddle/core/topic-partition'
import type { ProcessorStatus, Rebalance, ThreadStatus } from '@heddle/workers/status/processor-status'
import { bytes, count, counted, duration } from '../../terminal/format.ts'
import { isUnfetched } from '../activities.ts'
import { type Sample, trend } from '../history.ts'
import { chart } from './chart.ts'
import { type Html, html } from './html.ts'

const MAX_REBALANCES = 8
const MAX_NAMED_PARTITIONS = 4

export function renderCharts(status: ProcessorStatus, samples: readonly Sample[]): Html {
  const marks = status.rebalances.map(({ at }) => at)
  const rate = trend(samples, 'handled', 5000)
  return html`<div id="charts" class="pair">
    <section>
      <h2>Throughput</h2>
      <p class="figure"><b>${rate < 10 ? rate.toFixed(1) : count(rate)}</b> records per second</p>
      ${chart(samples, 'rate', marks, 'Records per second over time')}
    </section>
    <section>
      <h2>Lag</h2>
      <p class="figure">${renderLag(status, samples)}</p>
      ${chart(samples, 'lag', marks, 'Lag over time')}
    </section>
  </div>`
}

function renderLag({ lag, partitions, rebalances }: ProcessorStatus, samples: readonly Sample[]): Html {
  if (partitions.length === 0) return html`<b>–</b> with no partitions`
  // Ends come with fetches, so a lag of 0 says nothing once those have stopped.
  const unknown = partitions.filter((each) => each.lag === undefined || (each.lag === 0 && isUnfetched(each))).length
  if (unknown === partitions.length) return html`<b>–</b> unknown`
  // The backlog that a partition brings or takes with it is neither growth nor progress.
  const rebalancedAt = rebalances.at(-1)?.at ?? 0
  const comparable = samples.filter(({ at, measured }) => at > rebalancedAt && measured === partitions.length)
  const outlook = unknown > 0 ? `or more, unknown for ${counted(unknown, 'partition')}` : lagOutlook(lag, comparable)
  return html`<b>${count(lag)}</b> ${outlook}`
}

function lagOutlook(lag: number, samples: readonly Sample[]): string {
  if (lag === 0) return 'caught up'
  if (samples.length < 2) return ''
  const perSecond = trend(samples, 'lag', 30_000)
  if (perSecond >= 1) return `growing by ${count(perSecond)} per second`
  return perSecond <= -1 ? `gone in about ${duration((lag / -perSecond) * 1000)}` : 'steady'
}

export function renderTotals({ totals, handlerTime, bufferedBytes, maxBufferedBytes }: ProcessorStatus): Html {
  const trouble = (label: string, total: number): Html =>
    html`<div class="${total > 0 && 'retrying'}"><dt>${label}</dt><dd>${count(total)}</dd></div>`
  const meanMs = (handlerTime.sumSeconds * 1000) / handlerTime.count
  return html`<dl id="totals">
    <div><dt>Handled</dt><dd>${count(totals.handled)}</dd></div>
    ${totals.emitted > 0 && html`<div><dt>Emitted</dt><dd>${count(totals.emitted)}</dd></div>`}
    <div><dt>Mean handler time</dt><dd>${handlerTime.count === 0 ? '–' : `${Number(meanMs.toPrecision(3))} ms`}</dd></div>
    <div><dt>Buffered, of ${bytes(maxBufferedBytes)}</dt><dd>${bytes(bufferedBytes)}</dd></div>
    ${trouble('Retries', totals.retries)}
    ${trouble('Dead letters', totals.deadLetters)}
    ${totals.skipped > 0 && trouble('Skipped', totals.skipped)}
    ${totals.lost > 0 && trouble('Lost', totals.lost)}
    ${trouble('Failed commits', totals.commitFailures)}
    ${trouble('Thread restarts', totals.threadRestarts)}
  </dl>`
}

export function renderThreads({ threads, concurrency }: ProcessorStatus): Html {
  const inFlight = threads.reduce((sum, thread) => sum + thread.inFlight, 0)
  return html`<section id="threads">
    <h2>Threads</h2>
    <table>
      <thead><tr><th>#</th><th colspan="2">Busy</th><th class="number">In flight</th></tr></thead>
      <tbody>${threads.map(renderThread)}</tbody>
    </table>
    <p class="muted">${counted(inFlight, 'call')} in flight${Number.isFinite(concurrency) && `, of ${count(concurrency)} allowed`}.</p>
  </section>`
}

function renderThread({ thread, state, utilization, inFlight }: ThreadStatus): Html {
  return html`<tr class="${state === 'unresponsive' ? 'blocked' : 'working'}">
    <th>${thread}</th><td><progress aria-hidden="true" value="${utilization}"></progress></td>
    <td class="number">${state === 'running' ? `${Math.round(utilization * 100)}%` : state}</td>
    <td class="number">${count(inFlight)}</td></tr>`
}

export function renderRebalances({ rebalances }: ProcessorStatus, now: number): Html {
  const recent = rebalances.slice(-MAX_REBALANCES).reverse()
  return html`<section id="rebalances">
    <h2>Recent rebalances</h2>
    <ol>${recent.map((rebalance) => renderRebalance(rebalance, now))}</ol>
    <p class="muted">${recent.length === 0 ? 'None yet.' : 'Dashed lines mark them in the charts.'}</p>
  </section>`
}

function renderRebalance({ at, kind, partitions, generation, durationMs, repeats }: Rebalance, now: number): Html {
  const few = partitions.length <= MAX_NAMED_PARTITIONS
  const which = few
    ? partitions.map(partitionName).join(', ') || 'nothing new'
    : counted(partitions.length, 'partition')
  return html`<li class="${kind === 'lost' || repeats > 0 ? 'retrying' : 'idle'}"><i></i><b>${kind}</b> ${which}
    <small><time title="${new Date(at).toISOString()}">${duration(Math.max(0, now - at))} ago</time>
      ${generation >= 0 && `· generation ${generation} `}· took ${count(durationMs)} ms${repeats > 0 && ` · up to ${count(repeats)} will repeat`}</small></li>`
}
