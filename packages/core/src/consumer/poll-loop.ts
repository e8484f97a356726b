import { setImmediate as nextTurn } from 'node:timers/promises'
import { invalidOption } from '../config/parse-options.ts'
import { HeddleError } from '../errors.ts'
import type { KafkaRecord } from '../records/record.ts'
import type { ChunkSource } from '../source/chunk-source.ts'
import { abortable, sleep } from '../waits.ts'
import type { Interceptors } from './interceptors.ts'
import type { RecordFeed } from './record-feed.ts'

/** A loop over buffered records never leaves the microtask queue by itself, which would starve fetches and heartbeats. */
const LONGEST_TURN_MS = 2
/** An immediate can come before overdue timers, such as a heartbeat's. After a turn this long, a poll waits for those too. */
const BLOCKING_TURN_MS = 50

/** A promise only if the poll has to wait. */
export type Polled<Key, Value> = KafkaRecord<Key, Value>[] | Promise<KafkaRecord<Key, Value>[]>

/** Waiting for records, and watching that the caller keeps coming back for them. */
export class PollLoop<Key, Value> {
  /** Why no poll can work any more. */
  failure: HeddleError | undefined
  /** To be raised by the next poll or `unsubscribe`, once. */
  listenerError: HeddleError | undefined
  isClosed = false
  readonly #source: ChunkSource
  readonly #feed: RecordFeed<Key, Value>
  readonly #interceptors: Interceptors<Key, Value>
  #isPolling = false
  #hasPolled = false
  /** Calls of `withinPoll` that are under way. */
  #holds = 0
  #isSuspended = false
  #polledAt = 0
  #turnBeganAt = 0
  #watchdog: NodeJS.Timeout | undefined

  constructor(source: ChunkSource, feed: RecordFeed<Key, Value>, interceptors: Interceptors<Key, Value>) {
    this.#source = source
    this.#feed = feed
    this.#interceptors = interceptors
  }

  poll(max: number, timeoutMs: number, signal?: AbortSignal): Polled<Key, Value> {
    if (!(typeof timeoutMs === 'number' && timeoutMs >= 0)) throw invalidOption('poll needs a timeout in milliseconds')
    if (this.#isPolling) throw new HeddleError('HEDDLE_INVALID_STATE', 'Another poll of this consumer is under way')
    this.#feed.handBack()
    this.#hasPolled = true
    this.#polledAt = performance.now()
    if (this.#isSuspended) {
      this.#source.rejoin()
      this.watch()
    }
    signal?.throwIfAborted()
    const isTurnOver = this.#polledAt - this.#turnBeganAt >= LONGEST_TURN_MS
    return (isTurnOver ? undefined : this.#take(max)) ?? this.#wait(max, this.#polledAt + timeoutMs, signal)
  }

  /**
   * Runs `work` once the caller is in a poll, and keeps it there until `work` ends, so that the two never overlap.
   * A caller that has never polled, or `isGone`, is not waited for.
   */
  async withinPoll(work: () => Promise<void>, isGone: () => boolean, deadline: AbortSignal): Promise<void> {
    this.#holds++
    try {
      while (this.#hasPolled && !this.#isPolling && !isGone()) await this.#feed.news(Infinity, deadline)
      await abortable(work(), deadline)
    } finally {
      this.#holds--
      this.#feed.notify()
    }
  }

  /** From now on, a caller that stays away for `max.poll.interval.ms` leaves the group. */
  watch(): void {
    const { kafka, log } = this.#source.cluster.config
    const intervalMs = kafka['max.poll.interval.ms']
    const check = (): void => {
      const awayMs = this.#isPolling ? 0 : performance.now() - this.#polledAt
      if (awayMs < intervalMs) this.#watchdog = setTimeout(check, intervalMs - awayMs).unref()
      else {
        log.warn(
          { maxPollIntervalMs: intervalMs },
          'No poll within max.poll.interval.ms: leaving the group until the next one',
        )
        this.#isSuspended = true
        this.#source.suspend()
      }
    }
    this.unwatch()
    this.#polledAt = performance.now()
    check()
  }

  unwatch(): void {
    clearTimeout(this.#watchdog)
    this.#isSuspended = false
  }

  raiseListenerError(): void {
    const error = this.listenerError
    this.listenerError = undefined
    if (error) throw error
  }

  #take(max: number): KafkaRecord<Key, Value>[] | undefined {
    if (this.failure) throw this.failure
    if (this.#holds > 0) return undefined
    this.raiseListenerError()
    const records = this.#feed.take(max)
    return records.length > 0 ? this.#interceptors.onConsume(records) : undefined
  }

  async #wait(max: number, deadline: number, signal: AbortSignal | undefined): Promise<KafkaRecord<Key, Value>[]> {
    this.#isPolling = true
    if (this.#holds > 0) this.#feed.notify()
    try {
      if (this.#polledAt - this.#turnBeganAt >= BLOCKING_TURN_MS) await sleep(1)
      await nextTurn()
      this.#turnBeganAt = performance.now()
      while (!this.isClosed) {
        const records = this.#take(max)
        if (records) return records
        const leftMs = this.#holds > 0 ? Infinity : deadline - performance.now()
        if (leftMs <= 0) break
        await this.#feed.news(leftMs, signal)
        this.#turnBeganAt = performance.now()
      }
      return []
    } finally {
      this.#isPolling = false
      this.#polledAt = performance.now()
    }
  }
}
