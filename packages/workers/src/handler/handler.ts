import type { Logger } from '@heddle/core/logger'
import type { Deserializer } from '@heddle/core/records/deserializers'
import type { KafkaRecord } from '@heddle/core/records/record'
import type { OutputRecord } from '@heddle/core/records/write/output-record'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { LogFn } from 'pino'

/** A pino logger whose lines go to the processor's logger. */
export interface HandlerLogger extends Logger {
  debug: LogFn
  info: LogFn
  warn: LogFn
  error: LogFn
  child(bindings: Record<string, unknown>): HandlerLogger
}

export interface SetupContext<Config> {
  /** The processor's `handlerConfig`. */
  readonly config: Config
  /** This thread's number, from 0. A replacement keeps the number. */
  readonly thread: number
  /** Registers clean-up for when the thread stops. The last registered runs first. */
  readonly defer: (cleanUp: () => unknown) => void
  readonly log: HandlerLogger
}

export interface ThreadContext<Resources> {
  /** What `setup` returned in this thread. */
  readonly resources: Resources
  readonly log: HandlerLogger
}

export interface HandlerContext<Resources> extends ThreadContext<Resources> {
  /** Aborts on a timeout, and when the partition is lost or its drain deadline passes. */
  readonly signal: AbortSignal
  /** 1 the first time. */
  readonly attempt: number
  /** Produces a record if this attempt succeeds. The input is committed only after the output is acknowledged. */
  readonly emit: (output: OutputRecord) => void
  /** Lets the lane move on, but keeps the record uncommitted until `done` resolves. A rejection fails the record. */
  readonly finishAfter: (done: PromiseLike<unknown>) => void
}

export interface BatchContext<Key, Value, Resources> extends HandlerContext<Resources> {
  /** Name the record that an output comes from. That is required under exactly-once delivery. */
  readonly emit: (output: OutputRecord, source?: KafkaRecord<Key, Value>) => void
  /** Fails one record. If the handler then returns, all the others count as handled. */
  readonly fail: (record: KafkaRecord<Key, Value>, error: unknown) => void
}

export const errorChoices = ['retry', 'dead-letter', 'skip', 'stop'] as const
export type ErrorChoice = (typeof errorChoices)[number]

interface HandlerBase<Key, Value, Resources, Config> {
  key?: Deserializer<Key>
  value?: Deserializer<Value>
  /** Runs on every thread start; on the first ones, before the group is joined. */
  setup?(context: SetupContext<Config>): Resources | Promise<Resources>
  /** In key order, the key to keep in order instead of the record's own. It must depend on the record alone. */
  orderBy?(record: KafkaRecord<Key, Value>): string | number | bigint | Uint8Array | null | undefined
  /**
   * Chooses what follows each failure; undefined leaves it to the processor's options. A record that could not be
   * deserialized comes with its key and value as bytes.
   */
  onError?(
    error: unknown,
    record: KafkaRecord<Key, Value> | KafkaRecord,
    context: ThreadContext<Resources> & { readonly attempt: number },
  ): ErrorChoice | undefined | Promise<ErrorChoice | undefined>
  /** Runs in each thread before the last commit of these partitions: the time to flush. */
  onRevoked?(partitions: TopicPartition[], context: ThreadContext<Resources>): unknown
}

export interface RecordHandler<Key, Value, Resources, Config> extends HandlerBase<Key, Value, Resources, Config> {
  handle(record: KafkaRecord<Key, Value>, context: HandlerContext<Resources>): unknown
  handleBatch?: undefined
}

export interface BatchHandler<Key, Value, Resources, Config> extends HandlerBase<Key, Value, Resources, Config> {
  handleBatch(records: KafkaRecord<Key, Value>[], context: BatchContext<Key, Value, Resources>): unknown
  handle?: undefined
}

export type Handler<Key = Buffer | null, Value = Buffer | null, Resources = undefined, Config = unknown> =
  RecordHandler<Key, Value, Resources, Config> | BatchHandler<Key, Value, Resources, Config>

// biome-ignore lint/suspicious/noExplicitAny: stands for a handler of any types, in both directions
export type AnyHandler = Handler<any, any, any, any>
