import type { TopicPartition } from '../../topic-partition.ts'
import type { Assignor } from './assignor.ts'

/** Gives each subscriber a run of each topic, so that equal partition numbers of like topics meet on one member. */
export const range: Assignor = {
  name: 'range',
  assign(members, partitionCounts) {
    const shares = new Map<string, TopicPartition[]>()
    const subscribers = new Map(partitionCounts.keys().map((topic) => [topic, [] as TopicPartition[][]]))
    for (const { memberId, topics } of members) {
      const share: TopicPartition[] = []
      shares.set(memberId, share)
      for (const topic of new Set(topics)) subscribers.get(topic)?.push(share)
    }
    for (const [topic, takers] of subscribers) {
      const count = partitionCounts.get(topic)!
      let partition = 0
      for (let taker = 0; taker < takers.length && partition < count; taker++) {
        const end = partition + Math.ceil((count - partition) / (takers.length - taker))
        while (partition < end) takers[taker]!.push({ topic, partition: partition++ })
      }
    }
    return shares
  },
}
