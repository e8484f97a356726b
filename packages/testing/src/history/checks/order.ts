import {
  type Attempt,
  type Call,
  NEVER,
  type Ownership,
  type PartitionHistory,
  type RecordHistory,
} from '../partition-history.ts'
import { type Check, type Finding, type Guarantees, hadNoFault, isOwed, laneOf, soughtBetween } from './check.ts'
import { staleEnds } from './stale-ends.ts'

interface Lane {
  readonly partition: PartitionHistory
  readonly records: readonly RecordHistory[]
  readonly attempts: readonly Attempt[]
}

/** Two calls never run at once in a member, whatever became of its ownership. A call that never ended died with its thread. */
function* overlaps({ attempts }: Lane): Generator<Finding> {
  const running = new Map<string, Attempt>()
  for (const attempt of attempts) {
    const { record, ownership, call, at } = attempt
    const other = running.get(ownership.member)
    if (other && other.call !== call && other.call.endedAt > at) {
      yield {
        offset: record.offset,
        problem: `started in ${ownership.member} while ${other.record.offset} of its lane ran`,
      }
    }
    if (call.endedAt !== NEVER && call.endedAt > (other?.call.endedAt ?? -1)) running.set(ownership.member, attempt)
  }
}

/** First attempts within an ownership go up the log. */
function* reversals({ partition, attempts }: Lane): Generator<Finding> {
  const owned = new Map<Ownership, { latest: Attempt; tried: Set<RecordHistory> }>()
  for (const attempt of attempts) {
    const { record, ownership, at } = attempt
    const state = owned.getOrInsert(ownership, { latest: attempt, tried: new Set() })
    if (state.tried.has(record)) continue
    state.tried.add(record)
    const { latest } = state
    state.latest = attempt
    if (
      record.offset < latest.record.offset &&
      !soughtBetween(partition, latest.at, at, (offset) => offset <= record.offset)
    ) {
      yield {
        offset: record.offset,
        problem: `first ran in ${ownership.member} after ${latest.record.offset} of its lane`,
      }
    }
  }
}

/** No record starts while an earlier one of its lane is still to be handled, unless both are in one batch. */
function* skips({ partition, records, attempts }: Lane, { delivery }: Guarantees): Generator<Finding> {
  const latestCall = new Map<RecordHistory, Call>()
  let next = 0
  let batch: Call | undefined
  let nextInBatch = 0
  for (const { record, ownership, call, at } of attempts) {
    const isDue = (earlier: RecordHistory): boolean => {
      if (delivery === 'at-most-once') return earlier.startedAt > at && earlier.startedAt !== NEVER
      return (
        earlier.handledAt > at &&
        (isOwed(partition, earlier) || (earlier.startedAt > at && earlier.startedAt !== NEVER && earlier.setAside))
      )
    }
    while (next < records.length && !isDue(records[next]!)) next++
    if (call !== batch) nextInBatch = next
    batch = call
    latestCall.set(record, call)

    let passed: RecordHistory | undefined
    for (; nextInBatch < records.length && records[nextInBatch]!.offset < record.offset; nextInBatch++) {
      const earlier = records[nextInBatch]!
      const itsCall = latestCall.get(earlier)
      // One that is still running and will succeed is an overlap, and is reported as that.
      const isRunning = itsCall === call || (itsCall?.ok === true && itsCall.endedAt > at)
      if (!isRunning && isDue(earlier)) passed ??= earlier
    }
    if (!passed) continue
    // At most once, a member that was frozen out of its group still holds a committed window, and may run it on waking.
    const lateOwner = delivery === 'at-most-once' && attempts.find((attempt) => attempt.record === passed)?.ownership
    const allowed = !!lateOwner && lateOwner !== ownership && lateOwner.unclean
    yield { offset: record.offset, problem: `started while ${passed.offset} of its lane was unhandled`, allowed }
    // Otherwise one skipped record would be reported again by all that follow it.
    next = nextInBatch
  }
}

/** Output keeps the order of its input's lane, within each sink. Only under exactly-once does that outlast a fault. */
function* outputReversals(partition: PartitionHistory, guarantees: Guarantees): Generator<Finding> {
  const { outputs, seeks } = partition
  if (seeks.length > 0 || (guarantees.delivery !== 'exactly-once' && !hadNoFault(partition))) return
  const latest = new Map<string, bigint>()
  for (const { record, sink } of outputs) {
    const lane = laneOf(record, guarantees)
    if (lane === undefined) continue
    const before = latest.get(`${sink} ${lane}`) ?? -1n
    latest.set(`${sink} ${lane}`, record.offset)
    if (record.offset < before)
      yield { offset: record.offset, problem: `has its output after that of ${before} of its lane` }
  }
}

export const order: Check = {
  *find(partition, guarantees) {
    const records = Map.groupBy(partition.records, (record) => laneOf(record, guarantees))
    for (const [name, attempts] of Map.groupBy(partition.attempts, ({ record }) => laneOf(record, guarantees))) {
      if (name === undefined) continue
      const lane = { partition, records: records.get(name)!, attempts }
      yield* overlaps(lane)
      yield* reversals(lane)
      yield* skips(lane, guarantees)
    }
    yield* outputReversals(partition, guarantees)
    yield* staleEnds(partition, guarantees)
  },
}
