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
  offersTheSame,
  type SyncCallback,
  type SyncRequest,
  turnAway,
} from './member.ts'

export type GroupState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable'

export interface GroupEnvironment {
  readonly clock: Clock
  readonly initialRebalanceDelayMs: number
  newMemberId(prefix: string): string
}

const NO_BYTES: Buffer = Buffer.alloc(0)

/** The membership of one group under Kafka's classic protocol. Callbacks must not call back into it. */
export class Group {
  state: GroupState = 'Empty'
  generation = 0
  protocolType = ''
  protocol = ''
  leader = ''
  readonly #members = new Map<string, Member>()
  /** Ids handed out with MEMBER_ID_REQUIRED. A rebalance waits for them as for members. */
  readonly #invited = new Map<string, Cancel>()
  readonly #environment: GroupEnvironment
  #cancelDeadline: Cancel | undefined
  #gathering = false

  constructor(environment: GroupEnvironment) {
    this.#environment = environment
  }

  get members(): Member[] {
    return [...this.#members.values()]
  }

  join(request: JoinRequest, reply: JoinCallback): void {
    const { memberId } = request
    const isCompatible =
      this.#members.size === 0 ? request.protocolType !== '' : request.protocolType === this.protocolType
    if (!isCompatible || firstShared(request, this.members) === undefined) {
      reply({ errorCode: KafkaError.INCONSISTENT_GROUP_PROTOCOL, memberId })
    } else if (memberId === '') {
      this.#joinWithoutId(request, reply)
    } else if (this.#uninvite(memberId)) {
      this.#add(memberId, request, reply)
    } else {
      this.#rejoin(request, reply)
    }
  }

  sync(request: SyncRequest, reply: SyncCallback): void {
    const errorCode = this.#checkSync(request)
    if (errorCode) {
      reply({ errorCode })
      return
    }

    const member = this.#members.get(request.memberId)!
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
    if (this.#uninvite(memberId)) {
      this.#completeJoinIfAllAreIn()
      return 0
    }
    // An administrator removes a static member by its instance id alone.
    const id = memberId || (this.#staticMember(instanceId)?.id ?? '')
    const errorCode = this.#checkIdentity({ memberId: id, instanceId })
    if (!errorCode) this.#evict([this.#members.get(id)!])
    return errorCode
  }

  /** The group passes to another coordinator, which starts every session afresh. */
  handOver(): void {
    for (const member of this.members) {
      turnAway(member, KafkaError.NOT_COORDINATOR)
      this.#startSession(member)
    }
  }

  #joinWithoutId(request: JoinRequest, reply: JoinCallback): void {
    const memberId = this.#environment.newMemberId(request.instanceId ?? request.clientId)
    const predecessor = this.#staticMember(request.instanceId)
    if (predecessor) {
      this.#replace(predecessor, memberId, request, reply)
    } else if (request.instanceId === null && request.version >= 4) {
      const lapse = (): void => void this.leave({ memberId, instanceId: null })
      this.#invited.set(memberId, this.#environment.clock.after(request.sessionTimeoutMs, lapse))
      reply({ errorCode: KafkaError.MEMBER_ID_REQUIRED, memberId })
    } else {
      this.#add(memberId, request, reply)
    }
  }

  #add(id: string, request: JoinRequest, reply: JoinCallback): void {
    const member: Member = {
      id,
      instanceId: request.instanceId,
      joined: request,
      assignment: NO_BYTES,
      hasSynced: false,
    }
    this.#members.set(id, member)
    this.protocolType = request.protocolType
    this.#awaitJoin(member, request, reply)
  }

  #rejoin(request: JoinRequest, reply: JoinCallback): void {
    const errorCode = this.#checkIdentity(request)
    if (errorCode) {
      reply({ errorCode, memberId: request.memberId })
      return
    }

    const member = this.#members.get(request.memberId)!
    // The leader rejoins a stable group to ask for a new assignment; anyone else has only missed a reply.
    const mayRepeat = this.state === 'CompletingRebalance' || (this.state === 'Stable' && member.id !== this.leader)
    if (mayRepeat && offersTheSame(member, request)) reply(this.#joinReply(member))
    else this.#awaitJoin(member, request, reply)
  }

  /** A static member's restart fences the old process, and takes over its assignment without a rebalance. */
  #replace(member: Member, id: string, request: JoinRequest, reply: JoinCallback): void {
    turnAway(member, KafkaError.FENCED_INSTANCE_ID)
    const formerLeader = this.leader
    if (this.leader === member.id) this.leader = id
    this.#members.delete(member.id)
    this.#members.set(id, Object.assign(member, { id, joined: request }))
    if (this.state !== 'Stable' || electProtocol(this.members) !== this.protocol) {
      this.#awaitJoin(member, request, reply)
      return
    }

    this.#startSession(member)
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
    if (this.state !== 'PreparingRebalance' || this.#gathering || this.#invited.size > 0) return
    if (this.members.every((member) => member.awaitingJoin)) this.#completeJoin()
  }

  #completeJoin(): void {
    this.#gathering = false
    // A static member that is late stays until its session ends.
    for (const member of this.members) if (!member.awaitingJoin && member.instanceId === null) this.#remove(member)
    const present = this.members.filter((member) => member.awaitingJoin)
    if (present.length === 0 && this.#members.size > 0) {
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
      this.#startSession(member)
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
    this.#startSession(member)
    reply(answer)
  }

  #setDeadline(
    action: () => void,
    ms = Math.max(0, ...this.members.map(({ joined }) => joined.rebalanceTimeoutMs)),
  ): void {
    this.#cancelDeadline?.()
    this.#cancelDeadline = this.#environment.clock.after(ms, action)
  }

  #startSession(member: Member): void {
    member.cancelSession?.()
    member.cancelSession = this.#environment.clock.after(member.joined.sessionTimeoutMs, () => {
      // A member that waits for the group cannot heartbeat; its session starts again with the answer.
      if (!member.awaitingJoin && !member.awaitingSync) this.#evict([member])
    })
  }

  #evict(members: readonly Member[]): void {
    for (const member of members) this.#remove(member)
    if (members.length > 0) this.#rebalance()
  }

  #remove(member: Member): void {
    member.cancelSession?.()
    this.#members.delete(member.id)
    turnAway(member, KafkaError.UNKNOWN_MEMBER_ID)
  }

  #uninvite(memberId: string): boolean {
    this.#invited.get(memberId)?.()
    return this.#invited.delete(memberId)
  }

  #staticMember(instanceId: string | null): Member | undefined {
    return instanceId === null ? undefined : this.members.find((member) => member.instanceId === instanceId)
  }

  #checkIdentity({ memberId, instanceId }: MemberIdentity): number {
    const member = instanceId === null ? this.#members.get(memberId) : this.#staticMember(instanceId)
    if (!member) return KafkaError.UNKNOWN_MEMBER_ID
    return member.id === memberId ? 0 : KafkaError.FENCED_INSTANCE_ID
  }

  #checkClaim(claim: MemberClaim): number {
    return this.#checkIdentity(claim) || (claim.generation === this.generation ? 0 : KafkaError.ILLEGAL_GENERATION)
  }

  #checkSync(request: SyncRequest): number {
    const errorCode = this.#checkClaim(request)
    if (errorCode) return errorCode
    const agrees =
      (request.protocolType ?? this.protocolType) === this.protocolType &&
      (request.protocol ?? this.protocol) === this.protocol
    if (!agrees) return KafkaError.INCONSISTENT_GROUP_PROTOCOL
    return this.state === 'PreparingRebalance' ? KafkaError.REBALANCE_IN_PROGRESS : 0
  }

  #renew(claim: MemberClaim): number {
    const errorCode = this.#checkClaim(claim)
    if (!errorCode) this.#startSession(this.#members.get(claim.memberId)!)
    return errorCode
  }
}
