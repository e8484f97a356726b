import { readJob } from './job.ts'

const job = readJob()

export const clientOptions = { brokers: job.brokers, groupId: job.groupId, ...(job.ca && { tls: { ca: job.ca } }) }

/** The defaults, apart from what the scenario or the contestant's name asks for. */
export const processorOptions = {
  ...clientOptions,
  topics: [job.topic],
  ...(job.keyOrder && { ordering: 'key' as const }),
  ...(job.inFlight && { concurrency: job.inFlight }),
  ...(job.tracing && { preload: [new URL('./tracing.ts', import.meta.url).href] }),
  ...job.heddleOptions,
}
