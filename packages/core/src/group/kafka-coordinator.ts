import {
  consumerGroupHeartbeatV0,
  consumerGroupHeartbeatV1,
  describeGroupsV5,
  heartbeatV4,
  joinGroupV7,
  joinGroupV9,
  leaveGroupV4,
  offsetCommitV8,
  offsetCommitV9,
  offsetFetchV7,
  syncGroupV5,
} from '@platformatic/kafka/apis'
import type { Api } from '../cluster/broker-connection.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { isTransient, KafkaCode } from '../cluster/kafka-error.ts'
import { HeddleError, messageOf } from '../errors.ts'
import type { Coordinator, Reply, ReplyWith } from './coordinator.ts'
import { nest } from './partition-sets.ts'
import { wireOffsets } from './wire-offsets.ts'

const PROTOCOL_TYPE = 'consumer'

/** A broker serves one request at a time on each connection, and none of these may wait behind another. */
type Purpose = 'join' | 'heartbeat' | 'commit' | 'offsets'

const coordinatorGone: readonly number[] = [
  KafkaCode.NETWORK_EXCEPTION,
  KafkaCode.REQUEST_TIMED_OUT,
  KafkaCode.COORDINATOR_NOT_AVAILABLE,
  KafkaCode.NOT_COORDINATOR,
]

/** A group's requests on the wire, sent to whichever broker coordinates it at the time. */
export class KafkaCoordinator implements Coordinator {
  readonly #cluster: Cluster
  readonly #groupId: string
  readonly #instanceId: string | null
  #nodeId: number | undefined
  #doubted = true

  constructor(cluster: Cluster, groupId: string) {
    this.#cluster = cluster
    this.#groupId = groupId
    this.#instanceId = cluster.config.kafka['group.instance.id'] ?? null
  }

  join: Coordinator['join'] = ({ memberId, protocols }, signal) => {
    const { 'session.timeout.ms': sessionMs, 'max.poll.interval.ms': rebalanceMs } = this.#cluster.config.kafka
    return this.#ask(
      'join',
      [joinGroupV9.api, joinGroupV7.api],
      [this.#groupId, sessionMs, rebalanceMs, memberId, this.#instanceId, PROTOCOL_TYPE, [...protocols], null],
      signal,
      (reply) => ({
        error: reply.errorCode,
        memberId: reply.memberId,
        generation: reply.generationId,
        protocol: reply.protocolName ?? '',
        leader: reply.leader,
        skipAssignment: reply.skipAssignment,
        members: reply.members.map((member) => ({ ...member, instanceId: member.groupInstanceId ?? null })),
      }),
    )
  }

  sync: Coordinator['sync'] = ({ memberId, generation, protocol, assignments }, signal) =>
    this.#ask(
      'join',
      [syncGroupV5.api],
      [this.#groupId, generation, memberId, this.#instanceId, PROTOCOL_TYPE, protocol, [...assignments]],
      signal,
      ({ errorCode, assignment }) => ({ error: errorCode, assignment }),
    )

  heartbeat: Coordinator['heartbeat'] = ({ memberId, generation }, signal) =>
    this.#ask(
      'heartbeat',
      [heartbeatV4.api],
      [this.#groupId, generation, memberId, this.#instanceId],
      signal,
      (reply) => ({
        error: reply.errorCode,
      }),
    )

  leave: Coordinator['leave'] = (memberId, signal) =>
    this.#ask(
      'heartbeat',
      [leaveGroupV4.api],
      [this.#groupId, [{ memberId, groupInstanceId: this.#instanceId }]],
      signal,
      ({ errorCode, members }) => ({ error: errorCode || (members[0]?.errorCode ?? KafkaCode.NONE) }),
    )

  consumerHeartbeat: Coordinator['consumerHeartbeat'] = ({ memberId, epoch, topics, owned }, signal) => {
    const { kafka } = this.#cluster.config
    const leaving = topics === null
    return this.#ask(
      'heartbeat',
      [consumerGroupHeartbeatV1.api, consumerGroupHeartbeatV0.api],
      [
        this.#groupId,
        memberId,
        epoch,
        this.#instanceId,
        kafka['client.rack'] ?? null,
        leaving ? -1 : kafka['max.poll.interval.ms'],
        topics && [...topics],
        null,
        kafka['group.remote.assignor'] ?? null,
        owned && [...owned],
      ],
      signal,
      (reply) => ({
        error: reply.errorCode,
        detail: reply.errorMessage ?? undefined,
        memberId: reply.memberId ?? null,
        epoch: reply.memberEpoch,
        intervalMs: reply.heartbeatIntervalMs,
        assignment: reply.assignment?.topicPartitions ?? null,
      }),
    ).catch((error: unknown) => {
      if (!(error instanceof HeddleError) || error.code !== 'HEDDLE_UNSUPPORTED_BROKER') throw error
      return { error: KafkaCode.UNSUPPORTED_VERSION, detail: error.message }
    })
  }

  describeGroup: Coordinator['describeGroup'] = (signal) =>
    this.#ask('join', [describeGroupsV5.api], [[this.#groupId], false], signal, ({ groups: [group] }) => ({
      error: group?.errorCode ?? KafkaCode.GROUP_ID_NOT_FOUND,
      protocolType: group?.protocolType,
      protocol: group?.protocolData,
    }))

  commit: Coordinator['commit'] = ({ generation, memberId, instanceId }, offsets, signal) => {
    const topics = wireOffsets(offsets)
    return this.#ask(
      'commit',
      [offsetCommitV9.api, offsetCommitV8.api],
      [this.#groupId, generation, memberId, instanceId, topics],
      signal,
      (reply) => {
        const partitions = reply.topics.flatMap(({ name, partitions }) =>
          partitions.map(({ partitionIndex, errorCode }) => ({
            topic: name,
            partition: partitionIndex,
            error: errorCode,
          })),
        )
        // This reply has no code of its own: trouble with the coordinator is repeated for each partition.
        const error = partitions.find(({ error }) => coordinatorGone.includes(error))?.error ?? KafkaCode.NONE
        return { error, partitions }
      },
    )
  }

  fetchOffsets: Coordinator['fetchOffsets'] = (partitions, signal) => {
    const topics = nest(partitions).map(({ topic, partitions }) => ({ name: topic, partitionIndexes: partitions }))
    const requireStable = true
    return this.#ask(
      'offsets',
      [offsetFetchV7.api],
      [[{ groupId: this.#groupId, topics }], requireStable],
      signal,
      (reply) => ({
        error: reply.errorCode,
        partitions: reply.topics.flatMap(({ name, partitions }) =>
          partitions.map((one) => ({
            topic: name,
            partition: one.partitionIndex,
            offset: one.committedOffset,
            leaderEpoch: one.committedLeaderEpoch,
            metadata: one.metadata,
            error: one.errorCode,
          })),
        ),
      }),
    )
  }

  refreshTopics: Coordinator['refreshTopics'] = (names, signal) =>
    unansweredAsReply(signal, async () => {
      await this.#cluster.metadataOnce(names, signal)
      return { error: KafkaCode.NONE }
    })

  onTopics: Coordinator['onTopics'] = (listener) =>
    this.#cluster.onMetadata(() => {
      const topics = this.#cluster.view.topics()
      listener(
        topics.map(({ name, id, internal, partitions }) => ({ name, id, internal, partitionCount: partitions.length })),
        this.#cluster.view.refusals(),
      )
    })

  async #ask<Args extends unknown[], Wire, Body extends Reply>(
    purpose: Purpose,
    versions: readonly Api<Args, Wire>[],
    args: NoInfer<Args>,
    signal: AbortSignal,
    translate: (reply: Wire) => Body,
  ): Promise<ReplyWith<Body>> {
    // A join or a sync is timed by its signal alone.
    const timeoutMs = purpose === 'join' ? Number.POSITIVE_INFINITY : undefined
    // At once rather than with the reply, so that the request that replaces an abandoned one already looks again.
    const doubt = (): void => {
      this.#doubted = true
    }
    signal.addEventListener('abort', doubt)
    const reply = await unansweredAsReply(signal, async () => {
      const channel = this.#cluster.channel(await this.#locate(signal), purpose)
      return translate(await channel.request(versions, args, { signal, timeoutMs }))
    }).finally(() => signal.removeEventListener('abort', doubt))
    if (coordinatorGone.includes(reply.error)) doubt()
    return reply as ReplyWith<Body>
  }

  async #locate(signal: AbortSignal): Promise<number> {
    if (!this.#doubted) return this.#nodeId!
    const timeoutMs = this.#cluster.config.kafka['request.timeout.ms']
    const { nodeId } = await this.#cluster.findCoordinator('group', this.#groupId, { signal, timeoutMs })
    const former = this.#nodeId
    this.#nodeId = nodeId
    this.#doubted = false
    // A join that is pending on a broker that has gone silent would otherwise wait out the rebalance timeout.
    if (former !== undefined && former !== nodeId) this.#cluster.channel(former, 'join').disconnect()
    return nodeId
  }
}

async function unansweredAsReply<Body extends Reply>(
  signal: AbortSignal,
  ask: () => Promise<Body>,
): Promise<Body | Reply> {
  try {
    return await ask()
  } catch (error) {
    const timedOut = error instanceof HeddleError && error.code === 'HEDDLE_REQUEST_TIMEOUT'
    if (!signal.aborted && !timedOut && !isTransient(error)) throw error
    return { error: KafkaCode.NETWORK_EXCEPTION, detail: messageOf(error) }
  }
}
