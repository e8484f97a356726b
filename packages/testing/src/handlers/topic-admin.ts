import { defaultConfigs } from '../log/topic-configs.ts'
import { NO_UUID } from '../protocol/field.ts'
import { refusal } from '../protocol/kafka-errors.ts'
import { distinct, type Handlers } from './call.ts'

const TOPIC_RESOURCE = 2
const DEFAULT_SOURCE = 5

export const topicAdminHandlers: Handlers<'CreateTopics' | 'DeleteTopics' | 'CreatePartitions' | 'DescribeConfigs'> = {
  // Any replication factor is accepted, so that set-up code written for production runs unchanged.
  CreateTopics: ({ topics, validateOnly }, { cluster, forcedError }) => ({
    topics: topics.map(({ name, partitionCount, assignments, configs }) => {
      const partitions = partitionCount === -1 ? assignments.length || 1 : partitionCount
      const options = { partitions, configs: Object.fromEntries(configs.map((config) => [config.name, config.value])) }
      const refused = forcedError ? { errorCode: forcedError } : cluster.topics.checkCreate(name, options)
      if (refused || validateOnly) return { name, ...refused }
      const topic = cluster.topics.create(name, options)
      return { name, topicId: topic.id, partitionCount: partitions, replicationFactor: cluster.nodes.length, configs }
    }),
  }),

  DeleteTopics: ({ topics, names }, { cluster, forcedError }) => ({
    topics: [...topics, ...names.map((name) => ({ name, topicId: NO_UUID }))].map(({ name, topicId }) => {
      if (forcedError) return { name, topicId, errorCode: forcedError }
      const topic = name === null ? cluster.topics.withId(topicId) : cluster.topics.named(name)
      if (!topic)
        return { name, topicId, ...refusal(name === null ? 'UNKNOWN_TOPIC_ID' : 'UNKNOWN_TOPIC_OR_PARTITION') }
      cluster.deleteTopic(topic)
      return { name: topic.name, topicId: topic.id }
    }),
  }),

  CreatePartitions: ({ topics, validateOnly }, { cluster, forcedError }) => ({
    topics: topics.map(({ name, partitionCount }) => {
      const refused = forcedError ? { errorCode: forcedError } : cluster.topics.checkGrow(name, partitionCount)
      if (!refused && !validateOnly) cluster.topics.grow(name, partitionCount)
      return { name, ...refused }
    }),
  }),

  DescribeConfigs: ({ resources }, { cluster, forcedError }) => ({
    resources: distinct(resources, ({ type, name }) => `${type} ${name}`).map(({ type, name, keys }) => {
      if (forcedError || type !== TOPIC_RESOURCE) return { type, name, errorCode: forcedError }
      const topic = cluster.topics.named(name)
      if (!topic) return { type, name, ...refusal('UNKNOWN_TOPIC_OR_PARTITION') }
      const wanted = new Set(keys)
      const configs = Object.entries({ ...defaultConfigs, ...topic.configs })
        .filter(([key]) => wanted.size === 0 || wanted.has(key))
        .map(([key, value]) => ({
          name: key,
          value,
          ...(!Object.hasOwn(topic.configs, key) && { source: DEFAULT_SOURCE }),
        }))
      return { type, name, configs }
    }),
  }),
}
