import type { CommitPolicy } from 'heddle'

/**
 * For traffic that comes in bursts: one commit soon after each burst, and one every `maxMs` while a burst lasts.
 * A policy chooses only when to commit, so a mistake in it can cost repeats but never a record.
 */
export function commitAfterBursts({ quietMs, maxMs }: { quietMs: number; maxMs: number }): CommitPolicy {
  let lastChange = { ms: 0, records: 0 }
  return {
    shouldCommit({ ms, records }) {
      // Both figures count from the last commit, so a clock that went back means that there has been one.
      if (records !== lastChange.records || ms < lastChange.ms) lastChange = { ms, records }
      return ms - lastChange.ms >= quietMs || ms >= maxMs
    },
  }
}
