import { NEVER, type PartitionHistory, type RecordHistory } from '../partition-history.ts'
import { type Check, type Guarantees, isOwed } from './check.ts'

/** Each acknowledged record that is owed, with the time at which a commit first passed it. */
function* owedRecords(partition: PartitionHistory): Generator<[record: RecordHistory, passedAt: number]> {
  const { records, commits } = partition
  let next = 0
  for (const record of records) {
    while (next < commits.length && commits[next]!.offset <= record.offset) next++
    if (record.produced && isOwed(partition, record)) yield [record, commits[next]?.at ?? NEVER]
  }
}

function whyUndone(record: RecordHistory, { delivery, expectsOutputs }: Guarantees): string | undefined {
  // At most once, an attempt that fails is all that a record gets.
  if ((delivery === 'at-most-once' ? record.startedAt : record.handledAt) === NEVER) return 'was never handled'
  return expectsOutputs && record.outputs === 0 ? 'has no output' : undefined
}

/** No commit passes a record that is unfinished at that moment. */
export const lost: Check = {
  *find(partition, guarantees) {
    const commitsAhead = guarantees.delivery === 'at-most-once'
    const crashes = partition.ownerships.filter((ownership) => ownership.unclean).length
    let allowance = commitsAhead && crashes > 0 ? crashes * guarantees.maxLostPerCrash : 0
    for (const [record, passedAt] of owedRecords(partition)) {
      if (passedAt === NEVER) return
      const { offset } = record
      const undone = whyUndone(record, guarantees)
      if (undone) {
        // Before the run has drained, a record that was committed ahead may yet be handled.
        if (!commitsAhead || guarantees.drained)
          yield { offset, problem: `is committed, and ${undone}`, allowed: allowance-- > 0 }
      } else if (!commitsAhead && record.handledAt > passedAt) {
        yield { offset, problem: 'was committed before its handler had succeeded' }
      }
    }
  },
}

/** The final drain reaches every record. Those below a commit count as lost instead. */
export const unseen: Check = {
  *find(partition, guarantees) {
    if (!guarantees.drained) return
    for (const [record, passedAt] of owedRecords(partition)) {
      const problem = passedAt === NEVER && whyUndone(record, guarantees)
      if (problem) yield { offset: record.offset, problem }
    }
  },
}
