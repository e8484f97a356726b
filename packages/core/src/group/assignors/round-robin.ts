import type { TopicPartition } from '../../topic-partition.ts'
import type { Assignor } from './assignor.ts'

/** Deals out all partitions in turn, passing over members that do not subscribe to the topic. */
export const roundRobin: Assignor = {
  name: 'roundrobin',
  assign(members, partitionCounts) {
    const seats = members.map(({ memberId, topics }) => ({
      memberId,
      topics: new Set(topics),
      share: [] as TopicPartition[],
    }))
    let turn = 0
    for (const topic of [...partitionCounts.keys()].sort()) {
      if (!seats.some((seat) => seat.topics.has(topic))) continue
      // The others are passed over once per topic rather than once per partition.
      const takers = [...seats.slice(turn), ...seats.slice(0, turn)].filter((seat) => seat.topics.has(topic))
      const count = partitionCounts.get(topic)!
      for (let partition = 0; partition < count; partition++) {
        takers[partition % takers.length]!.share.push({ topic, partition })
      }
      if (count > 0) turn = seats.indexOf(takers[(count - 1) % takers.length]!) + 1
    }
    return new Map(seats.map(({ memberId, share }) => [memberId, share]))
  },
}

/** The name that KafkaJS gives to its only assignor. */
export const kafkaJsRoundRobin: Assignor = { ...roundRobin, name: 'RoundRobinAssigner' }
