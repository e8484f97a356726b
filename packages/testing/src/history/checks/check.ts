import type { PartitionHistory, RecordHistory } from '../partition-history.ts'

/** The promises that the history is held to. */
export interface Guarantees {
  readonly ordering: 'partition' | 'key' | 'none'
  readonly delivery: 'at-least-once' | 'at-most-once' | 'exactly-once'
  /** The run went on to the end of every partition after its last fault. */
  readonly drained: boolean
  /** Under at-most-once, how many records of a partition one crash may lose. */
  readonly maxLostPerCrash: number
  /** Each record that is not set aside must have an output. */
  readonly expectsOutputs: boolean
}

export interface Finding {
  readonly offset: bigint
  readonly problem: string
  /** The delivery mode permits it: it is counted, and is no violation. */
  readonly allowed?: boolean
}

export interface Check {
  find(partition: PartitionHistory, guarantees: Guarantees): Iterable<Finding>
}

/** Records that share a lane are ordered. Undefined for a record that is in none. */
export function laneOf(record: RecordHistory, { ordering }: Guarantees): string | undefined {
  return ordering === 'partition' ? '' : ordering === 'key' ? record.key : undefined
}

/** A failed call counts too, since a handler with a producer of its own may have written before it threw. */
export function hadNoFault({ ownerships, attempts }: PartitionHistory): boolean {
  return !ownerships.some(({ unclean }) => unclean) && attempts.every(({ call }) => call.ok)
}

/** Whether a seek at some time between these two went to an offset that passes `test`. */
export function soughtBetween(
  { seeks }: PartitionHistory,
  from: number,
  to: number,
  test: (offset: bigint) => boolean,
): boolean {
  return seeks.some(({ at, offset }) => at > from && at < to && test(offset))
}

/** Whether the group owes the record to a handler. */
export function isOwed(partition: PartitionHistory, record: RecordHistory): boolean {
  if (record.aborted || record.setAside) return false
  return !soughtBetween(partition, -1, record.handledAt, (offset) => offset > record.offset)
}
