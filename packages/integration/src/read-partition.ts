import type { Consumer } from '@platformatic/kafka'

export interface StoredRecord {
  partition: number
  offset: bigint
  timestamp: number
  key: Buffer | null
  value: Buffer | null
  headers: [string, Buffer | null][]
}

export interface ReadOptions {
  readUncommitted?: boolean
}

interface Range {
  topic: string
  partition: number
  start: bigint
  end: bigint
}

const TRANSACTIONAL = 0x10
const CONTROL = 0x20

/** Reads with bare fetches: joining a group would take longer and show up among the broker's groups. */
export async function readPartition(
  consumer: Consumer,
  { topic, partition, start, end }: Range,
  { readUncommitted }: ReadOptions,
): Promise<StoredRecord[]> {
  const { id, partitions } = (await consumer.metadata({ topics: [topic] })).topics.get(topic)!
  const records: StoredRecord[] = []
  for (let position = start; position < end;) {
    const wanted = {
      partition,
      fetchOffset: position,
      partitionMaxBytes: 2 ** 22,
      currentLeaderEpoch: -1,
      lastFetchedEpoch: -1,
    }
    const reply = await consumer.fetch({
      node: partitions[partition]!.leader,
      topics: [{ topicId: id, partitions: [wanted] }],
      isolationLevel: readUncommitted ? 0 : 1,
    })
    const fetched = reply.responses[0]?.partitions[0]
    let aborts = fetched?.abortedTransactions ?? []
    for (const {
      attributes,
      producerId,
      firstOffset,
      firstTimestamp,
      lastOffsetDelta,
      records: batch,
    } of fetched?.records ?? []) {
      const abort = aborts.find((entry) => entry.producerId === producerId && entry.firstOffset <= firstOffset)
      if (attributes & CONTROL) aborts = aborts.filter((entry) => entry !== abort)
      const hidden = attributes & CONTROL || (attributes & TRANSACTIONAL && abort)
      for (const { offsetDelta, timestampDelta, key, value, headers } of hidden ? [] : batch) {
        const offset = firstOffset + BigInt(offsetDelta)
        if (offset < position || offset >= end) continue
        const timestamp = Number(firstTimestamp + timestampDelta)
        records.push({
          partition,
          offset,
          timestamp,
          key,
          value,
          headers: headers.map(([name, bytes]) => [String(name), bytes]),
        })
      }
      position = firstOffset + BigInt(lastOffsetDelta) + 1n
    }
  }
  return records
}
