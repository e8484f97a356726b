import type { ResourceLimits } from 'node:worker_threads'

/** Node lends a thread 16 MB to end in. A young heap with more to promote than that aborts the whole process instead. */
const SAFE_YOUNG_MB = 24

/** V8 would grow it to four times this, which with few calls in flight gains no speed. With 10,000 it gains half. */
const LEAN_YOUNG_MB = 48
const MANY_CALLS = 1000

interface LimitOptions {
  readonly resourceLimits?: ResourceLimits | undefined
  readonly concurrency?: number | undefined
}

/** The user's limits for a thread, with a size for the young heap where they give none. */
export function threadLimits({ resourceLimits = {}, concurrency = 0 }: LimitOptions): ResourceLimits {
  const lean = concurrency < MANY_CALLS ? LEAN_YOUNG_MB : undefined
  const young = resourceLimits.maxOldGenerationSizeMb ? SAFE_YOUNG_MB : lean
  return { ...resourceLimits, maxYoungGenerationSizeMb: resourceLimits.maxYoungGenerationSizeMb ?? young }
}
