import type { Attempt, PartitionHistory, RecordHistory } from '../partition-history.ts'
import { type Check, type Finding, hadNoFault, soughtBetween } from './check.ts'

function* repeatedOutputs({ outputs }: PartitionHistory, allowed: boolean): Generator<Finding> {
  const seen = new Set<string>()
  for (const { record, part } of outputs) {
    if (record.outputs === 1) continue
    const name = `${record.offset} ${part}`
    if (seen.has(name)) yield { offset: record.offset, problem: 'gave the same output twice', allowed }
    seen.add(name)
  }
}

/** A repeat is a new attempt at a record that was done. A retry of a failure is none, except at most once. */
export const repeats: Check = {
  *find(partition, { delivery }) {
    const done = new Map<RecordHistory, Attempt>()
    for (const attempt of partition.attempts) {
      const { record, ownership, call, at } = attempt
      const earlier = done.get(record)
      if (call.ok || delivery === 'at-most-once') done.set(record, attempt)
      if (!earlier) continue

      const wasAskedFor = soughtBetween(partition, earlier.at, at, (offset) => offset <= record.offset)
      const followsCrash = earlier.ownership.unclean || ownership.unclean
      // An aborted transaction handles its records again; only its output must not repeat.
      const allowed = wasAskedFor || delivery === 'exactly-once' || (delivery === 'at-least-once' && followsCrash)
      yield {
        offset: record.offset,
        problem: `was handled by ${earlier.ownership.member} and again by ${ownership.member}`,
        allowed,
      }
    }
    if (delivery === 'at-least-once' && !hadNoFault(partition)) return
    yield* repeatedOutputs(partition, partition.seeks.length > 0)
  },
}
