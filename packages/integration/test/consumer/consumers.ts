import { Consumer, type ConsumerOptions, type KafkaRecord, type Logger, string } from 'heddle'
import { onTestFinished } from 'vitest'
import { rig } from '../../src/rig.ts'

type Text = string | null

export interface LogLine {
  level: string
  fields: Record<string, unknown>
  message: string
}

export type TestConsumer<Value = Text> = Consumer<Text, Value> & { logs: LogLine[] }

export function recordingLogger(logs: LogLine[]): Logger {
  const method =
    (level: string) =>
    (fields: object, message = '') =>
      void logs.push({ level, fields: { ...fields }, message })
  return { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') }
}

/** A consumer of text in a group of its own, with short timers, closed when the test ends. */
export function openConsumer<Value = Text>(options: ConsumerOptions<Text, Value> = {}): TestConsumer<Value> {
  const logs: LogLine[] = []
  const consumer = new Consumer({
    brokers: rig.brokers,
    groupId: rig.name('group'),
    key: string(),
    value: string() as never,
    logger: recordingLogger(logs),
    ...options,
    kafka: { 'heartbeat.interval.ms': 100, 'retry.backoff.ms': 20, 'retry.backoff.max.ms': 200, ...options.kafka },
  })
  onTestFinished(() => consumer.close({ timeoutMs: 2000 }))
  return Object.assign(consumer, { logs })
}

/** Polls until `done`, or until it has that many records. */
export async function pollUntil<Value>(
  consumer: Consumer<Text, Value>,
  done: number | ((records: KafkaRecord<Text, Value>[]) => unknown),
  timeoutMs = 40_000,
): Promise<KafkaRecord<Text, Value>[]> {
  const records: KafkaRecord<Text, Value>[] = []
  const isDone = typeof done === 'number' ? () => records.length >= done : () => done(records)
  for (const deadline = performance.now() + timeoutMs; !(await isDone());) {
    if (performance.now() > deadline) throw new Error(`Polled ${records.length} records, waiting for: ${done}`)
    records.push(...(await consumer.poll(20)))
  }
  return records
}

export function values<Value>(records: readonly { value: Value }[]): Value[] {
  return records.map(({ value }) => value)
}

/** `prefix0`, `prefix1` and so on. */
export function numbered(count: number, prefix = '', from = 0): string[] {
  return Array.from({ length: count }, (_, i) => `${prefix}${from + i}`)
}

export function inPartition(partition: number, texts: readonly string[]): { partition: number; value: string }[] {
  return texts.map((value) => ({ partition, value }))
}
