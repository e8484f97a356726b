import type { AnyHandler } from '@heddle/workers/handler/handler'
import type { HandlerInput, HandlerRun, RunHandlerOptions } from '@heddle/workers/run-handler'
import { anything, checkOptions, checkRecord, checkRecordList, object, type Rule, text, whole } from './option-rules.ts'

export type { HandlerInput, HandlerRun, RunHandlerOptions }

const rules: Record<keyof RunHandlerOptions, Rule> = {
  config: anything,
  topic: text,
  maxAttempts: whole(1),
  maxBatchRecords: whole(1),
  timeoutMs: whole(1),
  logger: object,
}

/** Runs a handler on these records in this thread, with no broker, through the processor's own decoding and retries. */
export async function runHandler(
  handler: AnyHandler,
  records: Iterable<HandlerInput>,
  options: RunHandlerOptions = {},
): Promise<HandlerRun> {
  checkOptions(options, rules, 'runHandler')
  checkRecordList(records)
  const list = [...records]
  for (const record of list) checkRecord(record)
  // Loaded on first use, so that a test which only starts a broker does not pay for it.
  const runner = await import('@heddle/workers/run-handler')
  return runner.runHandler(handler, list, options)
}
