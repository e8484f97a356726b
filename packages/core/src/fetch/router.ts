import type { Cluster } from '../cluster/cluster.ts'
import { isTransient, KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import { Backoff } from '../cluster/retry.ts'
import type { HeddleError } from '../errors.ts'
import { BatchError } from '../records/chunk-reader.ts'
import type { SeekTarget } from '../source/owned-partition.ts'
import { partitionName, topicsOf } from '../topic-partition.ts'
import type { Cursor } from './cursor.ts'
import { Positioner, type PositionerHost } from './positioner.ts'
import { MAX_STRIKES } from './refetches.ts'

export interface RouterHost {
  readonly cluster: Cluster
  /** Adds the cursor to a broker's fetches, or with undefined takes it out. */
  place(cursor: Cursor, nodeId: number | undefined): void
  changed(cursor: Cursor): void
  rewound(cursor: Cursor): void
  failed(error: unknown): void
}

/** Kafka does not call these retriable. An offset that is truly out of range is the positioner's to settle. */
const alsoPassing = new Set<number>([KafkaCode.UNKNOWN_SERVER_ERROR, KafkaCode.OFFSET_OUT_OF_RANGE])

function passesByItself(error: unknown): error is HeddleError {
  if (error instanceof KafkaError && alsoPassing.has(error.kafkaCode)) return true
  return isTransient(error) && !(error instanceof KafkaError && error.kafkaCode === KafkaCode.CORRUPT_MESSAGE)
}

/** Brings each cursor to the broker that it should fetch from, at first and after each failure. */
export class Router implements PositionerHost {
  readonly cluster: Cluster
  readonly #host: RouterHost
  readonly #backoff: Backoff
  readonly #due = new Set<Cursor>()
  readonly #backingOff = new Set<Cursor>()
  #retryTimer: NodeJS.Timeout | undefined

  constructor(host: RouterHost) {
    this.cluster = host.cluster
    this.#host = host
    this.#backoff = new Backoff(host.cluster.config)
  }

  /** Finds it a broker by what is known now. Cursors of one tick share their requests. */
  route(cursor: Cursor): void {
    this.withdraw(cursor)
    if (this.#due.size === 0) queueMicrotask(() => this.#position(drain(this.#due)))
    this.#due.add(cursor)
  }

  /** Voids all that is in flight or planned for the cursor. */
  withdraw(cursor: Cursor): void {
    cursor.turn++
    cursor.ticket = undefined
    this.#due.delete(cursor)
    this.#backingOff.delete(cursor)
    this.#host.place(cursor, undefined)
  }

  ready(cursor: Cursor, nodeId: number, epoch: number): void {
    if (cursor.leader?.epoch !== epoch || cursor.leader.nodeId !== nodeId) cursor.replica = undefined
    cursor.turn++
    cursor.leader = { nodeId, epoch }
    this.#host.place(cursor, cursor.replica ?? nodeId)
    this.#host.changed(cursor)
  }

  rewind(cursor: Cursor, target: SeekTarget): void {
    cursor.moveTo(target, -1)
    cursor.endOffset = undefined
    this.route(cursor)
    this.#host.rewound(cursor)
  }

  /** Tries again after a pause and fresh metadata, or gives up, as the error deserves. */
  setBack(cursors: readonly Cursor[], error: unknown): void {
    if (cursors.length === 0) return
    const passes = passesByItself(error)
    if (!(passes || error instanceof KafkaError || error instanceof BatchError)) {
      this.#host.failed(error)
      return
    }
    const { code, message } = error as HeddleError
    for (const cursor of cursors) {
      cursor.replica = undefined
      const lasts = !passes && ++cursor.strikes >= MAX_STRIKES
      // An ACL can come back, so its lack is reported without giving up.
      if (lasts && code !== 'HEDDLE_AUTHORIZATION') this.halt(cursor, error as HeddleError)
      else {
        if (lasts && !cursor.error) this.#report(cursor, error as HeddleError, 'Fetching is refused, and keeps trying.')
        if (cursor.error && code === 'HEDDLE_AUTHORIZATION') cursor.strikes = 0
        this.withdraw(cursor)
        cursor.trouble = message
        this.#backingOff.add(cursor)
      }
    }
    this.cluster.config.log.debug({ partitions: cursors.length, reason: message }, 'Fetching will be tried again')
    this.#retryTimer ??= setTimeout(() => this.#retry(), this.#backoff.nextMs())
  }

  /** A fetch for the cursor succeeded. */
  recovered(cursor: Cursor): void {
    if (cursor.trouble !== undefined) this.#backoff.reset()
    cursor.trouble = undefined
    cursor.strikes = 0
    cursor.resetPutOffAt = undefined
    if (!cursor.error) return
    const { topic, partition } = cursor
    cursor.error = undefined
    this.cluster.config.log.info({ topic, partition }, `Fetching ${partitionName(cursor)} is allowed again`)
    this.#host.changed(cursor)
  }

  halt(cursor: Cursor, error: HeddleError): void {
    this.withdraw(cursor)
    cursor.trouble = undefined
    this.#report(cursor, error, 'Fetching has stopped.')
  }

  close(): void {
    clearTimeout(this.#retryTimer)
  }

  #report(cursor: Cursor, error: HeddleError, effect: string): void {
    const { topic, partition } = cursor
    cursor.error = error
    this.cluster.config.log.error({ topic, partition, code: error.code }, `${effect} ${error.message}`)
    this.#host.changed(cursor)
  }

  async #retry(): Promise<void> {
    this.#retryTimer = undefined
    const turns = new Map(drain(this.#backingOff).map((cursor) => [cursor, cursor.turn]))
    const current = (): Cursor[] => [...turns.keys()].filter((cursor) => cursor.turn === turns.get(cursor))
    if (turns.size === 0) return
    try {
      await this.cluster.metadataOnce(topicsOf(turns.keys()))
    } catch (error) {
      this.setBack(current(), error)
      return
    }
    this.#position(current())
  }

  #position(cursors: readonly Cursor[]): void {
    const { view } = this.cluster
    for (const [leader, led] of Map.groupBy(cursors, (cursor) => view.leaderOf(cursor))) {
      if (leader >= 0) void new Positioner(this, leader, led).run()
      else {
        for (const cursor of led) {
          this.setBack([cursor], new KafkaError(view.leaderlessCode(cursor), `fetch ${partitionName(cursor)}`))
        }
      }
    }
  }
}

function drain<T>(set: Set<T>): T[] {
  const items = [...set]
  set.clear()
  return items
}
