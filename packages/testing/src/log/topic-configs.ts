import { DEFAULT_MAX_MESSAGE_BYTES } from '@heddle/core/records/batch-layout'
import type { Segment } from '@heddle/core/records/segment'
import { type Refusal, refusal } from '../protocol/kafka-errors.ts'

export type TopicConfigs = Readonly<Record<string, string>>

const wholeNumber = { expected: 'a whole number', pattern: /^\s*\d+\s*$/ }

/** The configs that decide what a topic refuses, with the defaults of Kafka 4. */
const applied = {
  'cleanup.policy': {
    expected: 'compact, delete or both',
    pattern: /^(\s*(compact|delete)\s*(,|$))*$/,
    fallback: 'delete',
  },
  'max.message.bytes': { ...wholeNumber, fallback: String(DEFAULT_MAX_MESSAGE_BYTES) },
  'message.timestamp.after.max.ms': { ...wholeNumber, fallback: '3600000' },
  'message.timestamp.before.max.ms': { ...wholeNumber, fallback: String(2n ** 63n - 1n) },
  'message.timestamp.type': {
    expected: 'CreateTime or LogAppendTime',
    pattern: /^\s*(CreateTime|LogAppendTime)\s*$/,
    fallback: 'CreateTime',
  },
}

const NO_TIMESTAMP = -1

export const defaultConfigs: TopicConfigs = Object.fromEntries(
  Object.entries(applied).map(([name, { fallback }]) => [name, fallback]),
)

export function configOf(configs: TopicConfigs, name: keyof typeof applied): string {
  return configs[name]?.trim() ?? applied[name].fallback
}

/** Other names pass, since vendors and older releases have their own. */
export function checkConfigs(configs: TopicConfigs): Refusal | undefined {
  for (const [name, { expected, pattern, fallback }] of Object.entries(applied)) {
    if (!pattern.test(configs[name] ?? fallback)) return refusal('INVALID_CONFIG', `${name} must be ${expected}.`)
  }
  return undefined
}

/** Why a topic with these configs would not take the records, if it would not. */
export function checkRecords(configs: TopicConfigs, records: Segment): Refusal | undefined {
  if (configOf(configs, 'message.timestamp.type') === 'CreateTime') {
    const now = Date.now()
    const earliest = now - Number(configOf(configs, 'message.timestamp.before.max.ms'))
    const latest = now + Number(configOf(configs, 'message.timestamp.after.max.ms'))
    const stray = records.timestamps.find((time) => time !== NO_TIMESTAMP && (time < earliest || time > latest))
    if (stray !== undefined) {
      const limit = `message.timestamp.${stray > latest ? 'after' : 'before'}.max.ms`
      return refusal('INVALID_TIMESTAMP', `Timestamp ${stray} is further from now than the topic's ${limit} allows.`)
    }
  }
  if (!configOf(configs, 'cleanup.policy').includes('compact')) return undefined
  for (let i = 0; i < records.count; i++) {
    if (records.key(i) === null) return refusal('INVALID_RECORD', 'A compacted topic takes no record without a key.')
  }
  return undefined
}
