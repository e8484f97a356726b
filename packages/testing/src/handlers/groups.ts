import { partitionName } from '@heddle/core/topic-partition'
import type { ReplyOf, RequestOf } from '../protocol/apis.ts'
import { KafkaError } from '../protocol/kafka-errors.ts'
import { type Call, distinct, eachPartition, type Handlers } from './call.ts'

function refusedFor(groupId: string, { cluster, nodeId, forcedError }: Call): number {
  return forcedError || cluster.checkCoordinator(groupId, nodeId)
}

function fetchOffsets(
  { groupId, topics }: Pick<RequestOf<'OffsetFetch'>, 'groupId' | 'topics'>,
  call: Call,
): Pick<ReplyOf<'OffsetFetch'>, 'topics' | 'errorCode'> {
  const { groups } = call.cluster
  const errorCode = refusedFor(groupId, call)
  // Version 1 has no error for the whole group, and an open transaction holds back partitions rather than groups.
  const isPerPartition = call.version < 2 || errorCode === KafkaError.UNSTABLE_OFFSET_COMMIT
  if (errorCode && !isPerPartition) return { errorCode }

  const wanted = topics?.flatMap(({ name, partitions }) => partitions.map((partition) => ({ topic: name, partition })))
  const byTopic = Map.groupBy(distinct(wanted ?? groups.offsets(groupId), partitionName), ({ topic }) => topic)
  const asked = Array.from(byTopic, ([name, partitions]) => ({ name, partitions }))
  return {
    topics: eachPartition(asked, ({ partition }, topic) =>
      errorCode ? { errorCode } : { ...groups.offset(groupId, { topic, partition }) },
    ),
  }
}

export const groupHandlers: Handlers<
  | 'JoinGroup'
  | 'SyncGroup'
  | 'Heartbeat'
  | 'LeaveGroup'
  | 'OffsetCommit'
  | 'OffsetFetch'
  | 'DescribeGroups'
  | 'ListGroups'
  | 'DeleteGroups'
> = {
  JoinGroup(request, call) {
    const { cluster, clientId, version } = call
    const errorCode = refusedFor(request.groupId, call)
    if (errorCode) return { errorCode, memberId: request.memberId }
    return new Promise((reply) => cluster.groups.join({ ...request, clientId, version }, reply))
  },

  SyncGroup(request, call) {
    const errorCode = refusedFor(request.groupId, call)
    return errorCode ? { errorCode } : new Promise((reply) => call.cluster.groups.sync(request, reply))
  },

  Heartbeat: (request, call) => ({
    errorCode: refusedFor(request.groupId, call) || call.cluster.groups.heartbeat(request),
  }),

  LeaveGroup({ groupId, memberId, members }, call) {
    const { groups } = call.cluster
    const errorCode = refusedFor(groupId, call)
    if (errorCode) return { errorCode }
    if (call.version < 3) return { errorCode: groups.leave({ groupId, memberId, instanceId: null }) }
    return { members: members.map((member) => ({ ...member, errorCode: groups.leave({ groupId, ...member }) })) }
  },

  OffsetCommit(request, call) {
    const { topics, groups } = call.cluster
    const refused = refusedFor(request.groupId, call)
    return {
      topics: eachPartition(request.topics, (entry, topic) => {
        if (refused) return { errorCode: refused }
        if (!topics.named(topic)?.partitions[entry.partition])
          return { errorCode: KafkaError.UNKNOWN_TOPIC_OR_PARTITION }
        const errorCode = groups.commit(request, { topic, ...entry })
        return {
          errorCode:
            errorCode === KafkaError.GROUP_ID_NOT_FOUND && call.version < 9 ? KafkaError.ILLEGAL_GENERATION : errorCode,
        }
      }),
    }
  },

  OffsetFetch(request, call) {
    if (call.version < 8) return fetchOffsets(request, call)
    return {
      groups: distinct(request.groups, ({ groupId }) => groupId).map((group) => ({
        groupId: group.groupId,
        ...fetchOffsets(group, call),
      })),
    }
  },

  DescribeGroups: ({ groupIds }, call) => ({
    groups: distinct(groupIds).map((groupId) => {
      const errorCode = refusedFor(groupId, call)
      return errorCode ? { groupId, errorCode } : call.cluster.groups.describe(groupId)
    }),
  }),

  ListGroups({ states, types }, { cluster, nodeId, forcedError }) {
    if (forcedError) return { errorCode: forcedError }
    const passes = (filter: string[], value: string): boolean =>
      filter.length === 0 || filter.some((each) => each.toLowerCase() === value.toLowerCase())
    const here = cluster.groups.groupIds.filter((groupId) => cluster.coordinatorOf(groupId) === nodeId)
    return {
      groups: here
        .map((groupId) => cluster.groups.describe(groupId))
        .filter(({ state }) => passes(states, state) && passes(types, 'classic')),
    }
  },

  DeleteGroups: ({ groupIds }, call) => ({
    groups: groupIds.map((groupId) => ({
      groupId,
      errorCode: refusedFor(groupId, call) || call.cluster.groups.delete(groupId),
    })),
  }),
}
