import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { partitionName, type TopicPartition } from '../topic-partition.ts'
import type { OffsetTarget } from './offset-lookup.ts'

/** Where to start on a partition that has no offset, or undefined if the user must say. */
export function startTarget({ startFrom, kafka }: ClientConfig): OffsetTarget | undefined {
  const reset = startFrom ?? kafka['auto.offset.reset']
  if (reset === 'none') return undefined
  return typeof reset === 'object' && 'durationMs' in reset ? new Date(Date.now() - reset.durationMs) : reset
}

/** Whether an offset that the log no longer has may be replaced without asking. */
export function mayReset({ kafka }: ClientConfig): boolean {
  return kafka['auto.offset.reset'] !== 'none'
}

export function noOffset(partition: TopicPartition, why: string): HeddleError {
  const advice = 'Since auto.offset.reset is none, it waits for a seek.'
  return new HeddleError('HEDDLE_NO_OFFSET', `${partitionName(partition)} cannot be read: ${why}. ${advice}`)
}
