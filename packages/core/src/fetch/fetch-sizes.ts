import type { ClientConfig } from '../config/client-options.ts'

/** On a round trip longer than this, fetches grow in proportion, to keep the link as busy. */
const NEARBY_ROUND_TRIP_MS = 2.5
const MAX_GROWTH = 8

export interface FetchConditions {
  /** How many more bytes the budget allows this broker. */
  readonly room: number
  readonly brokers: number
  /** This broker's partitions that have more to read. */
  readonly behind: number
  readonly roundTripMs: number
  /** The size of this broker's larger batches of late. */
  readonly batchBytes: number
}

export interface FetchSizes {
  readonly replyBytes: number
  /** A partition with half of this waiting to be taken is not fetched. */
  readonly partitionBytes: number
  /** Asking for less than a batch gets nothing, unless the partition happens to be first in the reply. */
  readonly leastPartitionBytes: number
}

/** How much to ask of one broker. Replies in flight are not charged to the budget, so they are kept small beside it. */
export function fetchSizes(config: ClientConfig, conditions: FetchConditions): FetchSizes {
  const { room, brokers, behind, roundTripMs, batchBytes } = conditions
  const budget = config.maxBufferedBytes / brokers
  const growth = Math.min(Math.max(roundTripMs / NEARBY_ROUND_TRIP_MS, 1), MAX_GROWTH)
  const configured = config.kafka['max.partition.fetch.bytes']
  // A cut-off batch at the end of a reply is fetched twice, so several batches should fit.
  const most = config.givenProperties.has('max.partition.fetch.bytes')
    ? configured
    : Math.max(configured * growth, 4 * batchBytes)
  const least = Math.min(Math.max(batchBytes * 1.125, 1), most)
  const reply = Math.min(config.kafka['fetch.max.bytes'], (budget / 8) * Math.min(growth, 2), room)
  return {
    replyBytes: wholeBytes(reply),
    partitionBytes: wholeBytes(Math.max(Math.min(most, budget / 4 / Math.max(behind, 1)), least)),
    leastPartitionBytes: wholeBytes(least),
  }
}

function wholeBytes(bytes: number): number {
  return Math.min(Math.ceil(bytes), 2 ** 30)
}
