import type { Assignor } from './assignor.ts'
import { range } from './range.ts'
import { kafkaJsRoundRobin, roundRobin } from './round-robin.ts'
import { cooperativeSticky, sticky } from './sticky.ts'

/** By their own names, and by those of Java's classes. */
export const builtInAssignors: ReadonlyMap<string, Assignor> = new Map([
  ...[cooperativeSticky, range, roundRobin, sticky, kafkaJsRoundRobin].map((each) => [each.name, each] as const),
  ['org.apache.kafka.clients.consumer.CooperativeStickyAssignor', cooperativeSticky],
  ['org.apache.kafka.clients.consumer.RangeAssignor', range],
  ['org.apache.kafka.clients.consumer.RoundRobinAssignor', roundRobin],
  ['org.apache.kafka.clients.consumer.StickyAssignor', sticky],
])

/** The assignor that one entry of `partition.assignment.strategy` stands for. Names are checked with the options. */
export function resolveAssignor(strategy: string | Assignor): Assignor {
  return typeof strategy === 'string' ? builtInAssignors.get(strategy)! : strategy
}
