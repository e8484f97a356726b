import { partitionName } from '@heddle/core/topic-partition'
import type {
  Health,
  PartitionActivity,
  PartitionStatus,
  ProcessorStatus,
} from '@heddle/workers/status/processor-status'
import { count, counted, duration } from '../../terminal/format.ts'
import { heldUp } from '../activities.ts'
import { type Html, html } from './html.ts'

const MAX_CAUSES = 4
const MAX_NAMED_PARTITIONS = 8

export interface Verdict {
  /** Decides the colour. */
  readonly tone: PartitionActivity
  readonly headline: string
}

/** The one sentence that the person on call reads first. */
export function verdictOf(status: ProcessorStatus, health: Health): Verdict {
  const { state, partitions, threads } = status
  if (state === 'failed') return { tone: 'blocked', headline: 'The processor has failed' }
  if (state === 'created') return { tone: 'idle', headline: 'The processor has not been started' }
  if (state !== 'running') return { tone: 'paused', headline: `The processor is ${state}` }
  const share = (activity: PartitionActivity): Verdict => {
    const some = partitions.filter((partition) => partition.activity === activity).length
    return { tone: activity, headline: shareOf(some, counted(partitions.length, 'partition'), activity) }
  }
  const [worst] = heldUp(partitions)
  if (worst?.activity === 'blocked') return share('blocked')
  if (!health.ready) return { tone: 'slow', headline: 'Out of touch with the group' }
  if (worst !== undefined) return share(worst.activity)
  const unresponsive = threads.filter((thread) => thread.state === 'unresponsive').length
  if (unresponsive > 0)
    return { tone: 'slow', headline: shareOf(unresponsive, counted(threads.length, 'thread'), 'unresponsive') }
  if (status.waitingFor !== undefined) return { tone: 'slow', headline: 'Running, but waiting' }
  if (partitions.length === 0) return { tone: 'idle', headline: 'Standing by, with no partitions assigned' }
  if (partitions.some(({ activity }) => activity === 'paused')) return share('paused')
  return { tone: 'working', headline: 'Running, with nothing held up' }
}

function shareOf(some: number, all: string, condition: string): string {
  return `${count(some)} of ${all} ${some === 1 ? 'is' : 'are'} ${condition}`
}

/** The verdict, then each record that holds a partition up. Partitions with one and the same cause share a card. */
export function renderVerdict(status: ProcessorStatus, health: Health, now: number): Html {
  const { tone, headline } = verdictOf(status, health)
  const held = heldUp(status.partitions)
  const causes = [...Map.groupBy(held, causeOf).values()]
  const hidden = causes.slice(MAX_CAUSES).flat().length
  // A partition's problem starts with its name, and its card says more.
  const onCards = new Set(held.map(partitionName))
  const notes = health.problems.filter((problem) => !onCards.has(problem.split(' ', 1)[0]!))
  return html`<section id="verdict" class="verdict ${tone}">
    <h2>${headline}</h2>
    ${notes.map((note) => html`<p>${note}</p>`)}
    ${causes.slice(0, MAX_CAUSES).map((partitions) => renderCause(partitions, now))}
    ${hidden > 0 && html`<p>The table below lists ${count(hidden)} more.</p>`}
  </section>`
}

function causeOf({ activity, blocking, waitingFor }: PartitionStatus): string {
  return JSON.stringify([activity, blocking?.error ? [blocking.error.name, blocking.error.message] : waitingFor])
}

function renderCause([first, ...others]: PartitionStatus[], now: number): Html {
  const { activity, blocking, waitingFor, lag } = first!
  const name = partitionName(first!)
  const error = blocking?.error
  const facts = [
    blocking && `for ${duration(Math.max(0, now - blocking.since))}`,
    blocking?.attempts && counted(blocking.attempts, 'failed attempt'),
    lag !== undefined && `lag ${count(lag)}`,
  ]
  const unnamed = others.length - MAX_NAMED_PARTITIONS
  return html`<article class="cause ${activity}">
    <h3><span class="badge">${activity}</span> <b>${name}</b>${blocking && html` at offset <b>${blocking.offset}</b>`}
      <small>${facts.filter(Boolean).join(' · ')}</small></h3>
    ${error && html`<p class="error">${error.name}${error.code && ` [${error.code}]`}: ${error.message}</p>`}
    ${waitingFor && !blocking?.attempts && html`<p>Waiting for ${waitingFor}.</p>`}
    ${others.length > 0 && html`<p>The same on ${others.slice(0, MAX_NAMED_PARTITIONS).map(partitionName).join(', ')}${unnamed > 0 && ` and ${count(unnamed)} more`}.</p>`}
    ${error?.stack && html`<details id="stack-${name}"><summary>Stack trace</summary><pre>${error.stack}</pre></details>`}
  </article>`
}
