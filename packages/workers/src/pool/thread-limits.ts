import { totalmem } from 'node:os'
import type { ResourceLimits } from 'node:worker_threads'

/** Node lends a thread 16 MB to end in. A young heap with more to promote than that aborts the whole process instead. */
const SMALL_YOUNG_MB = 24

/** Pieces wait in a thread's queue, and would outlive a smaller one. */
const SPLIT_YOUNG_MB = 48

/** Each collection copies all calls in flight, so a thread with many of them should collect seldom. */
const CALLS_PER_YOUNG_MB = 10

/** Twice this gains no more speed. */
const LARGEST_YOUNG_MB = 192

/** With less memory, V8's own choice is no larger. */
const ROOMY_BYTES = 3 * 2 ** 30

interface LimitOptions {
  readonly resourceLimits?: ResourceLimits | undefined
  readonly concurrency?: number | undefined
  readonly ordering: string
  readonly threads: number
}

/** The user's limits for a thread, with a size for the young heap where they give none. */
export function threadLimits(
  { resourceLimits = {}, concurrency = 0, ordering, threads }: LimitOptions,
  memoryBytes: number = Math.min(process.constrainedMemory() || Infinity, totalmem()),
): ResourceLimits {
  const least = ordering === 'partition' ? SMALL_YOUNG_MB : SPLIT_YOUNG_MB
  const forCalls = Math.min(Math.ceil(concurrency / threads / CALLS_PER_YOUNG_MB), LARGEST_YOUNG_MB)
  const fitted = memoryBytes > ROOMY_BYTES ? Math.max(least, forCalls) : undefined
  const young = resourceLimits.maxOldGenerationSizeMb ? SMALL_YOUNG_MB : fitted
  return { ...resourceLimits, maxYoungGenerationSizeMb: resourceLimits.maxYoungGenerationSizeMb ?? young }
}
