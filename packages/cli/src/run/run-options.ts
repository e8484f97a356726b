import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { invalidOption } from '@heddle/core/config/parse-options'
import { commitEvery, type ProcessorOptions } from '@heddle/workers'
import type { UncheckedOptions } from '../options/config-file.ts'
import { type ConnectionFlags, gatherOptions } from '../options/gather-options.ts'

/** The flags that have the name and the meaning of an option. */
const optionFlags = [
  'startFrom',
  'waitForTopics',
  'threads',
  'ordering',
  'concurrency',
  'maxRecordsPerSecond',
  'delivery',
  'maxBufferedBytes',
  'preload',
  'timeoutMs',
  'drainTimeoutMs',
] as const satisfies readonly (keyof ProcessorOptions)[]

export interface RunFlags extends ConnectionFlags, Pick<ProcessorOptions, (typeof optionFlags)[number]> {
  topic?: string[]
  pattern?: RegExp
  untilEnd?: boolean
  commitIntervalMs?: number
  batchMaxRecords?: number
  batchMaxBytes?: number
  batchMaxWaitMs?: number
  maxAttempts?: number
  deadLetter?: string
  statusPort?: number
  statusHost?: string
  json?: boolean
}

/** The `--config` file's options, overridden by each flag that was given. `createProcessor` checks the result. */
export async function runOptions(handlerFile: string | undefined, flags: RunFlags): Promise<ProcessorOptions> {
  const file = await gatherOptions(flags)
  const within = (name: string, fields: object): object | undefined =>
    Object.keys(given(fields)).length > 0 ? { ...(file[name] as object), ...given(fields) } : undefined
  const options: UncheckedOptions = {
    ...file,
    ...given({
      ...Object.fromEntries(optionFlags.map((name) => [name, flags[name]])),
      handler: handlerFile && pathToFileURL(resolve(handlerFile)),
      topics: flags.topic ?? flags.pattern,
      commit: flags.commitIntervalMs && commitEvery({ ms: flags.commitIntervalMs }),
      batch: within('batch', {
        maxRecords: flags.batchMaxRecords,
        maxBytes: flags.batchMaxBytes,
        maxWaitMs: flags.batchMaxWaitMs,
      }),
      retry: within('retry', { maxAttempts: flags.maxAttempts }),
      deadLetter: within('deadLetter', { topic: flags.deadLetter }),
    }),
  }
  if (options.topics === undefined) throw invalidOption('No topic is given. Pass --topic or --pattern.')
  if (options.handler === undefined && flags.config === undefined)
    throw invalidOption('No handler is given. Name its file, as in: heddle run FILE')
  if (!(options.groupId ?? options.kafka?.['group.id'])) throw invalidOption('No group is given. Pass --group.')
  if (flags.statusHost !== undefined && flags.statusPort === undefined)
    throw invalidOption('--status-host needs --status-port.')
  return options as unknown as ProcessorOptions
}

function given(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
}
