import { HeddleError } from '../../errors.ts'
import type { Assignor } from './assignor.ts'
import { range } from './range.ts'
import { kafkaJsRoundRobin, roundRobin } from './round-robin.ts'
import { cooperativeSticky, sticky } from './sticky.ts'

const builtIn = [cooperativeSticky, range, roundRobin, kafkaJsRoundRobin, sticky]

/** The assignor that one entry of `partition.assignment.strategy` stands for. */
export function resolveAssignor(strategy: string | Assignor): Assignor {
  if (typeof strategy !== 'string') return strategy
  const assignor = builtIn.find(({ name }) => name === strategy)
  if (assignor) return assignor
  const names = builtIn.map(({ name }) => name).join(', ')
  throw new HeddleError('HEDDLE_INVALID_OPTION', `There is no assignor "${strategy}". The built-in ones are ${names}.`)
}
