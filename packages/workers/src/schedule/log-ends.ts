import { HeddleError } from '@heddle/core/errors'
import type { ChunkSource } from '@heddle/core/source/chunk-source'
import { type PartitionOffset, partitionName, type TopicPartition, topicsOf } from '@heddle/core/topic-partition'
import { State } from '../protocol/chunk-states.ts'
import type { Assignment } from './assignment.ts'

/** Longer than a leader's election takes. */
const QUIET_MS = 5000

type Source = Pick<ChunkSource, 'listOffsets' | 'group' | 'cluster'>

/** Under `untilEnd`: each partition's end when this member first met it, past which nothing is handled. */
export class LogEnds {
  /** Set if the stop at the end left a record unfinished after all. */
  shortfall: HeddleError | undefined
  readonly #source: Source
  readonly #ends = new Map<string, bigint>()
  #reached = false

  constructor(source: Source) {
    this.#source = source
  }

  async apply(assignments: readonly Assignment[]): Promise<void> {
    const unknown = assignments.filter(({ name }) => !this.#ends.has(name)).map(({ owned }) => owned)
    const found = unknown.length === 0 ? [] : await this.#lookUp(unknown)
    for (const end of found) this.#ends.set(partitionName(end), end.offset)
    for (const { pass, name } of assignments) pass.limit('end', this.#ends.get(name))
  }

  /** Handled is enough, because a handler that buffers may flush only when it is told of the stop. */
  reached(assignments: Iterable<Assignment>): boolean {
    const short = (assignment: Assignment): boolean =>
      assignment.changing || assignment.pass.broken || this.#left(assignment, State.handled) !== 0
    this.#reached ||= this.#source.group.settled && ![...assignments].some(short)
    return this.#reached
  }

  /** Drops what finished partitions have fetched past their ends, which would keep the budget from those that lag. */
  shed(assignments: Iterable<Assignment>): void {
    for (const assignment of assignments) {
      const { endOffset = 0n, bufferedBytes } = assignment.owned
      const end = this.#ends.get(assignment.name)
      if (end === undefined || endOffset <= end || bufferedBytes === 0) continue
      if (this.#left(assignment, State.finished) === 0 && !assignment.changing) void assignment.restart()
    }
  }

  remaining(assignments: Iterable<Assignment>): number | undefined {
    const left = [...assignments].map((assignment) => this.#left(assignment, State.finished))
    return left.length === 0 || left.includes(undefined) ? undefined : left.reduce((sum, each) => sum! + each!)
  }

  released({ name, pass }: Assignment): void {
    const end = this.#ends.get(name) ?? 0n
    const lowest = pass.progress.lowest() ?? end
    if (!this.#reached || lowest >= end) return
    const message = `The record at offset ${lowest} of ${name} was handled, but its outputs or finishAfter did not finish.`
    this.shortfall ??= new HeddleError('HEDDLE_UNCLEAN_STOP', message)
  }

  #lookUp(partitions: readonly TopicPartition[]): Promise<PartitionOffset[]> {
    let reason = 'A broker has not answered'
    const timer = setTimeout(() => {
      const fields = { topics: topicsOf(partitions), reason }
      this.#source.cluster.config.log.warn(fields, 'Waiting to learn where the log ends, which untilEnd needs first')
    }, QUIET_MS)
    const onRetry = ({ message }: HeddleError): void => {
      reason = message
    }
    return this.#source.listOffsets(partitions, 'latest', undefined, onRetry).finally(() => clearTimeout(timer))
  }

  #left({ name, pass }: Assignment, state: number): number | undefined {
    const end = this.#ends.get(name)
    const lowest = pass.lowest(state)
    return end === undefined || lowest === undefined ? undefined : Math.max(Number(end - lowest), 0)
  }
}
