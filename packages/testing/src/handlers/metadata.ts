import { type ClusterState, HOST } from '../broker/cluster-state.ts'
import type { Topic } from '../log/topics.ts'
import { apiNames, apis, offeredVersions, type ReplyOf, type RequestOf } from '../protocol/apis.ts'
import { NO_UUID } from '../protocol/field.ts'
import { KafkaError, refusal } from '../protocol/kafka-errors.ts'
import { type Call, distinct, type Handlers } from './call.ts'

type Metadata = ReplyOf<'Metadata'>
type TopicMetadata = NonNullable<Metadata['topics']>[number]

function describeTopic(cluster: ClusterState, { name, id, partitions }: Topic): TopicMetadata {
  const replicas = cluster.nodes.map((node) => node.nodeId)
  const inSyncReplicas = cluster.liveNodes.map((node) => node.nodeId)
  const offlineReplicas = replicas.filter((nodeId) => !inSyncReplicas.includes(nodeId))
  return {
    name,
    topicId: id,
    partitions: partitions.map(({ partition, leader, leaderEpoch }) => ({
      errorCode: leader < 0 ? KafkaError.LEADER_NOT_AVAILABLE : 0,
      partition,
      leader,
      leaderEpoch,
      replicas,
      inSyncReplicas,
      offlineReplicas,
    })),
  }
}

export function describeCluster(
  cluster: ClusterState,
  topics = cluster.topics.all.map((topic) => describeTopic(cluster, topic)),
): Metadata {
  const brokers = cluster.liveNodes.map(({ nodeId, port, rack }) => ({ nodeId, host: HOST, port, rack }))
  return { brokers, clusterId: 'heddle-embedded-broker', controllerId: cluster.liveNodeFrom(0), topics }
}

function lookUp(
  { name, topicId }: NonNullable<RequestOf<'Metadata'>['topics']>[number],
  mayCreate: boolean,
  { cluster, forcedError }: Call,
): TopicMetadata {
  const missing = (errorCode: number): TopicMetadata => ({ errorCode, name, topicId })
  if (forcedError) return missing(forcedError)
  const topic = topicId === NO_UUID ? cluster.topics.named(name ?? '') : cluster.topics.withId(topicId)
  if (topic) return describeTopic(cluster, topic)
  if (topicId !== NO_UUID || name === null) return missing(KafkaError.UNKNOWN_TOPIC_ID)
  const refused = cluster.topics.checkCreate(name, {})
  if (refused) return missing(refused.errorCode)
  return mayCreate
    ? describeTopic(cluster, cluster.topics.create(name, {}))
    : missing(KafkaError.UNKNOWN_TOPIC_OR_PARTITION)
}

export const metadataHandlers: Handlers<'ApiVersions' | 'SaslHandshake' | 'Metadata' | 'FindCoordinator'> = {
  ApiVersions: (_, { cluster, forcedError }) => ({
    errorCode: forcedError,
    apis: apiNames.map((name) => ({
      key: apis[name].key,
      ...offeredVersions(name, cluster.options.maxVersions ?? {}),
    })),
  }),

  SaslHandshake: (_, { cluster }) => refusal('UNSUPPORTED_SASL_MECHANISM', cluster.unsupported('SASL')),

  Metadata({ topics, allowAutoTopicCreation }, call) {
    const { cluster, version } = call
    const wantsAll = topics === null || (version === 0 && topics.length === 0)
    const asked = wantsAll ? cluster.topics.all.map(({ name }) => ({ name, topicId: NO_UUID })) : topics
    const once = distinct(asked, ({ name, topicId }) => (topicId === NO_UUID ? name : `#${topicId}`))
    const mayCreate = allowAutoTopicCreation && cluster.options.autoCreateTopics === true
    return describeCluster(
      cluster,
      once.map((topic) => lookUp(topic, mayCreate, call)),
    )
  },

  FindCoordinator({ key, keys, keyType }, { cluster, version, forcedError }) {
    const find = (groupId: string): ReplyOf<'FindCoordinator'> => {
      if (forcedError) return { errorCode: forcedError }
      if (keyType !== 0)
        return refusal('UNSUPPORTED_VERSION', cluster.unsupported(keyType === 1 ? 'transactions' : 'share groups'))
      const node = cluster.nodes[cluster.coordinatorOf(groupId) - 1]
      return node ? { nodeId: node.nodeId, host: HOST, port: node.port } : refusal('COORDINATOR_NOT_AVAILABLE')
    }
    return version < 4 ? find(key) : { coordinators: keys.map((each) => ({ key: each, ...find(each) })) }
  },
}
