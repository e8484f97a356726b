import { partitionName, type TopicPartition } from '@heddle/core/topic-partition'
import { KafkaError } from '../protocol/kafka-errors.ts'
import type { Clock } from './clock.ts'
import { Group, type GroupEnvironment, type GroupState } from './group.ts'
import {
  type JoinCallback,
  type JoinRequest,
  type MemberClaim,
  type MemberIdentity,
  metadataFor,
  type SyncCallback,
  type SyncRequest,
} from './member.ts'

/** Comparing members' protocols takes quadratic time. Clients offer a handful. */
const MAX_PROTOCOLS = 100

export interface CoordinatorOptions {
  /** Kafka's `offset.metadata.max.bytes`, which counts UTF-16 units. Default 4096. */
  readonly offsetMetadataMaxBytes?: number
  /** How long a new group waits for more members before its first generation. Default 0. */
  readonly initialRebalanceDelayMs?: number
  /** Default 1. */
  readonly minSessionTimeoutMs?: number
  /** Default 30 minutes. */
  readonly maxSessionTimeoutMs?: number
}

export interface StoredOffset extends TopicPartition {
  readonly offset: bigint
  readonly leaderEpoch: number
  readonly metadata: string
}

export interface GroupDescription {
  readonly groupId: string
  /** Kafka calls a group that does not exist dead. */
  readonly state: GroupState | 'Dead'
  readonly generation: number
  readonly protocolType: string
  readonly protocol: string
  readonly leader: string
  readonly members: (MemberIdentity & { clientId: string; metadata?: Buffer; assignment?: Buffer })[]
}

interface GroupEntry {
  readonly membership: Group
  readonly offsets: Map<string, StoredOffset>
}

type InGroup<T> = T & { readonly groupId: string }

/**
 * Groups and their offsets, with no I/O, no randomness and no clock but the one it is given, so a simulation can drive it.
 * Numbers that it returns are Kafka error codes.
 */
export class GroupCoordinator {
  readonly #groups = new Map<string, GroupEntry>()
  readonly #options: CoordinatorOptions
  readonly #environment: GroupEnvironment

  constructor(clock: Clock, options: CoordinatorOptions = {}) {
    let issued = 0
    this.#options = options
    this.#environment = {
      clock,
      initialRebalanceDelayMs: options.initialRebalanceDelayMs ?? 0,
      newMemberId: (prefix) => `${prefix.slice(0, 255)}-${String(++issued).padStart(6, '0')}`,
    }
  }

  get groupIds(): string[] {
    return [...this.#groups.keys()]
  }

  join(request: JoinRequest, reply: JoinCallback): void {
    const { groupId, memberId, sessionTimeoutMs } = request
    const { minSessionTimeoutMs = 1, maxSessionTimeoutMs = 1_800_000 } = this.#options
    if (groupId === '') {
      reply({ errorCode: KafkaError.INVALID_GROUP_ID, memberId })
    } else if (sessionTimeoutMs < minSessionTimeoutMs || sessionTimeoutMs > maxSessionTimeoutMs) {
      reply({ errorCode: KafkaError.INVALID_SESSION_TIMEOUT, memberId })
    } else if (request.protocols.length > MAX_PROTOCOLS) {
      reply({ errorCode: KafkaError.INVALID_REQUEST, memberId })
    } else if (memberId !== '' && !this.#groups.has(groupId)) {
      reply({ errorCode: KafkaError.UNKNOWN_MEMBER_ID, memberId })
    } else {
      const rebalanceTimeoutMs = request.rebalanceTimeoutMs < 0 ? sessionTimeoutMs : request.rebalanceTimeoutMs
      this.#open(groupId).membership.join({ ...request, rebalanceTimeoutMs }, reply)
    }
  }

  sync(request: SyncRequest, reply: SyncCallback): void {
    const group = this.#groups.get(request.groupId)
    if (group) group.membership.sync(request, reply)
    else reply({ errorCode: KafkaError.UNKNOWN_MEMBER_ID })
  }

  heartbeat(claim: InGroup<MemberClaim>): number {
    return this.#groups.get(claim.groupId)?.membership.heartbeat(claim) ?? KafkaError.UNKNOWN_MEMBER_ID
  }

  leave(member: InGroup<MemberIdentity>): number {
    return this.#groups.get(member.groupId)?.membership.leave(member) ?? KafkaError.UNKNOWN_MEMBER_ID
  }

  /** As in Kafka, neither ownership of the partition nor the direction of the offset is checked. */
  commit(claim: InGroup<MemberClaim>, entry: StoredOffset): number {
    if (claim.generation >= 0 && !this.#groups.has(claim.groupId)) return KafkaError.GROUP_ID_NOT_FOUND
    const { membership, offsets } = this.#open(claim.groupId)
    const errorCode = membership.checkCommit(claim)
    if (errorCode) return errorCode
    if (entry.metadata.length > (this.#options.offsetMetadataMaxBytes ?? 4096))
      return KafkaError.OFFSET_METADATA_TOO_LARGE
    offsets.set(partitionName(entry), entry)
    return 0
  }

  offset(groupId: string, partition: TopicPartition): StoredOffset | undefined {
    return this.#groups.get(groupId)?.offsets.get(partitionName(partition))
  }

  offsets(groupId: string): StoredOffset[] {
    return [...(this.#groups.get(groupId)?.offsets.values() ?? [])]
  }

  describe(groupId: string): GroupDescription {
    const group = this.#groups.get(groupId)?.membership
    if (!group)
      return { groupId, state: 'Dead', generation: 0, protocolType: '', protocol: '', leader: '', members: [] }
    const { state, generation, protocolType, protocol, leader } = group
    const members = group.members.map((member) => ({
      memberId: member.id,
      instanceId: member.instanceId,
      clientId: member.joined.clientId,
      ...(state === 'Stable' && { metadata: metadataFor(member, protocol), assignment: member.assignment }),
    }))
    return { groupId, state, generation, protocolType, protocol, leader, members }
  }

  delete(groupId: string): number {
    const state = this.#groups.get(groupId)?.membership.state
    if (state !== 'Empty') return state ? KafkaError.NON_EMPTY_GROUP : KafkaError.GROUP_ID_NOT_FOUND
    this.#groups.delete(groupId)
    return 0
  }

  /** Turns away the joins and syncs that wait at the group's former node, and suspends its timeouts until `load`. */
  unload(groupId: string): void {
    this.#groups.get(groupId)?.membership.unload()
  }

  load(groupId: string): void {
    this.#groups.get(groupId)?.membership.load()
  }

  forgetTopic(topic: string): void {
    for (const { offsets } of this.#groups.values()) {
      for (const [name, entry] of offsets) if (entry.topic === topic) offsets.delete(name)
    }
  }

  #open(groupId: string): GroupEntry {
    return this.#groups.getOrInsertComputed(groupId, () => ({
      membership: new Group(this.#environment),
      offsets: new Map(),
    }))
  }
}
