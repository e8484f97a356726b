import { HeddleError } from '@heddle/core/errors'
import type { Clock } from '../coordinator/clock.ts'
import type { CoordinatorOptions } from '../coordinator/group-coordinator.ts'
import type { TopicOptions } from '../log/topics.ts'
import type { MaxVersions } from '../protocol/apis.ts'

export interface BrokerOptions extends CoordinatorOptions {
  /** The first node's port; other nodes take the ports after it. By default, any that are free. */
  readonly port?: number
  /** Nodes are numbered from 1. Default 1. */
  readonly nodes?: number
  /** Topics to create, each with its number of partitions or its options. */
  readonly topics?: Readonly<Record<string, number | TopicOptions>>
  /** Creates a topic of one partition when a client asks for a missing one and allows that. Default false. */
  readonly autoCreateTopics?: boolean
  /** Each node's rack. A consumer that names one is sent to fetch from that node. */
  readonly racks?: readonly string[]
  readonly maxVersions?: MaxVersions
  /** Times sessions and rebalances. */
  readonly clock?: Clock
}

type Rule = readonly [expected: string, accepts: (value: unknown) => boolean]

const whole = (min: number, max = 2 ** 31 - 1): Rule => [
  `a whole number from ${min} to ${max}`,
  (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
]
const object: Rule = ['an object', (value) => typeof value === 'object' && value !== null && !Array.isArray(value)]

// Checked by hand: loading zod would take much of the time that the broker has to start in.
const brokerRules: Record<keyof BrokerOptions, Rule> = {
  port: whole(0, 65_535),
  nodes: whole(1, 100),
  topics: object,
  autoCreateTopics: ['true or false', (value) => typeof value === 'boolean'],
  racks: ['a list of names', (value) => Array.isArray(value) && value.every((rack) => typeof rack === 'string')],
  maxVersions: object,
  clock: object,
  offsetMetadataMaxBytes: whole(0),
  initialRebalanceDelayMs: whole(0),
  minSessionTimeoutMs: whole(1),
  maxSessionTimeoutMs: whole(1),
}

const topicRules: Record<keyof TopicOptions, Rule> = {
  partitions: whole(1),
  startOffset: ['a bigint from 0 to 2^62', (value) => typeof value === 'bigint' && value >= 0n && value <= 2n ** 62n],
  configs: object,
}

export function invalidOption(message: string, options?: ErrorOptions): HeddleError {
  return new HeddleError('HEDDLE_INVALID_OPTION', message, options)
}

function check(options: object, rules: Record<string, Rule>, owner: string): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name))
      throw invalidOption(`${owner} has no option '${name}'. It has ${Object.keys(rules).join(', ')}.`)
    const [expected, accepts] = rules[name]!
    if (value !== undefined && !accepts(value)) throw invalidOption(`${owner}'s option '${name}' must be ${expected}.`)
  }
}

export const checkBrokerOptions = (options: BrokerOptions): void => check(options, brokerRules, 'The embedded broker')
export const checkTopicOptions = (options: TopicOptions): void => check(options, topicRules, 'A topic')
