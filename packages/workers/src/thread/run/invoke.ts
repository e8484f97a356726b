import { HeddleError, messageOf } from '@heddle/core/errors'
import { rawRecord } from '@heddle/core/records/record-decoder'
import { NonRetryableError } from '../../handler/handler-errors.ts'
import { Batch, type Call } from '../lanes/call.ts'
import type { AnyRecord, Attempt } from './attempt.ts'

export type Invoke = (attempt: Attempt) => unknown

/** Decodes the attempt's records and calls the handler. Returns what the handler does, with no promise of its own. */
export function invoke(attempt: Attempt): unknown {
  if (attempt.work instanceof Batch) return invokeBatch(attempt, attempt.work.calls)
  const record = decode(attempt.call)
  return record instanceof Promise ? invokeAfter(attempt, record) : invokeRecord(attempt, record)
}

async function invokeAfter(attempt: Attempt, decoding: Promise<AnyRecord>): Promise<unknown> {
  const record = await decoding
  attempt.decoded = record
  throwIfAborted(attempt)
  return invokeRecord(attempt, record)
}

function invokeRecord(attempt: Attempt, record: AnyRecord): unknown {
  const { call } = attempt
  attempt.decoded = record
  if (call.failure !== undefined) throw call.failure.error
  if (call.lane.id < 0) throw orderByFailure(call, record)
  return call.feed.handler.definition.handle!(record, attempt)
}

/** If a record cannot be decoded, the handler is not called, and the attempt ends with those records named. */
async function invokeBatch(attempt: Attempt, calls: readonly Call[]): Promise<unknown> {
  const records: AnyRecord[] = []
  for (const call of calls) {
    try {
      let record = decode(call)
      if (record instanceof Promise) record = await record
      if (call.lane.id < 0 && call.failure === undefined) throw orderByFailure(call, record)
      records.push(record)
    } catch (error) {
      attempt.failCall(call, error)
    }
  }
  if (records.length < calls.length) throw new HeddleError('HEDDLE_DESERIALIZATION', 'A record cannot be decoded.')
  // Under at-most-once, the other partitions' records can run again only if the handler has not seen them.
  if (!attempt.released) attempt.decoded = records
  throwIfAborted(attempt)
  const failure = calls.find((call) => call.failure !== undefined)?.failure
  if (failure !== undefined) throw failure.error
  // A copy, because the handler may sort or empty it.
  return attempt.call.feed.handler.definition.handleBatch!([...records], attempt)
}

/** An attempt that was aborted during an async deserializer has failed already, and its partition may have a new owner. */
function throwIfAborted({ extras }: Attempt): void {
  if (extras?.abortReason !== undefined) throw extras.abortReason
}

function decode(call: Call): AnyRecord | Promise<AnyRecord> {
  // What killed the thread may have been the deserializer.
  if (call.failure?.killedThread) return rawRecord(call.segment, call.index)
  return call.feed.handler.decoder.decode(call.segment, call.index)
}

/** The split could not tell this record's lane, so running it would be out of order. */
function orderByFailure(call: Call, record: AnyRecord): Error {
  try {
    call.feed.handler.definition.orderBy!(record)
    return new NonRetryableError('orderBy failed for this record, or returned something that cannot be a key.')
  } catch (cause) {
    return new NonRetryableError(`orderBy threw: ${messageOf(cause)}`, { cause })
  }
}
