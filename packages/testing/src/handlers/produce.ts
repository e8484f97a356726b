import { messageOf } from '@heddle/core/errors'
import { BatchAttribute } from '@heddle/core/records/batch-layout'
import { Batch } from '../log/batch.ts'
import type { PartitionLog } from '../log/partition-log.ts'
import { checkRecords, configOf } from '../log/topic-configs.ts'
import { KafkaError, type Refusal, refusal } from '../protocol/kafka-errors.ts'
import { type Call, eachLog, type Handlers } from './call.ts'

export const produceHandlers: Handlers<'Produce' | 'InitProducerId'> = {
  Produce: ({ acks, topics }, call) => ({
    topics: eachLog(call, topics, (log, { records }) =>
      Math.abs(acks) > 1 ? refusal('INVALID_REQUIRED_ACKS') : store(log, records, call),
    ),
  }),

  InitProducerId({ transactionalId }, { cluster, forcedError }) {
    if (forcedError) return { errorCode: forcedError }
    if (transactionalId === null) return { producerId: cluster.nextProducerId++, producerEpoch: 0 }
    return refusal('UNSUPPORTED_VERSION', cluster.unsupported('transactions'))
  },
}

function store(
  log: PartitionLog,
  records: Buffer,
  { cluster }: Call,
): Refusal & { baseOffset?: bigint; logStartOffset?: bigint } {
  const { configs } = cluster.topics.named(log.topic)!
  const maxBytes = Number(configOf(configs, 'max.message.bytes'))
  if (records.length > maxBytes) return refusal('MESSAGE_TOO_LARGE', `The topic's max.message.bytes is ${maxBytes}.`)
  const [batch, extra] = Batch.split(records) ?? []
  if (!batch || extra) return refusal('INVALID_RECORD', 'A partition takes exactly one whole batch per request.')
  if (batch.attributes & (BatchAttribute.transactional | BatchAttribute.control)) {
    return refusal('INVALID_RECORD', cluster.unsupported('transactions'))
  }

  batch.place(log.endOffset, log.leaderEpoch)
  try {
    const opened = batch.open(log)
    if (opened?.count !== batch.span) return refusal('INVALID_RECORD', "The batch's offsets do not match its records.")
    const refused = checkRecords(configs, opened)
    if (refused) return refused
  } catch (error) {
    return refusal('CORRUPT_MESSAGE', messageOf(error))
  }
  const stored = (baseOffset: bigint) => ({ errorCode: KafkaError.NONE, baseOffset, logStartOffset: log.startOffset })
  const original = log.sequences.originalOf(batch)
  if (original) return stored(original.baseOffset)
  return log.sequences.check(batch) ?? stored(log.append(batch))
}
