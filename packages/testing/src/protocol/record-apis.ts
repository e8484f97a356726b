import { api } from './api.ts'
import { array, bytes, int8, int16, int32, int64, list, nullableString, string, uuid } from './field.ts'

const noEpoch = int32.or(-1)
const noOffset = int64.or(-1n)

export const recordApis = {
  // Old versions are offered because librdkafka takes them as the sign that a broker can compress.
  Produce: api({
    key: 0,
    versions: [0, 11],
    flexible: 9,
    request: {
      transactionalId: nullableString.since(3),
      acks: int16,
      timeoutMs: int32,
      topics: list({ name: string, partitions: list({ partition: int32, records: bytes }) }),
    },
    reply: {
      topics: list({
        name: string,
        partitions: list({
          partition: int32,
          errorCode: int16,
          baseOffset: noOffset,
          logAppendTimeMs: noOffset.since(2),
          logStartOffset: noOffset.since(5),
          recordErrors: list({ index: int32, message: nullableString }).since(8),
          errorMessage: nullableString.since(8),
        }),
      }),
      throttleTimeMs: int32.since(1),
    },
  }),
  Fetch: api({
    key: 1,
    versions: [4, 17],
    flexible: 12,
    request: {
      replicaId: int32.until(14).or(-1),
      maxWaitMs: int32,
      minBytes: int32,
      maxBytes: int32,
      isolationLevel: int8,
      sessionId: int32.since(7),
      sessionEpoch: noEpoch.since(7),
      topics: list({
        name: string.until(12),
        topicId: uuid.since(13),
        partitions: list({
          partition: int32,
          currentLeaderEpoch: noEpoch.since(9),
          offset: int64,
          lastFetchedEpoch: noEpoch.since(12),
          logStartOffset: noOffset.since(5),
          maxBytes: int32,
        }),
      }),
      forgottenTopics: list({ name: string.until(12), topicId: uuid.since(13), partitions: array(int32) }).since(7),
      rackId: string.since(11),
    },
    reply: {
      throttleTimeMs: int32,
      errorCode: int16.since(7),
      sessionId: int32.since(7),
      topics: list({
        name: string.until(12),
        topicId: uuid.since(13),
        partitions: list({
          partition: int32,
          errorCode: int16,
          highWatermark: noOffset,
          lastStableOffset: noOffset,
          logStartOffset: noOffset.since(5),
          abortedTransactions: list({ producerId: int64, firstOffset: int64 }),
          preferredReadReplica: int32.since(11).or(-1),
          records: bytes,
        }),
      }),
    },
  }),
  ListOffsets: api({
    key: 2,
    versions: [1, 9],
    flexible: 6,
    request: {
      replicaId: int32,
      isolationLevel: int8.since(2),
      topics: list({
        name: string,
        partitions: list({ partition: int32, currentLeaderEpoch: noEpoch.since(4), timestamp: int64 }),
      }),
    },
    reply: {
      throttleTimeMs: int32.since(2),
      topics: list({
        name: string,
        partitions: list({
          partition: int32,
          errorCode: int16,
          timestamp: noOffset,
          offset: noOffset,
          leaderEpoch: noEpoch.since(4),
        }),
      }),
    },
  }),
  DeleteRecords: api({
    key: 21,
    versions: [0, 2],
    flexible: 2,
    request: {
      topics: list({ name: string, partitions: list({ partition: int32, offset: int64 }) }),
      timeoutMs: int32,
    },
    reply: {
      throttleTimeMs: int32,
      topics: list({ name: string, partitions: list({ partition: int32, lowWatermark: noOffset, errorCode: int16 }) }),
    },
  }),
  InitProducerId: api({
    key: 22,
    versions: [0, 5],
    flexible: 2,
    request: {
      transactionalId: nullableString,
      transactionTimeoutMs: int32,
      producerId: int64.since(3).or(-1n),
      producerEpoch: int16.since(3).or(-1),
    },
    reply: { throttleTimeMs: int32, errorCode: int16, producerId: int64.or(-1n), producerEpoch: int16.or(-1) },
  }),
  OffsetForLeaderEpoch: api({
    key: 23,
    versions: [2, 4],
    flexible: 4,
    request: {
      replicaId: int32.since(3),
      topics: list({
        name: string,
        partitions: list({ partition: int32, currentLeaderEpoch: noEpoch, leaderEpoch: int32 }),
      }),
    },
    reply: {
      throttleTimeMs: int32,
      topics: list({
        name: string,
        partitions: list({ errorCode: int16, partition: int32, leaderEpoch: noEpoch, endOffset: noOffset }),
      }),
    },
  }),
}
