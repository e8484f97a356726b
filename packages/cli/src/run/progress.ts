import { styleText } from 'node:util'
import { printable } from '@heddle/core/config/printable'
import { partitionName } from '@heddle/core/topic-partition'
import type { PartitionStatus, ProcessorStatus } from '@heddle/workers/status/processor-status'
import { heldUp } from '../status/activities.ts'
import { History, trend } from '../status/history.ts'
import { count, counted, duration } from '../terminal/format.ts'
import { LiveArea } from '../terminal/live-area.ts'
import { progressBar } from '../terminal/progress-bar.ts'

const MAX_HELD_UP = 3
const MAX_LINE_CHARS = 200

export function showProgress(processor: { status(): ProcessorStatus }): LiveArea {
  const area = new LiveArea()
  const progress = new Progress()
  area.start(() => progress.render(processor.status(), Date.now()))
  return area
}

/** Turns a processor's successive statuses into the lines that `heddle run` keeps on a terminal. */
export class Progress {
  readonly #history = new History()
  /** The most that ever remained. Offsets, unlike handled records, also count gaps and dead letters. */
  #total = 0

  render(status: ProcessorStatus, now: number): string {
    const { remaining, totals, partitions } = status
    this.#history.add(now, { totals, lag: remaining ?? status.lag })
    const { samples } = this.#history
    const facts = [
      `${count(totals.handled)} handled`,
      `${count(trend(samples, 'handled', 3000))}/s`,
      `lag ${count(status.lag)}`,
      counted(partitions.length, 'partition'),
      totals.retries > 0 && `${count(totals.retries)} retried`,
      totals.deadLetters > 0 && counted(totals.deadLetters, 'dead letter'),
    ]
    const lines = [facts.filter(Boolean).join(' · ')]
    if (remaining !== undefined) {
      this.#total = Math.max(this.#total, remaining)
      // What remains jumps when partitions are assigned. The rate that counts is the one since then.
      const jump = samples.findLastIndex(({ lag }, i) => lag > (samples[i - 1]?.lag ?? -1))
      lines.unshift(progressBar(this.#total - remaining, remaining, -trend(samples.slice(jump), 'lag', 10_000)))
    }
    if (status.state === 'stopping') lines.push('Finishing what is running. Press Ctrl-C again to exit at once.')
    else if (status.waitingFor !== undefined) lines.push(printable(`Waiting for ${status.waitingFor}`))

    const stuck = heldUp(partitions)
    lines.push(...stuck.slice(0, MAX_HELD_UP).map((partition) => describeHeldUp(partition, now)))
    if (stuck.length > MAX_HELD_UP) lines.push(`and ${count(stuck.length - MAX_HELD_UP)} more`)
    return lines.join('\n')
  }
}

function describeHeldUp(partition: PartitionStatus, now: number): string {
  const { activity, blocking, waitingFor } = partition
  const where = blocking ? ` at offset ${blocking.offset} for ${duration(Math.max(0, now - blocking.since))}` : ''
  const why = blocking?.error?.message ?? waitingFor
  const line = printable(`${partitionName(partition)} is ${activity}${where}${why ? `: ${why}` : ''}`)
  return styleText(activity === 'blocked' ? 'red' : 'yellow', line.slice(0, MAX_LINE_CHARS), { stream: process.stderr })
}
