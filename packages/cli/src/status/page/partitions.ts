import { byName, partitionName } from '@heddle/core/topic-partition'
import type { PartitionStatus } from '@heddle/workers/status/processor-status'
import { bytes, count } from '../../terminal/format.ts'
import { byUrgency, countByActivity, mostUrgentFirst } from '../activities.ts'
import { type Html, html } from './html.ts'

const MAX_ROWS = 50

/** How many partitions do what and, when the table cannot show them all, a square for each. */
export function renderPartitionSummary(partitions: readonly PartitionStatus[]): Html {
  const squares = partitions.length > MAX_ROWS && partitions.toSorted(byName)
  return html`<div id="partition-summary">
    <p class="legend">${countByActivity(partitions).map(
      ([activity, total]) =>
        total > 0 && html`<a class="${activity}" href="?filter=${activity}"><i></i>${count(total)} ${activity}</a>`,
    )}</p>
    ${squares && html`<div class="map">${squares.map((each) => html`<i class="${each.activity}" title="${partitionName(each)}: ${each.activity}"></i>`)}</div>`}
  </div>`
}

export function renderPartitionTable(partitions: readonly PartitionStatus[], filter: string, showAll: boolean): Html {
  const wanted = filter.trim().toLowerCase()
  const matches = partitions.filter(
    (each) => each.activity === wanted || partitionName(each).toLowerCase().includes(wanted),
  )
  // Rows that fit keep their places; only when some must go does lag decide, since it reorders them every second.
  const cut = !showAll && matches.length > MAX_ROWS
  const rows = cut ? matches.toSorted(byUrgencyThenLag).slice(0, MAX_ROWS) : mostUrgentFirst(matches)
  const maxLag = rows.reduce((max, { lag = 0 }) => Math.max(max, lag), 1)
  return html`<div id="partition-table" class="scroll">
    <table>
      <thead><tr><th>Partition</th><th>Activity</th><th class="number">Committed</th><th class="number">Finished</th>
        <th class="number">End</th><th class="number">Lag</th><th></th><th class="number">Buffered</th></tr></thead>
      <tbody>${rows.map((row) => renderRow(row, maxLag))}</tbody>
    </table>
    ${rows.length === 0 && html`<p class="muted">${partitions.length === 0 ? 'This member has no partitions.' : 'No partition matches.'}</p>`}
    ${cut && html`<p class="muted">The ${MAX_ROWS} most urgent of ${count(matches.length)}. <a href="?all&amp;filter=${encodeURIComponent(filter)}">Show all</a></p>`}
  </div>`
}

function byUrgencyThenLag(a: PartitionStatus, b: PartitionStatus): number {
  return byUrgency(a, b) || (b.lag ?? 0) - (a.lag ?? 0) || byName(a, b)
}

function renderRow(row: PartitionStatus, maxLag: number): Html {
  const reason = row.blocking?.error?.message ?? row.waitingFor
  const numbers = [row.committed, row.finished, row.end, row.lag === undefined ? undefined : count(row.lag)]
  return html`<tr class="${row.activity}"><th>${partitionName(row)}</th><td title="${reason}"><i></i>${row.activity}</td>
${numbers.map((number) => html`<td class="number">${number ?? '–'}</td>`)}
<td><progress aria-hidden="true" max="${maxLag}" value="${row.lag ?? 0}"></progress></td><td class="number">${bytes(row.bufferedBytes)}</td></tr>`
}
