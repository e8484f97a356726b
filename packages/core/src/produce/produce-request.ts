import { createAPI, Writer } from '@platformatic/kafka'
import { produceV9, produceV11 } from '@platformatic/kafka/apis'
import type { Api } from '../cluster/broker-connection.ts'
import { byTopic } from '../group/partition-sets.ts'
import type { OutputBatch } from '../records/write/index.ts'

const PRODUCE = 0
const ACKS_ALL = -1

export type ProduceReply = produceV9.ProduceResponse

type Args = [transactionalId: string | null, timeoutMs: number, batches: readonly OutputBatch[]]

/** Takes whole batches, one for each partition at most. The library's own request wants single records. */
function createRequest(...[transactionalId, timeoutMs, batches]: Args): Writer {
  return Writer.create()
    .appendString(transactionalId)
    .appendInt16(ACKS_ALL)
    .appendInt32(timeoutMs)
    .appendMap(byTopic(batches), (writer, [topic, ofTopic]) => {
      writer.appendString(topic).appendArray(ofTopic, (entry, { partition, bytes }) => {
        entry.appendInt32(partition).appendBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))
      })
    })
    .appendTaggedFields()
}

/** None above 11: from 12 on, a broker expects the newer transaction protocol. */
export const produceVersions: Api<Args, ProduceReply>[] = [
  createAPI<Args, ProduceReply>(PRODUCE, 11, createRequest, produceV11.parseResponse),
  createAPI<Args, ProduceReply>(PRODUCE, 9, createRequest, produceV9.parseResponse),
]
