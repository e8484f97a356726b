import type { Assignor } from './assignor.ts'
import { range } from './range.ts'
import { kafkaJsRoundRobin, roundRobin } from './round-robin.ts'
import { cooperativeSticky, sticky } from './sticky.ts'

const builtIn = [cooperativeSticky, range, roundRobin, kafkaJsRoundRobin, sticky]

/** The assignor that one entry of `partition.assignment.strategy` stands for. Names are checked with the options. */
export function resolveAssignor(strategy: string | Assignor): Assignor {
  return typeof strategy === 'string' ? builtIn.find(({ name }) => name === strategy)! : strategy
}
