import { State } from '../protocol/chunk-states.ts'
import { reportError } from '../protocol/error-report.ts'
import type { Assignment } from '../schedule/assignment.ts'
import type { EndProbe } from './end-probe.ts'
import type { BlockingRecord, Health, PartitionActivity, PartitionStatus, ProcessorStatus } from './processor-status.ts'

const SLOW_MS = 10_000

type Diagnosis = Pick<PartitionStatus, 'activity' | 'waitingFor' | 'blocking'>

/** `hasLeftovers`: handlers from an earlier pass over the partition are still running. */
export function partitionStatus(assignment: Assignment, ends: EndProbe, hasLeftovers: boolean): PartitionStatus {
  const { owned, pass, watch } = assignment
  const finished = pass.lowest(State.finished)
  const end = ends.endOf(owned)
  const lag = finished === undefined || end === undefined ? undefined : Math.max(Number(end - finished), 0)
  const atEnd = finished !== undefined && finished >= (pass.ceiling('end') ?? Infinity)
  const hasWork = !atEnd && (lag !== 0 || !pass.progress.idle || owned.waitingFor !== undefined)
  watch.look(pass.progress, finished, hasWork && !pass.ceilings.has('pause'))
  return {
    topic: owned.topic,
    partition: owned.partition,
    ...diagnose(assignment, finished, hasWork, hasLeftovers),
    committed: pass.ledger.offset,
    finished,
    end,
    lag,
    bufferedBytes: owned.bufferedBytes,
  }
}

function diagnose(
  assignment: Assignment,
  lowest: bigint | undefined,
  hasWork: boolean,
  hasLeftovers: boolean,
): Diagnosis {
  const { owned, pass, watch, unreadable } = assignment
  const since = watch.stillSince
  const say = (activity: PartitionActivity, waitingFor?: string, blocking?: BlockingRecord): Diagnosis => ({
    activity,
    waitingFor,
    blocking,
  })
  const error = assignment.truncation ?? owned.error
  const halt = unreadable ?? (error && { offset: lowest ?? -1n, error: reportError(error) })
  if (halt !== undefined) {
    const remedy =
      halt.error.code === 'HEDDLE_AUTHORIZATION' ? 'an ACL that allows reading it' : 'a seek past the cause'
    return say('blocked', remedy, { ...halt, attempts: 0, since })
  }
  const { trouble } = watch
  const failing = trouble && {
    offset: trouble.offset,
    attempts: trouble.attempt,
    since: trouble.since,
    error: trouble.error,
  }
  if (trouble !== undefined && trouble.outcome !== 'retry')
    return say('blocked', 'a record that keeps failing', failing)
  if (pass.ceilings.has('pause')) return say('paused', 'resume()', failing)
  if (failing !== undefined) return say('retrying', 'a retry', failing)
  if (!hasWork) return say('idle')
  const open = pass.progress.lowest()
  if (watch.stillForMs < SLOW_MS) return say('working', open === undefined ? owned.waitingFor : undefined)
  if (pass.ceilings.has('assigning')) return say('slow', 'onPartitionsAssigned')
  if (open === undefined) return say('slow', owned.waitingFor ?? 'a fetch')
  const reason = hasLeftovers ? 'a handler from before the last rebalance to return' : reasonAt(assignment, open)
  return say('slow', reason, { offset: open, attempts: 0, since, error: undefined })
}

function reasonAt({ pass }: Assignment, offset: bigint): string {
  const state = pass.progress.stateOf(offset)
  if (state === State.running) return 'the handler'
  if (state === State.handled) return 'its outputs to be acknowledged, or its finishAfter'
  if (state === State.overtaken) return 'its dead letter to be written'
  if (state === State.failed) return 'its dead letter to be written, or a retry of its batch'
  if (pass.ceilings.has('drain') || pass.broken) return 'running handlers to finish'
  if (offset >= (pass.ceiling('committed') ?? Infinity)) return 'a commit'
  return 'a free thread, the concurrency or rate limit, or room for outputs'
}

const worstFirst = ['blocked', 'retrying', 'slow', 'working'] as const

export function healthOf({ state, group, partitions, threads, waitingFor }: ProcessorStatus): Health {
  const troubled = partitions.filter(({ activity }) => activity === 'blocked' || activity === 'slow')
  return {
    live: state !== 'stopped' && state !== 'failed',
    ready: state === 'running' && group.state !== 'connecting' && group.state !== 'closed',
    activity: worstFirst.find((activity) => partitions.some((each) => each.activity === activity)) ?? 'idle',
    problems: [
      ...(waitingFor === undefined ? [] : [`Waiting for ${waitingFor}`]),
      ...threads.filter((each) => each.state === 'unresponsive').map(({ thread }) => `Thread ${thread} is blocked`),
      ...troubled.map(describe),
    ],
  }
}

function describe({ topic, partition, activity, waitingFor, blocking }: PartitionStatus): string {
  const at = blocking === undefined ? '' : ` at offset ${blocking.offset}`
  return `${topic}-${partition} is ${activity}${at}: ${blocking?.error?.message ?? `waiting for ${waitingFor}`}`
}
