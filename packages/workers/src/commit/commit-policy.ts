import { parseOptions } from '@heddle/core/config/parse-options'
import { z } from 'zod'

/** What has happened since the last commit began. */
export interface SinceCommit {
  readonly ms: number
  /** Records handled, over all partitions. */
  readonly records: number
  /** Chunks finished. A chunk is what one fetch brought for one partition. */
  readonly chunks: number
}

/**
 * Chooses when to commit, never what: a commit always holds each partition's lowest unfinished offset. Whatever the
 * policy, a partition is committed before it is given up.
 */
export interface CommitPolicy {
  /** Under `sync`, no new chunk starts while a commit is due or under way. The default is `async`. */
  readonly mode?: CommitMode
  /** Asked after each chunk, and every 10 ms while there is work or uncommitted progress. */
  shouldCommit(since: SinceCommit): boolean
}

export type CommitMode = 'sync' | 'async'

const mode = z.enum(['sync', 'async']).default('async')
const modeOnly = z.strictObject({ mode })
const every = z
  .strictObject({ ms: z.number().nonnegative().optional(), records: z.int().positive().optional(), mode })
  .refine(({ ms, records }) => ms !== undefined || records !== undefined, 'give ms, records or both')

/** Commits after `ms` or after `records`, whichever comes first. */
export function commitEvery(options: { ms?: number; records?: number; mode?: CommitMode }): CommitPolicy {
  const { ms = Infinity, records = Infinity, mode } = parseOptions(every, options, 'commitEvery')
  return { mode, shouldCommit: (since) => since.ms >= ms || since.records >= records }
}

export function commitAfterEachChunk(options: { mode?: CommitMode } = {}): CommitPolicy {
  return { ...parseOptions(modeOnly, options, 'commitAfterEachChunk'), shouldCommit: (since) => since.chunks > 0 }
}

/** Leaves it to `processor.commitSync()` and `processor.commitAsync()`. */
export function commitManually(options: { mode?: CommitMode } = {}): CommitPolicy {
  return { ...parseOptions(modeOnly, options, 'commitManually'), shouldCommit: () => false }
}
