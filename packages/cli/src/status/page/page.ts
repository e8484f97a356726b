import { hash } from 'node:crypto'
import type { Health, ProcessorStatus } from '@heddle/workers/status/processor-status'
import { duration } from '../../terminal/format.ts'
import type { Sample } from '../history.ts'
import { Html, html } from './html.ts'
import { renderCharts, renderRebalances, renderThreads, renderTotals } from './panels.ts'
import { renderPartitionSummary, renderPartitionTable } from './partitions.ts'
import { refreshScript } from './refresh-script.ts'
import { stylesheet } from './stylesheet.ts'
import { renderVerdict, verdictOf } from './verdict.ts'

export interface PageModel {
  readonly status: ProcessorStatus
  readonly health: Health
  readonly samples: readonly Sample[]
  readonly now: number
  /** Part of a partition's name, or an activity. */
  readonly filter: string
  readonly showAll: boolean
}

const allow = (source: string): string => `'sha256-${hash('sha256', source, 'base64')}'`

/** The page may run its own script and style, and call its own server. Nothing else. */
export const contentSecurityPolicy: string = `default-src 'none'; script-src ${allow(refreshScript)}; style-src ${allow(stylesheet)}; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'`

/** The whole page. In the browser, a script asks for it again every second and swaps in the parts that changed. */
export function renderPage({ status, health, samples, now, filter, showAll }: PageModel): string {
  const { group } = status
  const membership = [group.state, group.generation >= 0 && `generation ${group.generation}`, group.protocol]
  const facts = [
    membership.filter(Boolean).join(', '),
    status.ordering === 'none' ? 'unordered' : `in ${status.ordering} order`,
    status.delivery,
    `up ${duration(status.uptimeMs)}`,
  ]
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${verdictOf(status, health).headline} · ${status.groupId}</title>
  <link rel="icon" href="data:,">
  <style>${new Html(stylesheet)}</style>
</head>
<body>
  <header>
    <h1><span>Heddle</span> ${status.groupId}</h1>
    <p id="facts" class="muted" title="${group.memberId}">${facts.join(' · ')}</p>
    <nav><a href="status">JSON</a><a href="metrics">Metrics</a><button type="button">Freeze page</button></nav>
  </header>
  <p class="offline" role="alert" hidden></p>
  <main>
    ${renderVerdict(status, health, now)}
    ${renderCharts(status, samples)}
    ${renderTotals(status)}
    <div class="columns">
      <section>
        <form><h2>Partitions</h2><input type="search" name="filter" value="${filter}" placeholder="Name or activity" aria-label="Filter partitions"></form>
        ${renderPartitionSummary(status.partitions)}
        ${renderPartitionTable(status.partitions, filter, showAll)}
      </section>
      <aside>${renderThreads(status)}${renderRebalances(status, now)}</aside>
    </div>
  </main>
  <script type="module">${new Html(refreshScript)}</script>
</body>
</html>`.markup
}
