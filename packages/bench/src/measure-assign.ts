import type { GroupMember } from '@heddle/core/group/assignors/assignor'
import { resolveAssignor } from '@heddle/core/group/assignors/built-in'
import type { Figures } from './report/results.ts'

const MEMBERS = 500
const partitionCounts = new Map(Array.from({ length: 100 }, (_, index) => [`topic-${index}`, 100]))

/** The longest that any built-in assignor takes over 10,000 partitions: for a new group, or when a tenth of its members are new. */
export async function measureAssign(): Promise<Figures> {
  let assignMs = 0
  for (const name of ['range', 'roundrobin', 'sticky', 'cooperative-sticky']) {
    const assignor = resolveAssignor(name)
    let members: GroupMember[] = Array.from({ length: MEMBERS }, (_, index) => ({
      memberId: `member-${String(index).padStart(3, '0')}`,
      instanceId: null,
      topics: [...partitionCounts.keys()],
      owned: [],
      generation: -1,
      rack: null,
      userData: new Uint8Array(),
    }))
    for (const size of [MEMBERS * 0.9, MEMBERS]) {
      const startedAt = performance.now()
      const assignment = await assignor.assign(members.slice(0, size), partitionCounts)
      assignMs = Math.max(assignMs, performance.now() - startedAt)
      const placed = [...assignment.values()].flat().map(({ topic, partition }) => `${topic}/${partition}`)
      if (placed.length !== 10_000 || new Set(placed).size !== 10_000)
        throw new Error(`${name} did not place each partition once`)
      members = members.map((member) => {
        const owned = assignment.get(member.memberId) ?? []
        const userData = assignor.userData?.({ partitions: owned, generation: 1 }) ?? member.userData
        return { ...member, owned, generation: 1, userData }
      })
    }
  }
  return { assignMs }
}
