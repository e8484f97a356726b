import type { PartitionLog } from '../log/partition-log.ts'
import type { ReplyOf, RequestOf } from '../protocol/apis.ts'
import { KafkaError } from '../protocol/kafka-errors.ts'
import { type Call, servedLog } from './call.ts'

/** Kafka's `fetch.max.bytes`. */
const MAX_REPLY_BYTES = 55 * 2 ** 20

const sessionErrors: readonly number[] = [
  KafkaError.FETCH_SESSION_ID_NOT_FOUND,
  KafkaError.INVALID_FETCH_SESSION_EPOCH,
  KafkaError.FETCH_SESSION_TOPIC_ID_ERROR,
]

/** Long-polls. It never opens a fetch session, which the protocol allows: clients then send full fetches. */
export async function fetch(request: RequestOf<'Fetch'>, call: Call): Promise<ReplyOf<'Fetch'>> {
  if (sessionErrors.includes(call.forcedError)) return { errorCode: call.forcedError }
  if (request.sessionEpoch > 0) return { errorCode: KafkaError.FETCH_SESSION_ID_NOT_FOUND }

  const deadline = performance.now() + request.maxWaitMs
  for (;;) {
    const { reply, isEnough, logs } = gather(request, call)
    const waitMs = deadline - performance.now()
    if (isEnough || waitMs <= 0 || call.signal.aborted) return reply
    await nextChange(logs, waitMs, call.signal)
  }
}

function gather(
  request: RequestOf<'Fetch'>,
  call: Call,
): { reply: ReplyOf<'Fetch'>; isEnough: boolean; logs: PartitionLog[] } {
  const { cluster, nodeId, version } = call
  const maxBytes = Math.min(request.maxBytes, MAX_REPLY_BYTES)
  const minBytes = Math.min(request.minBytes, maxBytes)
  const inRack = cluster.liveNodes.filter(({ rack }) => rack === request.rackId).map((node) => node.nodeId)
  const logs: PartitionLog[] = []
  let size = 0

  const topics = request.topics.map(({ name, topicId, partitions }) => {
    const topic = version >= 13 ? cluster.topics.withId(topicId) : cluster.topics.named(name)
    const answers = partitions.map((asked) => {
      const { partition, offset } = asked
      if (!topic && version >= 13) return { partition, errorCode: call.forcedError || KafkaError.UNKNOWN_TOPIC_ID }
      const log = servedLog(call, topic, asked, inRack.includes(nodeId))
      if (typeof log === 'number') return { partition, errorCode: log }
      if (offset < log.startOffset || offset > log.endOffset)
        return { partition, errorCode: KafkaError.OFFSET_OUT_OF_RANGE }

      const bounds = {
        partition,
        errorCode: 0,
        highWatermark: log.endOffset,
        lastStableOffset: log.endOffset,
        logStartOffset: log.startOffset,
      }
      if (inRack.length > 0 && !inRack.includes(nodeId)) return { ...bounds, preferredReadReplica: inRack[0] }
      const records = log.read(offset, Math.min(asked.maxBytes, maxBytes - size), size === 0)
      size += records.length
      logs.push(log)
      return { ...bounds, records }
    })
    return { name: topic?.name ?? name, topicId, partitions: answers }
  })
  const asked = request.topics.reduce((count, topic) => count + topic.partitions.length, 0)
  // An error or a redirection is news in itself.
  return { reply: { topics }, isEnough: size >= minBytes || logs.length < asked || asked === 0, logs }
}

async function nextChange(logs: readonly PartitionLog[], waitMs: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<unknown>()
  const wake = (): void => resolve(undefined)
  const timer = setTimeout(wake, Math.ceil(waitMs))
  signal.addEventListener('abort', wake)
  for (const log of logs) log.watchers.add(wake)
  await promise
  for (const log of logs) log.watchers.delete(wake)
  signal.removeEventListener('abort', wake)
  clearTimeout(timer)
}
