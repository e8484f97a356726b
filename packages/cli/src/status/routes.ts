import type { Health, ProcessorStatus } from '@heddle/workers/status/processor-status'
import { toJson } from '../terminal/format.ts'
import type { History } from './history.ts'
import { contentSecurityPolicy, renderPage } from './page/page.ts'
import { renderMetrics } from './prometheus.ts'

/** What the status server needs of a processor. */
export interface StatusSource {
  status(): ProcessorStatus
  health(): Health
}

export interface Reply {
  status: number
  type: string
  body: string
  headers?: Record<string, string>
}

export function textReply(status: number, text: string): Reply {
  return { status, type: 'text/plain', body: `${text}\n` }
}

function jsonReply(ok: boolean, value: unknown): Reply {
  return { status: ok ? 200 : 503, type: 'application/json', body: `${toJson(value)}\n` }
}

function probe(health: Health, question: 'live' | 'ready'): Reply {
  return jsonReply(health[question], health)
}

export function route(url: URL, processor: StatusSource, history: History): Reply {
  switch (url.pathname) {
    case '/healthz':
      return probe(processor.health(), 'live')
    case '/readyz':
      return probe(processor.health(), 'ready')
    case '/status':
      return jsonReply(true, { ...processor.status(), health: processor.health() })
    case '/metrics':
      return {
        status: 200,
        type: 'text/plain; version=0.0.4',
        body: renderMetrics(processor.status(), processor.health(), Date.now()),
      }
    case '/': {
      const view = { filter: url.searchParams.get('filter') ?? '', showAll: url.searchParams.has('all') }
      const body = renderPage({
        status: processor.status(),
        health: processor.health(),
        samples: history.samples,
        now: Date.now(),
        ...view,
      })
      return { status: 200, type: 'text/html', body, headers: { 'content-security-policy': contentSecurityPolicy } }
    }
    default:
      return textReply(404, 'Try /, /status, /metrics, /healthz or /readyz.')
  }
}
