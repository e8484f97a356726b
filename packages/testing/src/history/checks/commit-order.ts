import type { Check } from './check.ts'

/**
 * Committed offsets never fall. Each seek permits one fall, to no lower than its offset. At most once, a hand-over gives
 * back what was committed and not started; if it gives back more, that shows as a repeat.
 */
export const commitOrder: Check = {
  *find({ commits, seeks }, { delivery }) {
    let unspent = seeks
    for (let i = 1; i < commits.length; i++) {
      const { offset, at } = commits[i]!
      const before = commits[i - 1]!.offset
      if (offset >= before) continue
      const seek = unspent.find((each) => each.at < at && each.offset <= offset)
      unspent = unspent.filter((each) => each !== seek)
      if (!seek) yield { offset, problem: `was committed after ${before}`, allowed: delivery === 'at-most-once' }
    }
  },
}
