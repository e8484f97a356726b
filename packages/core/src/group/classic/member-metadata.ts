import {
  decodeConsumerProtocolAssignment,
  decodeConsumerProtocolSubscription,
  encodeConsumerProtocolAssignment,
  encodeConsumerProtocolSubscription,
  Writer,
} from '@platformatic/kafka'
import type { TopicPartition } from '../../topic-partition.ts'
import type { Assignor, GroupMember } from '../assignors/assignor.ts'
import { range } from '../assignors/range.ts'
import { roundRobin } from '../assignors/round-robin.ts'
import type { JoinedMember } from '../coordinator.ts'
import { nest } from '../partition-sets.ts'

const VERSION = 3

/**
 * What a leader says when it has held partitions back for a second round: `expect` that round, or `start` it once
 * the surplus is revoked. It travels in the assignment's user data, which other clients ignore. The last round has none.
 */
export type FollowUp = 'expect' | 'start'

const followUps = ['expect', 'start'] as const
const followUpBytes = (followUp: FollowUp): Buffer => Buffer.from(`heddle:${followUp}`)

function flatten(topics: readonly { topic: string; partitions: number[] }[]): TopicPartition[] {
  return topics.flatMap(({ topic, partitions }) => partitions.map((partition) => ({ topic, partition })))
}

export function encodeSubscription(
  assignor: Assignor,
  { topics, owned, generation, rack }: Pick<GroupMember, 'topics' | 'owned' | 'generation' | 'rack'>,
  userData: Uint8Array | undefined,
): Buffer {
  // A kafka-go leader fails on any field after version 0's. Here only the rack could matter, to Java's range.
  if ((assignor === range || assignor === roundRobin) && rack === null) {
    // A follower's join starts a rebalance only if its bytes have changed, so they still hold the generation.
    const stamp = Writer.create().appendInt32(generation).buffer
    return encodeConsumerProtocolSubscription({ version: 0, topics: [...topics], userData: stamp })
  }
  return encodeConsumerProtocolSubscription({
    version: VERSION,
    topics: [...topics],
    userData: userData && Buffer.from(userData),
    ownedPartitions: nest(owned),
    generationId: generation,
    rackId: rack,
  })
}

/** Throws if the bytes are malformed. */
export function decodeSubscription({ memberId, instanceId, metadata }: JoinedMember): GroupMember {
  const { topics, ownedPartitions, generationId, rackId, userData } = decodeConsumerProtocolSubscription(metadata)
  return {
    memberId,
    instanceId,
    topics,
    owned: flatten(ownedPartitions),
    generation: generationId,
    rack: rackId,
    userData,
  }
}

export function encodeAssignment(partitions: readonly TopicPartition[], followUp?: FollowUp): Buffer {
  const userData = followUp && followUpBytes(followUp)
  return encodeConsumerProtocolAssignment({ version: VERSION, assignedPartitions: nest(partitions), userData })
}

/** Throws if the bytes are malformed. */
export function decodeAssignment(bytes: Buffer): { partitions: TopicPartition[]; followUp: FollowUp | undefined } {
  const { assignedPartitions, userData } = decodeConsumerProtocolAssignment(bytes)
  return {
    partitions: flatten(assignedPartitions),
    followUp: followUps.find((followUp) => userData.equals(followUpBytes(followUp))),
  }
}
