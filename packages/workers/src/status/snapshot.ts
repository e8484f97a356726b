import { byName } from '@heddle/core/topic-partition'
import type { Engine } from '../engine.ts'
import { partitionStatus } from './partition-status.ts'
import type { ProcessorState, ProcessorStatus } from './processor-status.ts'

export function snapshot(engine: Engine, state: ProcessorState, uptimeMs: number): ProcessorStatus {
  const { plan, pool, ownership, reporter, leftovers, endProbe } = engine
  const { groupId, ordering, delivery, maxBufferedBytes } = plan.settings
  const { group } = engine.source
  const assignments = [...ownership.assignments.values()]
  const partitions = assignments
    .map((assignment) => partitionStatus(assignment, endProbe, leftovers.has(assignment.name)))
    .sort(byName)
  return {
    state,
    groupId,
    group: {
      state: group.cutOff ? 'connecting' : group.state,
      generation: group.generation,
      memberId: group.memberId,
      protocol: group.protocol,
    },
    waitingFor:
      group.waitingFor ??
      engine.outputs.waitingFor ??
      engine.commits.waitingFor ??
      pool.slots.find((slot) => slot.waitingFor)?.waitingFor,
    ordering,
    delivery,
    concurrency: engine.tuning.concurrency,
    uptimeMs,
    totals: reporter.totals,
    lag: partitions.reduce((sum, { lag }) => sum + (lag ?? 0), 0),
    remaining: ownership.ends?.remaining(assignments),
    bufferedBytes: partitions.reduce((sum, { bufferedBytes }) => sum + bufferedBytes, 0),
    maxBufferedBytes,
    handlerTime: engine.metrics.handlerTime,
    partitions,
    threads: pool.slots.map((slot) => slot.status),
    rebalances: [...reporter.rebalances],
  }
}
