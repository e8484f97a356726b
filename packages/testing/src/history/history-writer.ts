import { randomBytes } from 'node:crypto'
import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { HeddleError } from '@heddle/core/errors'
import type { PartitionOffset, TopicPartition } from '@heddle/core/topic-partition'
import type { HistoryEvent } from './events.ts'

interface Bytes {
  readonly key?: Uint8Array | string | null
  readonly value?: Uint8Array | string | null
}

/** A record as a handler or `broker.read` gives it, or its place with the bytes that were sent. */
export type LoggedRecord = PartitionOffset & ({ readonly raw: Bytes } | Bytes)

export interface HistoryWriterOptions {
  /** The same in all threads of one processor, and new after a restart. Default: the process id. */
  readonly member?: string
  /** Writes in blocks, which is faster but loses the last block if the writer is killed before `close`. */
  readonly buffered?: boolean
  /** The lane of a record, for a handler with `orderBy`. Default: its key's bytes. */
  laneOf?(record: LoggedRecord): string | undefined
}

export const HISTORY_SUFFIX = '.history.ndjson'
const BLOCK_LENGTH = 64 * 1024

/** The system's monotonic clock, which all threads and processes of a machine share. */
const now = (): number => Number(process.hrtime.bigint())

const bytesOf = (record: LoggedRecord): Bytes => ('raw' in record ? record.raw : record)

function keyOf(record: LoggedRecord): string | undefined {
  const { key } = bytesOf(record)
  return key == null ? undefined : Buffer.from(key).toString('latin1')
}

/** The lengths go in too, so that null differs from empty and a byte cannot move between key and value unseen. */
function digestOf({ key, value }: Bytes): number | undefined {
  if (key === undefined && value === undefined) return undefined
  const length = (part: Bytes['key']): number => (part == null ? -1 : Buffer.byteLength(part))
  return crc32(value ?? '', crc32(key ?? '', crc32(`${length(key)} ${length(value)}`)))
}

/** Logs events to a file of its own in a directory that many writers share, or to an array. */
export class HistoryWriter implements Disposable {
  readonly #id = randomBytes(6).toString('base64url')
  readonly #member: string
  readonly #laneOf: (record: LoggedRecord) => string | undefined
  readonly #blockLength: number
  #target: number | HistoryEvent[] | undefined
  #block = ''
  #calls = 0

  constructor(
    target: string | HistoryEvent[],
    { member = String(process.pid), buffered = false, laneOf = keyOf }: HistoryWriterOptions = {},
  ) {
    this.#member = member
    this.#laneOf = laneOf
    this.#blockLength = buffered ? BLOCK_LENGTH : 0
    if (typeof target === 'string') mkdirSync(target, { recursive: true })
    this.#target = typeof target === 'string' ? openSync(join(target, `${this.#id}${HISTORY_SUFFIX}`), 'ax') : target
  }

  /** For `createProcessor({ rebalance })`. */
  readonly rebalance = {
    onPartitionsAssigned: (partitions: readonly TopicPartition[]): void => this.#ownership('assigned', partitions),
    onPartitionsRevoked: (partitions: readonly TopicPartition[]): void => this.#ownership('revoked', partitions),
    onPartitionsLost: (partitions: readonly TopicPartition[]): void => this.#ownership('lost', partitions),
  }

  /** Runs a handler's work on a record or a batch, and logs its entry and its exit. Synchronous work stays synchronous. */
  handle<T>(records: LoggedRecord | readonly LoggedRecord[], work: () => T): T {
    const member = this.#member
    const call = `${this.#id}${this.#calls++}`
    for (const record of 'offset' in records ? [records] : records)
      this.log({ type: 'started', ...this.#describe(record), member, call })
    const end = (ok: boolean): void => this.log({ type: 'ended', at: now(), member, call, ok })
    const succeed = <Result>(result: Result): Result => {
      end(true)
      return result
    }
    const fail = (error: unknown): never => {
      end(false)
      throw error
    }
    let result: T
    try {
      result = work()
    } catch (error) {
      return fail(error)
    }
    const isAsync = typeof (result as PromiseLike<unknown> | undefined)?.then === 'function'
    return isAsync ? (Promise.resolve(result).then(succeed, fail) as T) : succeed(result)
  }

  produced(record: LoggedRecord): void {
    this.log({ type: 'produced', ...this.#describe(record) })
  }

  aborted(record: LoggedRecord): void {
    this.log({ type: 'aborted', ...this.#describe(record) })
  }

  /** `origin` is where the record came from, not where its dead letter lies. */
  deadLettered(origin: PartitionOffset): void {
    this.log({ type: 'dead-lettered', ...place(origin) })
  }

  skipped(record: PartitionOffset): void {
    this.log({ type: 'skipped', ...place(record) })
  }

  /** Call it in the order in which the outputs were read. */
  output(input: PartitionOffset, where: { sink?: string; part?: string } = {}): void {
    this.log({ type: 'output', ...place(input), ...where })
  }

  /** Call it from one observer, after the broker has stored the offset. */
  committed(offset: PartitionOffset): void {
    this.log({ type: 'committed', ...place(offset) })
  }

  /** Call it before the seek. */
  sought(offset: PartitionOffset): void {
    this.log({ type: 'sought', ...place(offset) })
  }

  /** Call it once the process or thread has died. */
  crashed(member: string = this.#member): void {
    this.log({ type: 'crashed', at: now(), member })
  }

  log(event: HistoryEvent): void {
    if (this.#target === undefined) throw new HeddleError('HEDDLE_INVALID_STATE', 'The history writer is closed.')
    if (typeof this.#target !== 'number') {
      this.#target.push(event)
      return
    }
    this.#block += `${JSON.stringify(event)}\n`
    if (this.#block.length > this.#blockLength) this.flush()
  }

  flush(): void {
    if (typeof this.#target === 'number') appendFileSync(this.#target, this.#block)
    this.#block = ''
  }

  close(): void {
    this.flush()
    if (typeof this.#target === 'number') closeSync(this.#target)
    this.#target = undefined
  }

  [Symbol.dispose](): void {
    this.close()
  }

  #describe(record: LoggedRecord): ReturnType<typeof place> & { key?: string; digest?: number } {
    return Object.assign(place(record), { key: this.#laneOf(record), digest: digestOf(bytesOf(record)) })
  }

  #ownership(type: 'assigned' | 'revoked' | 'lost', partitions: readonly TopicPartition[]): void {
    for (const { topic, partition } of partitions) this.log({ type, at: now(), member: this.#member, topic, partition })
  }
}

function place({ topic, partition, offset }: PartitionOffset): TopicPartition & { at: number; offset: string } {
  return { at: now(), topic, partition, offset: String(offset) }
}
