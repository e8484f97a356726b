import type { KafkaProperties } from 'heddle'

const { KAFKA_BROKERS, KAFKA_GROUP, KAFKA_TOPIC, KAFKA_PROPERTIES } = process.env

export const connection = {
  brokers: (KAFKA_BROKERS ?? 'localhost:9092').split(','),
  groupId: KAFKA_GROUP ?? 'example',
  kafka: JSON.parse(KAFKA_PROPERTIES ?? '{}') as KafkaProperties,
}

export const topic: string = KAFKA_TOPIC ?? 'example'

/** Aborts on SIGTERM or Ctrl-C. Heddle itself installs no signal handlers. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController()
  process.once('SIGTERM', () => stop.abort()).once('SIGINT', () => stop.abort())
  return stop.signal
}
