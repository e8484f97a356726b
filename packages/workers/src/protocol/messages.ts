import type { MessagePort } from 'node:worker_threads'
import type { Chunk } from '@heddle/core/records/chunk'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { HandlerAddress } from '../handler/define-handler.ts'
import type { Culprit } from './culprit.ts'
import type { ErrorReport } from './error-report.ts'
import type { Routes } from './routes.ts'
import type { FailureOutcome, Tuning, WorkerSettings } from './settings.ts'

/** What a worker starts with, on a thread or inline. */
export interface WorkerStart {
  readonly thread: number
  readonly settings: WorkerSettings
  readonly tuning: Tuning
  readonly handlerConfig: unknown
  readonly preload: readonly string[]
  readonly logLevel: string
  readonly clientId: string
}

export interface ThreadStart extends WorkerStart {
  readonly port: MessagePort
  readonly memory: SharedArrayBuffer
  readonly handlers: Routes<HandlerAddress>
}

/** A record that has brought a thread down. */
export interface Blame {
  readonly attempts: number
  readonly error: ErrorReport
  readonly at: number
  /** It did so before it had a lane, and must be given none. */
  readonly unkeyed: boolean
}

/**
 * A feed is one uninterrupted pass over a partition: a rebalance, a seek or a thread's death starts a new one. A part
 * is what one thread gets of one chunk. Both are known by numbers that are never used twice.
 */
export interface PartHeader extends TopicPartition {
  readonly feed: number
  readonly part: number
  readonly baseOffset: bigint
  /** The chunk's `ChunkStates`. */
  readonly states: SharedArrayBuffer
  /** By slot. */
  readonly blames: ReadonlyMap<number, Blame> | undefined
}

/** Records that a split picked for one thread, on one buffer, which crosses threads for less than several views. */
export interface Piece {
  readonly count: number
  readonly bytes: Uint8Array
}

export type PartJob = PartHeader & ({ readonly chunk: Chunk } | { readonly pieces: readonly Piece[] })

export interface SplitJob {
  readonly feed: number
  /** Given to begin a chunk, and left out to go on with it. */
  readonly begin: (Pick<PartHeader, 'states' | 'blames'> & { readonly chunk: Chunk }) | undefined
  readonly maxBytes: number
}

export interface SplitResult {
  readonly piecesByThread: readonly Piece[][]
  /** The size of a segment that is open and waits for its keys. If there is one, `dealWaiting` comes next. */
  readonly waitingBytes: number
  readonly done: boolean
}

export interface UnreadableBatch {
  readonly offset: bigint
  readonly error: ErrorReport
}

/** `read`: the thread is done with the chunk's bytes, and ready for more. `handled`: no lane waits on it any more. */
export type PartStage = 'read' | 'handled' | 'finished'

export interface FailureReport {
  readonly offset: bigint
  readonly attempt: number
  readonly error: ErrorReport
  readonly outcome: FailureOutcome
}

export interface CallSample {
  readonly ms: number
  /** If the call failed: the error's code, or else the name of its class. */
  readonly errorType: string | undefined
}

export type LogLevel = 'debug' | 'info' | 'warn' | 'error'

/** What the main thread asks of a thread. */
export interface WorkerApi {
  /** Loads the handlers and runs their `setup`. */
  start(): Promise<{ tracing: boolean }>
  run(job: PartJob): void
  split(job: SplitJob): Promise<SplitResult>
  dealWaiting(feed: number): Promise<SplitResult>
  /** The feed's limits have risen. */
  wake(feed: number): void
  /** Resolves when none of the feed's records is in a handler. */
  settle(feed: number): Promise<void>
  /** Calls `onRevoked`, then resolves when nothing that the feeds handled is still unfinished. */
  flush(feeds: readonly number[], partitions: TopicPartition[]): Promise<void>
  /** Forgets the feed and aborts its running handlers. Resolves when the last of them has returned. */
  drop(feed: number): Promise<void>
  /** Under exactly-once: the held outputs of each feed's records below an offset. */
  takeOutputs(cuts: readonly { feed: number; below: bigint }[]): OutputBatch[]
  tune(tuning: Tuning): void
  /** Runs what `defer` registered. */
  close(): Promise<void>
}

/** What a thread asks of the main thread. */
export interface MainApi {
  progressed(feed: number, part: number, stage: PartStage, retainedBytes: number): void
  /** Told before the part is reported as read, or the split as done. */
  unreadable(feed: number, batch: UnreadableBatch): void
  /** A feed cannot go on until the next commit. */
  needsCommit(): void
  failed(feed: number, failure: FailureReport): void
  /** A handler ignores its aborted signal. Its record is named, unless it has several. */
  hung(error: ErrorReport, culprit: Culprit | undefined): void
  timed(samples: readonly CallSample[]): void
  log(level: LogLevel, fields: object, message: string | undefined): void
  partitionCount(topic: string, purpose: OutputPurpose, maxAgeMs?: number): Promise<number>
  /** `feeds` wait for them. False if they were refused or withdrawn, which the main thread then deals with. */
  produce(batches: readonly OutputBatch[], feeds: readonly number[]): Promise<boolean>
  deadLetter(batches: readonly OutputBatch[]): Promise<void>
}

export type OutputPurpose = 'output' | 'dead-letter'
