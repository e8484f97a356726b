import type { EventEmitter } from 'node:events'
import { HeddleError, messageOf } from '@heddle/core/errors'
import type { Logger } from '@heddle/core/logger'
import { type PartitionOffset, partitionName, type TopicPartition } from '@heddle/core/topic-partition'
import type { Death } from '../pool/slot.ts'
import { type ErrorReport, reportError } from '../protocol/error-report.ts'
import type { FailureReport } from '../protocol/messages.ts'
import { Counter, type PoolMemory } from '../protocol/pool-memory.ts'
import type { FailureOutcome } from '../protocol/settings.ts'
import type { ProcessorEvents, Rebalance, Totals } from './processor-status.ts'

const KEPT_REBALANCES = 20
const MAX_LISTED = 100

const consequences = {
  retry: ['warn', 'retries', 'will be retried'],
  blocked: ['error', undefined, 'blocks its lane'],
  'dead-letter': ['warn', 'deadLetters', 'went to the dead-letter topic'],
  skip: ['warn', 'skipped', 'was skipped'],
  lost: ['error', 'lost', 'is lost, as at-most-once delivery does not retry'],
  stop: ['error', undefined, 'stops the processor'],
} as const satisfies Record<FailureOutcome, [keyof Logger, keyof Totals | undefined, string]>

/** Turns what happens into log lines, totals and events, each in one place. */
export class Reporter {
  readonly rebalances: Rebalance[] = []
  readonly #log: Logger
  readonly #events: EventEmitter<ProcessorEvents>
  readonly #memory: PoolMemory
  readonly #totals = {
    retries: 0,
    deadLetters: 0,
    skipped: 0,
    lost: 0,
    commits: 0,
    commitFailures: 0,
    rebalances: 0,
    threadRestarts: 0,
  }

  constructor(log: Logger, events: EventEmitter<ProcessorEvents>, memory: PoolMemory) {
    this.#log = log
    this.#events = events
    this.#memory = memory
  }

  get totals(): Totals {
    const memory = this.#memory
    return { handled: memory.total(Counter.handled), emitted: memory.total(Counter.emitted), ...this.#totals }
  }

  /** A listener that throws must not upset the step that it was told of. */
  emit<Name extends keyof ProcessorEvents>(name: Name, ...args: ProcessorEvents[Name]): void {
    try {
      if (this.#events.listenerCount(name) > 0) (this.#events as EventEmitter).emit(name, ...args)
    } catch (error) {
      this.trouble(`A listener of the ${name} event threw`, error)
    }
  }

  trouble(message: string, error: unknown): void {
    this.#log.error({ error: reportError(error) }, `${message}: ${messageOf(error)}`)
  }

  failed({ topic, partition }: TopicPartition, failure: FailureReport): void {
    const { offset, attempt, error, outcome } = failure
    const [level, total, consequence] = consequences[outcome]
    if (total !== undefined) this.#totals[total]++
    const message = `The record at offset ${offset} of ${topic}-${partition} failed and ${consequence}: ${error.message}`
    this.#log[level]({ topic, partition, offset: String(offset), attempt, outcome, error }, message)
    this.emit('failure', { topic, partition, ...failure })
  }

  /** Under at-most-once: records that were cut off while running, and a count of those committed but never started. */
  lost(
    place: TopicPartition,
    started: Iterable<{ offset: bigint }>,
    cause: ErrorReport | undefined,
    unstarted = 0,
  ): void {
    const { topic, partition } = place
    const error = cause ?? reportError(new HeddleError('HEDDLE_PARTITION_RELEASED', 'Its partition was released.'))
    const offsets = Array.from(started, ({ offset }) => offset)
    const count = offsets.length + unstarted
    if (count === 0) return
    this.#totals.lost += count
    const fields = { topic, partition, count, offsets: offsets.slice(0, MAX_LISTED).map(String), error }
    this.#log.error(fields, `Up to ${count} records of ${partitionName(place)} are lost: ${error.message}`)
    for (const offset of offsets) this.emit('failure', { topic, partition, offset, attempt: 1, error, outcome: 'lost' })
  }

  halted({ topic, partition }: TopicPartition, error: ErrorReport): void {
    this.#log.error({ topic, partition, error }, `${topic}-${partition} is halted. ${error.message}`)
  }

  threadDied({ thread, error }: Death): void {
    this.#totals.threadRestarts++
    this.#log.error({ thread: thread.index, error }, `Replacing thread ${thread.index}: ${error.message}`)
    this.emit('threadRestart', { thread: thread.index, error })
  }

  committed(offsets: readonly PartitionOffset[]): void {
    this.#totals.commits++
    this.emit('commit', offsets)
  }

  /** Returns the failure as a coded error. */
  commitFailed(cause: unknown): HeddleError {
    const error =
      cause instanceof HeddleError ? cause : new HeddleError('HEDDLE_COMMIT_FAILED', messageOf(cause), { cause })
    this.#totals.commitFailures++
    this.#log.warn({ code: error.code }, `A commit failed: ${error.message}`)
    this.emit('commitFailed', error)
    return error
  }

  rebalanced(rebalance: Rebalance): void {
    const { kind, generation, partitions, durationMs, repeats } = rebalance
    if (kind === 'assigned') this.#totals.rebalances++
    if (this.rebalances.push(rebalance) > KEPT_REBALANCES) this.rebalances.shift()
    const fields = { generation, partitions: partitions.slice(0, MAX_LISTED).map(partitionName), durationMs, repeats }
    const message = `${partitions.length} ${partitions.length === 1 ? 'partition' : 'partitions'} ${kind}`
    const records = repeats === 1 ? 'record' : 'records'
    if (repeats > 0) this.#log.warn(fields, `${message}; up to ${repeats} ${records} will run again`)
    else this.#log[kind === 'lost' ? 'warn' : 'info'](fields, message)
    this.emit('rebalance', rebalance)
  }
}
