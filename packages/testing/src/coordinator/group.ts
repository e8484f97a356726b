import type { ReplyOf } from '../protocol/apis.ts'
import { KafkaError } from '../protocol/kafka-errors.ts'
import type { Cancel, Clock } from './clock.ts'
import {
  electProtocol,
  firstShared,
  type JoinCallback,
  type JoinRequest,
  type Member,
  type MemberClaim,
  type MemberIdentity,
  metadataFor,
  NO_BYTES,
  offersTheSame,
  type SyncCallback,
  type SyncRequest,
  turnAway,
} from './member.ts'
import { Roster } from './roster.ts'
import { Timeouts } from './timeouts.ts'

export type GroupState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable'

export interface GroupEnvironment {
  readonly clock: Clock
  readonly initialRebalanceDelayMs: number
  newMemberId(prefix: string): string
}

/** The phases of one group's rebalances under Kafka's classic protocol. Callbacks must not call back into it. */
export class Group {
  state: GroupState = 'Empty'
  generation = 0
  protocolType = ''
  protocol = ''
  leader = ''
  readonly #roster: Roster
  readonly #timeouts: Timeouts
  readonly #environment: GroupEnvironment
  #cancelDeadline: Cancel | undefined
  #gathering = false

  constructor(environment: GroupEnvironment) {
    this.#environment = environment
    this.#timeouts = new Timeouts(environment.clock)
    this.#roster = new Roster(this.#timeouts, (memberId) => this.leave({ memberId, instanceId: null }))
  }

  get members(): Member[] {
    return this.#roster.members
  }

  join(request: JoinRequest, reply: JoinCallback): void {
    const { memberId } = request
    const isCompatible =
      this.members.length === 0 ? request.protocolType !== '' : request.protocolType === this.protocolType
    if (!isCompatible || firstShared(request, this.members) === undefined) {
      reply({ errorCode: KafkaError.INCONSISTENT_GROUP_PROTOCOL, memberId })
    } else if (memberId === '') {
      this.#joinWithoutId(request, reply)
    } else if (this.#roster.uninvite(memberId)) {
      this.#add(memberId, request, reply)
    } else {
      this.#rejoin(request, reply)
    }
  }

  sync(request: SyncRequest, reply: SyncCallback): void {
    const member = this.#syncer(request)
    if (typeof member === 'number') {
      reply({ errorCode: member })
      return
    }

    turnAway(member, KafkaError.REBALANCE_IN_PROGRESS)
    member.awaitingSync = reply
    member.hasSynced = true
    if (this.state === 'CompletingRebalance' && member.id === this.leader) {
      const assignments = new Map(request.assignments.map((entry) => [entry.memberId, entry.assignment]))
      for (const each of this.members) each.assignment = assignments.get(each.id) ?? NO_BYTES
      this.state = 'Stable'
    }
    if (this.state !== 'Stable') return
    for (const each of this.members) {
      this.#answerSync(each, {
        errorCode: 0,
        protocolType: this.protocolType,
        protocol: this.protocol,
        assignment: each.assignment,
      })
    }
  }

  heartbeat(claim: MemberClaim): number {
    return this.#renew(claim) || (this.state === 'PreparingRebalance' ? KafkaError.REBALANCE_IN_PROGRESS : 0)
  }

  /** Whether a commit with this claim may be stored. */
  checkCommit(claim: MemberClaim): number {
    if (claim.generation < 0 && this.state === 'Empty') return 0
    return this.#renew(claim) || (this.state === 'CompletingRebalance' ? KafkaError.REBALANCE_IN_PROGRESS : 0)
  }

  leave({ memberId, instanceId }: MemberIdentity): number {
    if (this.#roster.uninvite(memberId)) {
      this.#completeJoinIfAllAreIn()
      return 0
    }
    // An administrator removes a static member by its instance id alone.
    const id = memberId || (this.#roster.staticMember(instanceId)?.id ?? '')
    const member = this.#roster.identify({ memberId: id, instanceId })
    if (typeof member === 'number') return member
    this.#evict([member])
    return 0
  }

  /** The group leaves its coordinator. Nobody can reach it until `load`, so nobody times out. */
  unload(): void {
    this.#timeouts.suspend()
    for (const member of this.members) {
      turnAway(member, KafkaError.NOT_COORDINATOR)
      this.#roster.startSession(member)
    }
  }

  /** As in Kafka, a coordinator that has loaded the group starts every session afresh. */
  load(): void {
    this.#timeouts.restart()
  }

  #joinWithoutId(request: JoinRequest, reply: JoinCallback): void {
    const memberId = this.#environment.newMemberId(request.instanceId ?? request.clientId)
    const predecessor = this.#roster.staticMember(request.instanceId)
    if (predecessor) {
      this.#replace(predecessor, memberId, request, reply)
    } else if (request.instanceId === null && request.version >= 4) {
      this.#roster.invite(memberId, request.sessionTimeoutMs)
      reply({ errorCode: KafkaError.MEMBER_ID_REQUIRED, memberId })
    } else {
      this.#add(memberId, request, reply)
    }
  }

  #add(id: string, request: JoinRequest, reply: JoinCallback): void {
    this.protocolType = request.protocolType
    this.#awaitJoin(this.#roster.add(id, request), request, reply)
  }

  #rejoin(request: JoinRequest, reply: JoinCallback): void {
    const member = this.#roster.identify(request)
    if (typeof member === 'number') {
      reply({ errorCode: member, memberId: request.memberId })
      return
    }

    // The leader rejoins a stable group to ask for a new assignment; anyone else has only missed a reply.
    const mayRepeat = this.state === 'CompletingRebalance' || (this.state === 'Stable' && member.id !== this.leader)
    if (mayRepeat && offersTheSame(member, request)) reply(this.#joinReply(member))
    else this.#awaitJoin(member, request, reply)
  }

  /** A static member's restart takes over its assignment without a rebalance. */
  #replace(member: Member, id: string, request: JoinRequest, reply: JoinCallback): void {
    const formerLeader = this.leader
    if (this.leader === member.id) this.leader = id
    this.#roster.replace(member, id, request)
    if (this.state !== 'Stable' || electProtocol(this.members) !== this.protocol) {
      this.#awaitJoin(member, request, reply)
      return
    }

    this.#roster.startSession(member)
    // Before version 9 a leader cannot be told to skip its assignor, so it is not told that it leads.
    const leadership =
      request.version >= 9 ? { skipAssignment: id === this.leader } : { leader: formerLeader, members: [] }
    reply({ ...this.#joinReply(member), ...leadership })
  }

  #awaitJoin(member: Member, request: JoinRequest, reply: JoinCallback): void {
    turnAway(member, KafkaError.REBALANCE_IN_PROGRESS)
    member.joined = request
    member.awaitingJoin = reply
    this.#rebalance()
  }

  #rebalance(): void {
    if (this.state !== 'PreparingRebalance') {
      const { initialRebalanceDelayMs } = this.#environment
      this.#gathering = this.state === 'Empty' && initialRebalanceDelayMs > 0
      this.state = 'PreparingRebalance'
      for (const member of this.members) this.#answerSync(member, { errorCode: KafkaError.REBALANCE_IN_PROGRESS })
      this.#setDeadline(() => this.#completeJoin(), this.#gathering ? initialRebalanceDelayMs : undefined)
    }
    this.#completeJoinIfAllAreIn()
  }

  #completeJoinIfAllAreIn(): void {
    if (this.state !== 'PreparingRebalance' || this.#gathering || this.#roster.hasInvitations) return
    if (this.members.every((member) => member.awaitingJoin)) this.#completeJoin()
  }

  #completeJoin(): void {
    this.#gathering = false
    // A static member that is late stays until its session ends.
    for (const member of this.members)
      if (!member.awaitingJoin && member.instanceId === null) this.#roster.remove(member)
    const present = this.members.filter((member) => member.awaitingJoin)
    if (present.length === 0 && this.members.length > 0) {
      this.#setDeadline(() => this.#completeJoin())
      return
    }

    this.generation++
    if (present.length === 0) {
      this.#cancelDeadline?.()
      this.state = 'Empty'
      this.protocol = this.leader = ''
      return
    }
    this.state = 'CompletingRebalance'
    this.protocol = electProtocol(this.members)
    if (!present.some(({ id }) => id === this.leader)) this.leader = present[0]!.id
    this.#setDeadline(() => this.#evict(this.members.filter((member) => !member.hasSynced)))
    for (const member of this.members) {
      const reply = member.awaitingJoin
      member.awaitingJoin = undefined
      member.hasSynced = false
      if (!reply) continue
      this.#roster.startSession(member)
      reply(this.#joinReply(member))
    }
  }

  #joinReply({ id }: Member): ReplyOf<'JoinGroup'> {
    const { generation, protocolType, protocol, leader } = this
    const members = (id === leader ? this.members : []).map((member) => ({
      memberId: member.id,
      instanceId: member.instanceId,
      metadata: metadataFor(member, protocol),
    }))
    return { errorCode: 0, generation, protocolType, protocol, leader, memberId: id, members }
  }

  #answerSync(member: Member, answer: ReplyOf<'SyncGroup'>): void {
    const reply = member.awaitingSync
    if (!reply) return
    member.awaitingSync = undefined
    this.#roster.startSession(member)
    reply(answer)
  }

  #setDeadline(
    action: () => void,
    ms = Math.max(0, ...this.members.map(({ joined }) => joined.rebalanceTimeoutMs)),
  ): void {
    this.#cancelDeadline?.()
    this.#cancelDeadline = this.#timeouts.after(ms, action)
  }

  #evict(members: readonly Member[]): void {
    for (const member of members) this.#roster.remove(member)
    if (members.length > 0) this.#rebalance()
  }

  /** The member, if it is of this generation; otherwise the error code. */
  #claimant(claim: MemberClaim): Member | number {
    const member = this.#roster.identify(claim)
    return typeof member === 'number' || claim.generation === this.generation ? member : KafkaError.ILLEGAL_GENERATION
  }

  /** The member, if it may sync now; otherwise the error code. */
  #syncer(request: SyncRequest): Member | number {
    const member = this.#claimant(request)
    if (typeof member === 'number') return member
    const agrees =
      (request.protocolType ?? this.protocolType) === this.protocolType &&
      (request.protocol ?? this.protocol) === this.protocol
    if (!agrees) return KafkaError.INCONSISTENT_GROUP_PROTOCOL
    return this.state === 'PreparingRebalance' ? KafkaError.REBALANCE_IN_PROGRESS : member
  }

  #renew(claim: MemberClaim): number {
    const member = this.#claimant(claim)
    if (typeof member === 'number') return member
    this.#roster.startSession(member)
    return 0
  }
}
