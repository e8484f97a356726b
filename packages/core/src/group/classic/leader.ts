import type { Logger } from '../../logger.ts'
import { partitionName, type TopicPartition } from '../../topic-partition.ts'
import type { Assignment, GroupMember } from '../assignors/assignor.ts'
import type { JoinedMember, SyncRequest } from '../coordinator.ts'
import { decodeSubscription, encodeAssignment } from './member-metadata.ts'

/** In Kafka's order: static members first, so that their shares survive a change of member id. */
export function readMembers(joined: readonly JoinedMember[], log: Logger): GroupMember[] {
  const key = ({ instanceId, memberId }: JoinedMember): string =>
    instanceId === null ? `1${memberId}` : `0${instanceId}`
  return joined
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1))
    .map((member) => {
      try {
        return decodeSubscription(member)
      } catch {
        const { memberId, instanceId } = member
        log.warn({ memberId }, "A member's subscription cannot be read, so it gets no partitions")
        return { memberId, instanceId, topics: [], owned: [], generation: -1, rack: null, userData: new Uint8Array() }
      }
    })
}

/** What is wrong with an assignor's result, if anything. It may leave partitions out. */
export function findFault(
  assignment: Assignment,
  members: readonly GroupMember[],
  partitionCounts: ReadonlyMap<string, number>,
): string | undefined {
  if (!(assignment instanceof Map)) return 'it did not return a Map from member id to partitions'
  const subscriptions = new Map(members.map(({ memberId, topics }) => [memberId, topics]))
  const given = new Set<string>()
  for (const [memberId, partitions] of assignment as Assignment) {
    if (!subscriptions.has(memberId)) return `"${memberId}" is not a member`
    if (!Array.isArray(partitions)) return `the partitions of "${memberId}" are not an array`
    const topics = new Set(subscriptions.get(memberId))
    for (const one of partitions as TopicPartition[]) {
      const name = partitionName({ topic: one?.topic, partition: one?.partition })
      const exists =
        Number.isInteger(one?.partition) && one.partition >= 0 && one.partition < partitionCounts.get(one.topic)!
      if (!exists) return `${name} does not exist`
      if (!topics.has(one.topic)) return `"${memberId}" does not subscribe to the topic of ${name}`
      if (given.has(name)) return `${name} was given twice`
      given.add(name)
    }
  }
  return undefined
}

/** Takes out each partition that another member still claims. `revokers` are the members that must let go. */
export function holdBackMoves(
  assignment: Assignment,
  members: readonly GroupMember[],
): { assignment: Assignment; revokers: ReadonlySet<string> } {
  const claims = new Map<string, GroupMember[]>()
  for (const member of members) {
    for (const partition of member.owned) claims.getOrInsert(partitionName(partition), []).push(member)
  }
  const revokers = new Set<string>()
  const mayTake = (memberId: string, partition: TopicPartition): boolean => {
    const claimants = claims.get(partitionName(partition)) ?? []
    const own = claimants.find((claimant) => claimant.memberId === memberId)
    const rivals = claimants.filter((other) => other !== own && (!own || other.generation >= own.generation))
    for (const rival of rivals) revokers.add(rival.memberId)
    return rivals.length === 0
  }
  const shares = [...assignment].map(([id, share]) => [id, share.filter((one) => mayTake(id, one))] as const)
  return { assignment: new Map(shares), revokers }
}

/** One for every member, even an empty one: Java's client fails on zero bytes. */
export function encodeAssignments(
  result: Assignment,
  members: readonly GroupMember[],
  cooperative: boolean,
): SyncRequest['assignments'] {
  const { assignment, revokers } = cooperative
    ? holdBackMoves(result, members)
    : { assignment: result, revokers: new Set<string>() }
  return members.map(({ memberId }) => {
    const followUp = revokers.has(memberId) ? 'start' : revokers.size > 0 ? 'expect' : undefined
    return { memberId, assignment: encodeAssignment(assignment.get(memberId) ?? [], followUp) }
  })
}
