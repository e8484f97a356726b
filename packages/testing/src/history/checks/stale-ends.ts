import { higher } from '@heddle/core/offsets'
import type { Output, Ownership, PartitionHistory, RecordHistory } from '../partition-history.ts'
import { type Finding, type Guarantees, laneOf } from './check.ts'

/** At least once, repeats leave no lane at an older record: not in its last run, and not in its last output to a sink. */
export function* staleEnds(partition: PartitionHistory, guarantees: Guarantees): Generator<Finding> {
  const { attempts, outputs, ownerships, seeks } = partition
  if (guarantees.delivery !== 'at-least-once' || !guarantees.drained || seeks.length > 0) return
  const isOusted = (ownership: Ownership, by: number): boolean =>
    ownership.unclean && ownerships.some(({ since }) => since > ownership.since && since < by)
  const counts = (record: RecordHistory): boolean => !record.setAside && laneOf(record, guarantees) !== undefined

  const runs = attempts.filter(({ record, call }) => call.ok && counts(record))
  for (const lane of Map.groupBy(runs, ({ record }) => laneOf(record, guarantees)).values()) {
    const { record, ownership, call } = lane.at(-1)!
    const newest = highestOffset(lane)
    // A first success that is out of order has been reported as that.
    if (record.offset === newest || record.handledAt === call.endedAt) continue
    const allowed = isOusted(ownership, call.endedAt)
    yield { offset: record.offset, problem: `ran last in its lane, which had reached ${newest}`, allowed }
  }

  const written = withOneSink(outputs.filter(({ record }) => counts(record)))
  const runsOf = Map.groupBy(written.length > 0 ? runs : [], ({ record }) => record)
  for (const lane of Map.groupBy(written, ({ record, sink }) => `${sink} ${laneOf(record, guarantees)}`).values()) {
    const { record } = lane.at(-1)!
    const newest = highestOffset(lane)
    if (record.offset === newest) continue
    // An output does not say when it was sent, so it may be a request that had left an earlier owner.
    const allowed = runsOf.get(record)?.some(({ ownership }) => isOusted(ownership, Infinity)) === true
    yield { offset: record.offset, problem: `has the last output of its lane, which had reached ${newest}`, allowed }
  }
}

/** Leaves out those whose repeats went to another sink, as outputs with no key do. */
function withOneSink(outputs: readonly Output[]): Output[] {
  const nameOf = ({ record, part }: Output): string => `${record.offset} ${part}`
  const copies = Map.groupBy(outputs, nameOf)
  return outputs.filter((output) => copies.get(nameOf(output))!.every(({ sink }) => sink === output.sink))
}

function highestOffset(lane: readonly { record: RecordHistory }[]): bigint {
  return lane.reduce((highest, { record }) => higher(highest, record.offset), -1n)
}
