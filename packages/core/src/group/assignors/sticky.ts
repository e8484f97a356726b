import { Reader, Writer } from '@platformatic/kafka'
import { byTopic } from '../partition-sets.ts'
import type { Assignor, GroupMember } from './assignor.ts'
import { balanceStickily, type Claimant } from './sticky-balance.ts'

/** Eager members own nothing when they join, so their last assignment travels in the user data. */
export const sticky: Assignor = {
  name: 'sticky',
  userData(previous) {
    if (previous === undefined) return undefined
    const topics = byTopic(previous.partitions)
    const writer = Writer.create().appendInt32(topics.size)
    for (const [topic, partitions] of topics) {
      writer.appendString(topic, false).appendArray(partitions, (w, p) => w.appendInt32(p.partition), false, false)
    }
    return writer.appendInt32(previous.generation).buffer
  },
  assign(members, partitionCounts) {
    return balanceStickily(
      members.map((member) => ({ ...member, ...readPrevious(member.userData) })),
      partitionCounts,
    )
  },
}

export const cooperativeSticky: Assignor = {
  name: 'cooperative-sticky',
  cooperative: true,
  // Java leaders before 3.4 look for the generation here.
  userData: (previous) => Writer.create().appendInt32(previous?.generation ?? -1).buffer,
  assign(members, partitionCounts) {
    return balanceStickily(
      members.map((member) => ({ ...member, generation: generationOf(member) })),
      partitionCounts,
    )
  },
}

/** Subscriptions before version 2 have it in the user data: alone from Java, in `sticky`'s layout from librdkafka. */
function generationOf({ generation, userData }: GroupMember): number {
  if (generation >= 0) return generation
  return userData.length === 4 ? Buffer.from(userData).readInt32BE() : readPrevious(userData).generation
}

function readPrevious(userData: Uint8Array): Pick<Claimant, 'owned' | 'generation'> {
  const nothing = { owned: [], generation: -1 }
  if (userData.length === 0) return nothing
  const reader = Reader.from(Buffer.from(userData))
  const readTopic = () => {
    const topic = reader.readString(false)
    return reader.readArray(() => ({ topic, partition: reader.readInt32() }), false, false)
  }
  try {
    const owned = reader.readArray(readTopic, false, false).flat()
    return { owned, generation: reader.remaining >= 4 ? reader.readInt32() : -1 }
  } catch {
    // Another member's damaged bytes cost it its stickiness, not the group its assignment.
    return nothing
  }
}
