import type { KafkaRecord } from '@heddle/core/records/record'
import type { Header, RecordHeaders } from '@heddle/core/records/record-headers'
import type { ErrorReport } from '../protocol/error-report.ts'

/** Spring Kafka's names, so that tools made for it read our dead letters. `attempts` and `code` are our additions. */
export const DeadLetterHeader = {
  topic: 'kafka_dlt-original-topic',
  partition: 'kafka_dlt-original-partition',
  offset: 'kafka_dlt-original-offset',
  timestamp: 'kafka_dlt-original-timestamp',
  timestampType: 'kafka_dlt-original-timestamp-type',
  groupId: 'kafka_dlt-original-consumer-group',
  errorName: 'kafka_dlt-exception-fqcn',
  causeName: 'kafka_dlt-exception-cause-fqcn',
  message: 'kafka_dlt-exception-message',
  stack: 'kafka_dlt-exception-stacktrace',
  code: 'kafka_dlt-exception-code',
  attempts: 'kafka_dlt-attempts',
} as const

const ours: ReadonlySet<string> = new Set(Object.values(DeadLetterHeader))

export interface DeadLetterCause {
  readonly groupId: string
  readonly attempts: number
  readonly error: ErrorReport
  readonly logAppendTime: boolean
}

/** What a dead letter's headers say. A header that is missing or malformed gives undefined. */
export interface DeadLetterInfo {
  readonly topic: string | undefined
  readonly partition: number | undefined
  readonly offset: bigint | undefined
  readonly timestamp: number | undefined
  readonly groupId: string | undefined
  readonly attempts: number | undefined
  readonly errorName: string | undefined
  readonly code: string | undefined
  readonly message: string | undefined
  readonly stack: string | undefined
}

/** The record's own headers, then ours. Those of an earlier failure are replaced, so that they never pile up. */
export function deadLetterHeaders(record: KafkaRecord, cause: DeadLetterCause): Header[] {
  const { error } = cause
  const added: [string, Buffer | string | undefined][] = [
    [DeadLetterHeader.topic, record.topic],
    [DeadLetterHeader.partition, int32(record.partition)],
    [DeadLetterHeader.offset, int64(record.offset)],
    [DeadLetterHeader.timestamp, int64(BigInt(record.timestamp))],
    [DeadLetterHeader.timestampType, cause.logAppendTime ? 'LogAppendTime' : 'CreateTime'],
    [DeadLetterHeader.groupId, cause.groupId],
    [DeadLetterHeader.attempts, int32(cause.attempts)],
    [DeadLetterHeader.errorName, error.name],
    [DeadLetterHeader.causeName, error.causeName],
    [DeadLetterHeader.code, error.code],
    [DeadLetterHeader.message, error.message],
    [DeadLetterHeader.stack, error.stack],
  ]
  return [
    ...withoutDeadLetterHeaders(record.headers),
    ...added.flatMap(([name, value]): Header[] => (value === undefined ? [] : [[name, Buffer.from(value)]])),
  ]
}

export function withoutDeadLetterHeaders(headers: Iterable<Header>): Header[] {
  return [...headers].filter(([name]) => !ours.has(name))
}

export function readDeadLetterHeaders(headers: RecordHeaders): DeadLetterInfo {
  const text = (name: string): string | undefined => headers.get(name)?.toString()
  const sized = (name: string, size: number): Buffer | undefined => {
    const value = headers.get(name)
    return value?.length === size ? value : undefined
  }
  const timestamp = sized(DeadLetterHeader.timestamp, 8)?.readBigInt64BE()
  return {
    topic: text(DeadLetterHeader.topic),
    partition: sized(DeadLetterHeader.partition, 4)?.readInt32BE(),
    offset: sized(DeadLetterHeader.offset, 8)?.readBigInt64BE(),
    timestamp: timestamp === undefined ? undefined : Number(timestamp),
    groupId: text(DeadLetterHeader.groupId),
    attempts: sized(DeadLetterHeader.attempts, 4)?.readInt32BE(),
    errorName: text(DeadLetterHeader.errorName),
    code: text(DeadLetterHeader.code),
    message: text(DeadLetterHeader.message),
    stack: text(DeadLetterHeader.stack),
  }
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeInt32BE(value)
  return bytes
}

function int64(value: bigint): Buffer {
  const bytes = Buffer.alloc(8)
  bytes.writeBigInt64BE(BigInt.asIntN(64, value))
  return bytes
}
