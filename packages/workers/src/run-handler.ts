import { adaptLogger } from '@heddle/core/config/adapt-logger'
import { HeddleError } from '@heddle/core/errors'
import type { Logger } from '@heddle/core/logger'
import { BatchField } from '@heddle/core/records/batch-layout'
import type { Chunk } from '@heddle/core/records/chunk'
import { ChunkReader } from '@heddle/core/records/chunk-reader'
import type { KafkaRecord } from '@heddle/core/records/record'
import { rawRecord } from '@heddle/core/records/record-decoder'
import type { OutputBatch } from '@heddle/core/records/write/batch-writer'
import type { SampleRecord } from '@heddle/core/records/write/output-record'
import { plainBatches } from '@heddle/core/records/write/plain-batches'
import { abortable, withDeadline } from '@heddle/core/waits'
import { checkHandler } from './handler/define-handler.ts'
import type { AnyHandler } from './handler/handler.ts'
import { ChunkStates } from './protocol/chunk-states.ts'
import { directLink } from './protocol/link.ts'
import type { FailureReport, MainApi } from './protocol/messages.ts'
import { PoolMemory } from './protocol/pool-memory.ts'
import type { WorkerSettings } from './protocol/settings.ts'
import { Worker } from './thread/worker.ts'

/** Outputs get their CRC from the producer, and here there is none. */
const READ = { checkCrcs: false, maxInflatedBatchBytes: 2 ** 30 }

/** Bytes and strings go as they are, null and undefined as null, anything else as JSON. */
export type HandlerInput = Omit<SampleRecord, 'partition'>

export interface RunHandlerOptions {
  /** What `setup` gets as `config`. */
  config?: unknown
  /** The records' topic, `test` by default. They are partition 0, from offset 0. */
  topic?: string
  /** 1 by default. Retries do not wait, unless the error asks for a delay. */
  maxAttempts?: number
  /** The most records for one `handleBatch` call; 500 by default. */
  maxBatchRecords?: number
  /** For the whole run; 10 s by default. */
  timeoutMs?: number
  logger?: Logger
}

export interface HandlerRun {
  /** What was emitted by attempts that succeeded, as bytes. Every topic has one partition here. */
  readonly outputs: KafkaRecord[]
  /** The records that were given up on, with their dead-letter headers. */
  readonly deadLetters: KafkaRecord[]
  /** Every failed attempt, in order. */
  readonly failures: FailureReport[]
}

/**
 * Runs a handler on these records in this thread, with no broker: `setup`, the processor's own decoding, retries and
 * batching, then `onRevoked` and what `defer` registered.
 */
export async function runHandler(
  handler: AnyHandler,
  records: readonly HandlerInput[],
  {
    config,
    topic = 'test',
    maxAttempts = 1,
    maxBatchRecords = 500,
    timeoutMs = 10_000,
    logger,
  }: RunHandlerOptions = {},
): Promise<HandlerRun> {
  checkHandler(handler, 'The handler')
  const log = logger && adaptLogger(logger)
  const run: HandlerRun = { outputs: [], deadLetters: [], failures: [] }
  const handled = Promise.withResolvers<void>()
  const finished = Promise.withResolvers<void>()
  const main: MainApi = {
    progressed: (_feed, _part, stage) => {
      if (stage !== 'read') handled.resolve()
      if (stage === 'finished') finished.resolve()
    },
    failed: (_feed, failure) => {
      run.failures.push(failure)
      if (failure.outcome !== 'stop' && failure.outcome !== 'blocked') return
      handled.resolve()
      finished.resolve()
    },
    produce: async (batches) => {
      append(batches, run.outputs)
      return true
    },
    deadLetter: async (batches) => append(batches, run.deadLetters),
    partitionCount: async () => 1,
    log: (level, fields, message) => log?.[level](fields, message),
    unreadable: () => {},
    needsCommit: () => {},
    hung: () => {},
    timed: () => {},
  }
  const worker = new Worker(
    {
      thread: 0,
      memory: new PoolMemory(1),
      settings: settingsFor(topic, maxAttempts),
      tuning: {
        concurrency: 1,
        maxRecordsPerSecond: Infinity,
        batch: { maxRecords: maxBatchRecords, maxBytes: Infinity, maxWaitMs: 0 },
      },
      handlers: { all: { handler } },
      handlerConfig: config,
      preload: [],
      clientId: 'test',
      logLevel: log === undefined ? 'silent' : (log.level ?? 'debug'),
    },
    directLink(() => main),
  )
  const late = (unfinished: string): Error => {
    const last = run.failures.at(-1)?.error.message
    const message = `The handler did not finish ${unfinished} in ${timeoutMs} ms.${last ? ` Its last failure: ${last}` : ''}`
    return new HeddleError('HEDDLE_WAIT_TIMEOUT', message)
  }
  const inTime = (what: string, step: Promise<void>): Promise<void> =>
    withDeadline(
      timeoutMs,
      () => late(what),
      [],
      (deadline) => abortable(step, deadline),
    )
  const work = async (): Promise<void> => {
    await worker.start()
    const chunk = chunkOf(encode(topic, records), topic)
    const states = ChunkStates.allocate(records.length)
    states.limit[0] = records.length
    worker.run({
      feed: 0,
      part: 0,
      topic,
      partition: 0,
      baseOffset: 0n,
      states: states.memory,
      blames: undefined,
      chunk,
    })
    await handled.promise
    await worker.flush([0], [{ topic, partition: 0 }])
    await finished.promise
  }
  try {
    await inTime('its records', work())
    return run
  } finally {
    void worker.drop(0)
    await inTime('its deferred clean-ups', worker.close())
  }
}

function settingsFor(topic: string, maxAttempts: number): WorkerSettings {
  return {
    groupId: 'test',
    threads: 1,
    ordering: 'partition',
    delivery: 'at-least-once',
    retry: { maxAttempts, initialDelayMs: 0, maxDelayMs: 0 },
    deadLetterTopic: `${topic}.dlt`,
    deadLetterCodec: 'none',
    timeoutMs: Infinity,
    maxBufferedBytes: 2 ** 30,
    read: READ,
    output: { codec: 'none', maxRecordBytes: 2 ** 20 },
    hashSeed: 0,
  }
}

function encode(topic: string, records: readonly HandlerInput[]): OutputBatch[] {
  const placed = records.map((record) => ({ ...record, topic, partition: 0, value: record.value }))
  return plainBatches(placed, 1, { codec: 'none', maxBatchBytes: 2 ** 16 })
}

/** Lays the batches end to end, as a broker would. */
function chunkOf(batches: readonly OutputBatch[], topic: string, baseOffset = 0n): Chunk {
  let nextOffset = baseOffset
  for (const { bytes, recordCount } of batches) {
    new DataView(bytes.buffer, bytes.byteOffset).setBigInt64(BatchField.baseOffset, nextOffset)
    nextOffset += BigInt(recordCount)
  }
  return { topic, partition: 0, baseOffset, nextOffset, bytes: Buffer.concat(batches.map(({ bytes }) => bytes)) }
}

function* readAll(chunk: Chunk): Generator<KafkaRecord> {
  const reader = new ChunkReader(chunk, READ)
  for (let segment = reader.next(); segment !== undefined; segment = reader.next()) {
    for (let i = 0; i < segment.count; i++) yield rawRecord(segment, i)
  }
}

function append(batches: readonly OutputBatch[], records: KafkaRecord[]): void {
  for (const batch of batches) {
    const lastOffset = records.findLast(({ topic }) => topic === batch.topic)?.offset ?? -1n
    for (const record of readAll(chunkOf([batch], batch.topic, lastOffset + 1n))) records.push(record)
  }
}
