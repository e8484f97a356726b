export {
  type CommitMode,
  type CommitPolicy,
  commitAfterEachChunk,
  commitEvery,
  commitManually,
  type SinceCommit,
} from './commit/commit-policy.ts'
export { type DeadLetterInfo, readDeadLetterHeaders } from './failures/dead-letter-headers.ts'
export type { HandlerOption, ProcessorOptions, TuningOptions } from './options.ts'
export { createProcessor, type Processor, type RunOptions } from './processor.ts'
export type { ErrorReport } from './protocol/error-report.ts'
export type { Delivery, FailureOutcome, Ordering } from './protocol/settings.ts'
export type * from './status/processor-status.ts'
