import type { Channel } from '@heddle/core/cluster/channel'
import type { Cluster } from '@heddle/core/cluster/cluster'
import { KafkaCode, KafkaError } from '@heddle/core/cluster/kafka-error'
import { HeddleError } from '@heddle/core/errors'
import { decodeAssignment } from '@heddle/core/group/classic/member-metadata'
import type { PartitionOffset, TopicPartition } from '@heddle/core/topic-partition'
import { consumerGroupDescribeV0, describeGroupsV5, offsetFetchV7 } from '@platformatic/kafka/apis'

export interface Member {
  readonly memberId: string
  readonly instanceId: string | null
  readonly clientId: string
  readonly host: string
  readonly partitions: readonly TopicPartition[]
}

export interface Membership {
  /** Kafka's word for it, such as Stable or Empty. */
  readonly state: string
  readonly protocol: 'classic' | 'consumer'
  readonly assignor: string | null
  readonly members: readonly Member[]
}

export interface GroupDescription extends Membership {
  readonly committed: readonly PartitionOffset[]
}

interface Question {
  readonly coordinator: Channel
  readonly groupId: string
  readonly signal: AbortSignal
}

/** A group's members and offsets, under either group protocol and whichever clients run it. */
export function describeGroup(cluster: Cluster, groupId: string): Promise<GroupDescription> {
  return cluster.retry(`describe group "${groupId}"`, async (signal) => {
    const { nodeId } = await cluster.findCoordinator('group', groupId, { signal })
    const question = { coordinator: cluster.channel(nodeId, 'admin'), groupId, signal }
    const membership = (await describeClassic(question)) ?? (await describeConsumerGroup(question))
    if (membership === undefined) throw new HeddleError('HEDDLE_UNKNOWN_GROUP', `Group "${groupId}" does not exist.`)
    return { ...membership, committed: await fetchCommitted(question) }
  })
}

function check(errorCode: number, groupId: string): void {
  if (errorCode !== KafkaCode.NONE) throw new KafkaError(errorCode, `describe group "${groupId}"`)
}

async function describeClassic({ coordinator, groupId, signal }: Question): Promise<Membership | undefined> {
  const group = (await coordinator.request([describeGroupsV5.api], [[groupId], false], { signal })).groups[0]!
  check(group.errorCode, groupId)
  if (group.groupState === 'Dead') return undefined
  const members = group.members.map(({ memberId, groupInstanceId, clientId, clientHost, memberAssignment }) => {
    const isAssigned = group.protocolType === 'consumer' && memberAssignment.length > 0
    const partitions = isAssigned ? decodeAssignment(memberAssignment).partitions : []
    return { memberId, instanceId: groupInstanceId ?? null, clientId, host: clientHost, partitions }
  })
  return { state: group.groupState, protocol: 'classic', assignor: group.protocolData || null, members }
}

async function describeConsumerGroup({ coordinator, groupId, signal }: Question): Promise<Membership | undefined> {
  const reply = await coordinator
    .request([consumerGroupDescribeV0.api], [[groupId], false], { signal })
    .catch((error) => {
      if (error.code !== 'HEDDLE_UNSUPPORTED_BROKER') throw error
    })
  const group = reply?.groups[0]
  if (!group || group.errorCode === KafkaCode.GROUP_ID_NOT_FOUND || group.errorCode === KafkaCode.UNSUPPORTED_VERSION) {
    return undefined
  }
  check(group.errorCode, groupId)
  const members = group.members.map(({ memberId, instanceId, clientId, clientHost, assignment }) => {
    const partitions = assignment.topicPartitions.flatMap(({ topicName, partitions }) =>
      partitions.map((partition) => ({ topic: topicName, partition })),
    )
    return { memberId, instanceId: instanceId ?? null, clientId, host: clientHost, partitions }
  })
  return { state: group.groupState, protocol: 'consumer', assignor: group.assignorName || null, members }
}

async function fetchCommitted({ coordinator, groupId, signal }: Question): Promise<PartitionOffset[]> {
  const reply = await coordinator.request([offsetFetchV7.api], [[{ groupId, topics: null }], false], { signal })
  check(reply.errorCode, groupId)
  return reply.topics.flatMap(({ name, partitions }) =>
    partitions.flatMap(({ errorCode, partitionIndex, committedOffset }) => {
      check(errorCode, groupId)
      return committedOffset < 0n ? [] : [{ topic: name, partition: partitionIndex, offset: committedOffset }]
    }),
  )
}
