import type { ReplyOf, RequestOf } from '../protocol/apis.ts'
import type { Cancel } from './clock.ts'

export type JoinRequest = Omit<RequestOf<'JoinGroup'>, 'reason'> & {
  readonly clientId: string
  readonly version: number
}
export type JoinCallback = (reply: ReplyOf<'JoinGroup'>) => void
export type SyncRequest = RequestOf<'SyncGroup'>
export type SyncCallback = (reply: ReplyOf<'SyncGroup'>) => void

export interface MemberIdentity {
  readonly memberId: string
  readonly instanceId: string | null
}

export interface MemberClaim extends MemberIdentity {
  readonly generation: number
}

export const NO_BYTES: Buffer = Buffer.alloc(0)

export interface Member {
  id: string
  readonly instanceId: string | null
  /** Its latest JoinGroup, which holds its timeouts and the protocols that it offers. */
  joined: JoinRequest
  assignment: Buffer
  awaitingJoin?: JoinCallback
  awaitingSync?: SyncCallback
  hasSynced: boolean
  cancelSession?: Cancel
}

export function metadataFor(member: Member, protocol: string): Buffer | undefined {
  return member.joined.protocols.find(({ name }) => name === protocol)?.metadata
}

export function offersTheSame(member: Member, { protocols }: JoinRequest): boolean {
  const before = member.joined.protocols
  return (
    before.length === protocols.length &&
    protocols.every(({ name, metadata }, i) => name === before[i]!.name && metadata.equals(before[i]!.metadata))
  )
}

/** The first of `protocols` that all the members offer. */
export function firstShared({ protocols }: JoinRequest, members: readonly Member[]): string | undefined {
  return protocols.find(({ name }) => members.every((member) => metadataFor(member, name)))?.name
}

/** Each member votes for its first choice among the protocols that all offer. A tie goes to the oldest member's. */
export function electProtocol(members: readonly Member[]): string {
  const votes = Map.groupBy(members, (member) => firstShared(member.joined, members) ?? '')
  return votes.entries().reduce((best, entry) => (entry[1].length > best[1].length ? entry : best))[0]
}

/** Answers a JoinGroup or SyncGroup that the member still waits on. */
export function turnAway(member: Member, errorCode: number): void {
  const { awaitingJoin, awaitingSync } = member
  member.awaitingJoin = member.awaitingSync = undefined
  awaitingJoin?.({ errorCode, memberId: member.id })
  awaitingSync?.({ errorCode })
}
