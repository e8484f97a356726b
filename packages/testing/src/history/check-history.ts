import { partitionName } from '@heddle/core/topic-partition'
import { checkOptions, flag, oneOf, whole } from '../option-rules.ts'
import type { Check, Guarantees } from './checks/check.ts'
import { commitOrder } from './checks/commit-order.ts'
import { lost, unseen } from './checks/completeness.ts'
import { abortedRead, changedBytes } from './checks/contents.ts'
import { order } from './checks/order.ts'
import { repeats } from './checks/repeats.ts'
import type { HistoryEvent } from './events.ts'
import { indexHistory } from './index-history.ts'
import { NEVER } from './partition-history.ts'

const checks = { lost, unseen, abortedRead, changedBytes, order, repeats, commitOrder } satisfies Record<string, Check>
const EXAMPLES_PER_CHECK = 10

export type CheckName = keyof typeof checks

export interface Violation {
  readonly check: CheckName
  readonly message: string
}

export interface HistoryReport {
  readonly ok: boolean
  /** Acknowledged records, and how many records a handler succeeded on. A history with none proves nothing. */
  readonly produced: number
  readonly handled: number
  /** All that each check found, with what the delivery mode permits, such as repeats after a crash. */
  readonly counts: Record<CheckName, number>
  /** The part of `counts` that breaks a guarantee. */
  readonly violated: Record<CheckName, number>
  /** The first ten of each check. */
  readonly violations: Violation[]
}

const rules = {
  ordering: oneOf('partition', 'key', 'none'),
  delivery: oneOf('at-least-once', 'at-most-once', 'exactly-once'),
  drained: flag,
  maxLostPerCrash: whole(0),
  expectsOutputs: flag,
}

/** Judges a run by its events, in any order. The defaults are a processor's, for a run that was drained. */
export function checkHistory(events: Iterable<HistoryEvent>, options: Partial<Guarantees> = {}): HistoryReport {
  checkOptions(options, rules, 'The history checker')
  const partitions = indexHistory(events)
  const { ordering = 'partition', delivery = 'at-least-once', drained = true, maxLostPerCrash = NEVER } = options
  const { expectsOutputs = delivery === 'exactly-once' && partitions.some(({ outputs }) => outputs.length > 0) } =
    options
  const guarantees = { ordering, delivery, drained, maxLostPerCrash, expectsOutputs }

  const counts = {} as Record<CheckName, number>
  const violated = {} as Record<CheckName, number>
  const violations: Violation[] = []
  for (const check of Object.keys(checks) as CheckName[]) {
    counts[check] = violated[check] = 0
    for (const partition of partitions) {
      for (const { offset, problem, allowed } of checks[check].find(partition, guarantees)) {
        counts[check]++
        if (allowed || ++violated[check] > EXAMPLES_PER_CHECK) continue
        violations.push({ check, message: `Offset ${offset} of ${partitionName(partition)} ${problem}.` })
      }
    }
  }
  const records = partitions.flatMap((partition) => partition.records)
  const produced = records.filter((record) => record.produced && !record.aborted).length
  const handled = records.filter((record) => record.handledAt !== NEVER).length
  return { ok: violations.length === 0, produced, handled, counts, violated, violations }
}
