import type { Clock } from '../coordinator/clock.ts'
import type { CoordinatorOptions } from '../coordinator/group-coordinator.ts'
import type { TopicOptions } from '../log/topics.ts'
import { checkOptions, flag, isObject, object, type Rule, whole } from '../option-rules.ts'
import { apiNames, apis, type MaxVersions } from '../protocol/apis.ts'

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

const brokerRules: Record<keyof BrokerOptions, Rule> = {
  port: whole(0, 65_535),
  nodes: whole(1, 100),
  topics: object,
  autoCreateTopics: flag,
  racks: ['a list of names', (value) => Array.isArray(value) && value.every((rack) => typeof rack === 'string')],
  maxVersions: object,
  clock: ["an object with a method 'after'", (value) => typeof (value as Partial<Clock> | null)?.after === 'function'],
  offsetMetadataMaxBytes: whole(0),
  initialRebalanceDelayMs: whole(0),
  minSessionTimeoutMs: whole(1),
  maxSessionTimeoutMs: whole(1),
}

const topicRules: Record<keyof TopicOptions, Rule> = {
  partitions: whole(1),
  startOffset: ['a bigint from 0 to 2^62', (value) => typeof value === 'bigint' && value >= 0n && value <= 2n ** 62n],
  configs: [
    'an object of strings',
    (value) => isObject(value) && Object.values(value).every((each) => typeof each === 'string'),
  ],
}

const versionRules = Object.fromEntries(apiNames.map((name) => [name, whole(apis[name].versions[0])]))

export function checkBrokerOptions(options: BrokerOptions): void {
  checkOptions(options, brokerRules, 'The embedded broker')
  checkOptions(options.maxVersions ?? {}, versionRules, 'maxVersions')
}

export const checkTopicOptions = (options: TopicOptions): void => checkOptions(options, topicRules, 'A topic')
