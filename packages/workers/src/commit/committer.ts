import type { PartitionOffset } from '@heddle/core/topic-partition'
import type { OffsetRange } from '../progress/offset-range.ts'
import type { Pass } from '../schedule/pass.ts'

/** Where a new pass over a partition begins, and what it skips. */
export interface ResumePoint {
  readonly offset: bigint | undefined
  readonly skip: readonly OffsetRange[]
}

/** A delivery guarantee: what is committed, and what is run again. */
export interface Committer {
  /** Stores the progress of all partitions. Resolves with what changed. */
  commit(signal?: AbortSignal): Promise<PartitionOffset[]>
  /** Whether a commit now would record all that the pass has handled, so that the next owner repeats none of it. */
  canRecord(pass: Pass): boolean
  /** Whether the pass has finished work that no commit can store any more, so that it counts only if it runs again. */
  hasForfeited(pass: Pass): boolean
  /** Called for a pass that has been drained and is about to be replaced. */
  resumePoint(pass: Pass): Promise<ResumePoint>
}
