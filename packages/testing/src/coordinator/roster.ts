import { KafkaError } from '../protocol/kafka-errors.ts'
import type { Cancel, Clock } from './clock.ts'
import { type JoinRequest, type Member, type MemberIdentity, NO_BYTES, turnAway } from './member.ts'

/** Who is in one group, and their sessions. */
export class Roster {
  readonly #members = new Map<string, Member>()
  /** Ids handed out with MEMBER_ID_REQUIRED, which lapse as sessions do. */
  readonly #invited = new Map<string, Cancel>()
  readonly #clock: Clock
  readonly #onLapse: (memberId: string) => void

  constructor(clock: Clock, onLapse: (memberId: string) => void) {
    this.#clock = clock
    this.#onLapse = onLapse
  }

  get members(): Member[] {
    return [...this.#members.values()]
  }

  get hasInvitations(): boolean {
    return this.#invited.size > 0
  }

  /** The member of that identity, or the error code for a request that gives it. */
  identify({ memberId, instanceId }: MemberIdentity): Member | number {
    const member = instanceId === null ? this.#members.get(memberId) : this.staticMember(instanceId)
    if (!member) return KafkaError.UNKNOWN_MEMBER_ID
    return member.id === memberId ? member : KafkaError.FENCED_INSTANCE_ID
  }

  staticMember(instanceId: string | null): Member | undefined {
    return instanceId === null ? undefined : this.members.find((member) => member.instanceId === instanceId)
  }

  invite(memberId: string, sessionTimeoutMs: number): void {
    const lapse = (): void => this.#onLapse(memberId)
    this.#invited.set(memberId, this.#clock.after(sessionTimeoutMs, lapse))
  }

  /** Whether that id was invited. */
  uninvite(memberId: string): boolean {
    this.#invited.get(memberId)?.()
    return this.#invited.delete(memberId)
  }

  add(id: string, joined: JoinRequest): Member {
    const member = { id, instanceId: joined.instanceId, joined, assignment: NO_BYTES, hasSynced: false }
    this.#members.set(id, member)
    return member
  }

  /** Gives a static member's place to its new process, and fences the old one. */
  replace(member: Member, id: string, joined: JoinRequest): void {
    turnAway(member, KafkaError.FENCED_INSTANCE_ID)
    this.#members.delete(member.id)
    this.#members.set(id, Object.assign(member, { id, joined }))
  }

  remove(member: Member): void {
    member.cancelSession?.()
    this.#members.delete(member.id)
    turnAway(member, KafkaError.UNKNOWN_MEMBER_ID)
  }

  startSession(member: Member): void {
    member.cancelSession?.()
    member.cancelSession = this.#clock.after(member.joined.sessionTimeoutMs, () => {
      // A member that waits for the group cannot heartbeat; its session starts again with the answer.
      if (!member.awaitingJoin && !member.awaitingSync) this.#onLapse(member.id)
    })
  }
}
