import type { PartitionLog, TimedOffset } from '../log/partition-log.ts'
import { configOf } from '../log/topic-configs.ts'
import { refusal } from '../protocol/kafka-errors.ts'
import { eachLog, type Handlers } from './call.ts'

const Target = { latest: -1n, earliest: -2n, newest: -3n, earliestLocal: -4n } as const

function find(log: PartitionLog, timestamp: bigint): TimedOffset | undefined {
  if (timestamp >= 0n) return log.firstAtOrAfter(Number(timestamp))
  if (timestamp === Target.latest) return { offset: log.endOffset, timestamp: -1n }
  if (timestamp === Target.earliest || timestamp === Target.earliestLocal)
    return { offset: log.startOffset, timestamp: -1n }
  return timestamp === Target.newest ? log.newest() : undefined
}

export const logOffsetHandlers: Handlers<'ListOffsets' | 'OffsetForLeaderEpoch' | 'DeleteRecords'> = {
  ListOffsets: ({ topics }, call) => ({
    topics: eachLog(call, topics, (log, { timestamp }) => {
      try {
        const found = find(log, timestamp)
        return found ? { ...found, leaderEpoch: log.epochAt(found.offset) } : {}
      } catch {
        // A search by time met a damaged batch that a test appended raw.
        return refusal('CORRUPT_MESSAGE')
      }
    }),
  }),

  OffsetForLeaderEpoch: ({ topics }, call) => ({
    topics: eachLog(call, topics, (log, { leaderEpoch }) => {
      const endOffset = log.endOfEpoch(leaderEpoch)
      return endOffset === undefined ? {} : { leaderEpoch, endOffset }
    }),
  }),

  DeleteRecords: ({ topics }, call) => ({
    topics: eachLog(call, topics, (log, { offset }) => {
      const policy = configOf(call.cluster.topics.named(log.topic)!.configs, 'cleanup.policy')
      if (policy === 'compact') return refusal('POLICY_VIOLATION')
      if (offset < Target.latest || offset > log.endOffset) return refusal('OFFSET_OUT_OF_RANGE')
      log.deleteBefore(offset === Target.latest ? log.endOffset : offset)
      return { lowWatermark: log.startOffset }
    }),
  }),
}
