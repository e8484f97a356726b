import { HeddleError } from '@heddle/core/errors'
import type { KafkaRecord } from '@heddle/core/records/record'
import type { Segment } from '@heddle/core/records/segment'
import { abortable, sleep, withDeadline } from '@heddle/core/waits'
import { backoffMs, isTransient } from '../failures/retry-choice.ts'
import { State } from '../protocol/chunk-states.ts'
import type { CulpritNote } from '../protocol/culprit.ts'
import { reportError } from '../protocol/error-report.ts'
import type { Link } from '../protocol/link.ts'
import type { Blame, MainApi } from '../protocol/messages.ts'
import { Counter, type PoolMemory } from '../protocol/pool-memory.ts'
import type { WorkerSettings } from '../protocol/settings.ts'
import { laneOf } from './lane-hash.ts'
import type { LoadedHandler } from './loaded-handler.ts'

/** The chunk that a segment is from. */
export interface KeyedChunk {
  readonly feed: number
  readonly handler: LoadedHandler
  readonly slots: Uint8Array
  readonly blames: ReadonlyMap<number, Blame> | undefined
  readonly dropped: AbortController
}

/** Asks a handler's `orderBy` for lanes. That runs the user's code, which may fail, hang or kill the thread. */
export class OrderBy {
  readonly #settings: WorkerSettings
  readonly #main: Link<MainApi>
  readonly #counters: Float64Array
  readonly #note: CulpritNote

  constructor(settings: WorkerSettings, main: Link<MainApi>, memory: PoolMemory, thread: number) {
    this.#settings = settings
    this.#main = main
    this.#counters = memory.counters[thread]!
    this.#note = memory.culprits[thread]!.keying
  }

  /** Replaces the lanes of the records' own keys. One whose key cannot be told is made negative, and fails when it runs. */
  async assign(lanes: Float64Array, segment: Segment, chunk: KeyedChunk): Promise<Float64Array> {
    for (let i = 0; i < lanes.length; i++) {
      const slot = segment.slot(i)
      if (chunk.slots[slot] === State.finished) continue
      let lane: number | undefined
      for (let attempt = 1; lane === undefined && !chunk.blames?.get(slot)?.unkeyed; attempt++) {
        try {
          const found = this.#laneOf(segment, i, chunk)
          lane = found instanceof Promise ? await found : found
        } catch (error) {
          chunk.dropped.signal.throwIfAborted()
          if (!isTransient(error)) break
          await this.#waitOut(error, attempt, segment.offset(i), chunk)
        }
      }
      lanes[i] = lane ?? -1 - lanes[i]!
    }
    return lanes
  }

  #laneOf(segment: Segment, i: number, { feed, handler, dropped }: KeyedChunk): number | Promise<number> {
    const { timeoutMs, hashSeed } = this.#settings
    const offset = segment.offset(i)
    const ask = (record: KafkaRecord<unknown, unknown>): number =>
      laneOfKey(
        this.#blaming(feed, offset, () => handler.definition.orderBy!(record)),
        hashSeed,
      )
    const record = this.#blaming(feed, offset, () => handler.decoder.decode(segment, i))
    if (!(record instanceof Promise)) return ask(record)
    return withDeadline(
      timeoutMs,
      () => lateness(timeoutMs),
      [dropped.signal],
      (signal) => abortable(record, signal),
    ).then(ask)
  }

  /** Nothing else runs on the thread meanwhile, so if it dies, this record did it. */
  #blaming<T>(feed: number, offset: bigint, userCode: () => T): T {
    this.#counters[Counter.pulse]!++
    this.#note.name(feed, offset)
    try {
      return userCode()
    } finally {
      this.#note.clear()
    }
  }

  async #waitOut(error: unknown, attempt: number, offset: bigint, { feed, dropped }: KeyedChunk): Promise<void> {
    this.#main.tell('failed', feed, { offset, attempt, error: reportError(error), outcome: 'retry' })
    await sleep(backoffMs(error, attempt, this.#settings.retry, Math.random()), dropped.signal)
  }
}

/** Transient, because a slow service says nothing about the record, and giving up would put it out of its key's order. */
function lateness(timeoutMs: number): HeddleError {
  const error = new HeddleError('HEDDLE_HANDLER_TIMEOUT', `The deserializer took more than ${timeoutMs} ms.`)
  return Object.assign(error, { transient: true })
}

function laneOfKey(key: unknown, seed: number): number {
  if (key === null || key === undefined) return laneOf(new Uint8Array(0), 0, -1, seed)
  if (typeof key === 'object' && !(key instanceof Uint8Array)) throw new TypeError('An object cannot be a key.')
  const bytes = key instanceof Uint8Array ? key : Buffer.from(String(key))
  return laneOf(bytes, 0, bytes.length, seed)
}
