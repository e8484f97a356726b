import { totalmem } from 'node:os'
import type { ResourceLimits } from 'node:worker_threads'

/** Node lends a thread 16 MB to end in. A young heap with more to promote than that aborts the whole process instead. */
const SMALL_YOUNG_MB = 24

/** Pieces wait in a thread's queue, and would outlive a smaller one. */
const SPLIT_YOUNG_MB = 48

/** V8 would grow the young heap to 192 MB, which with few calls in flight gains no speed. With 10,000 it gains half. */
const MANY_CALLS = 1000

/** With less memory, V8's own choice is no larger. */
const ROOMY_BYTES = 3 * 2 ** 30

interface LimitOptions {
  readonly resourceLimits?: ResourceLimits | undefined
  readonly concurrency?: number | undefined
  readonly ordering: string
}

/** The user's limits for a thread, with a size for the young heap where they give none. */
export function threadLimits(
  { resourceLimits = {}, concurrency = 0, ordering }: LimitOptions,
  memoryBytes: number = Math.min(process.constrainedMemory() || Infinity, totalmem()),
): ResourceLimits {
  const enough = ordering === 'partition' ? SMALL_YOUNG_MB : SPLIT_YOUNG_MB
  const lean = concurrency < MANY_CALLS && memoryBytes > ROOMY_BYTES ? enough : undefined
  const young = resourceLimits.maxOldGenerationSizeMb ? SMALL_YOUNG_MB : lean
  return { ...resourceLimits, maxYoungGenerationSizeMb: resourceLimits.maxYoungGenerationSizeMb ?? young }
}
