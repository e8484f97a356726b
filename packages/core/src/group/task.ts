import { backoffMs } from '../cluster/retry.ts'
import type { TopicPartition } from '../topic-partition.ts'
import type { Assignment } from './assignors/assignor.ts'
import type { Coordinator, Reply, ReplyWith } from './coordinator.ts'
import type { GroupConfig } from './group-config.ts'

type Request = 'join' | 'sync' | 'heartbeat' | 'leave' | 'consumerHeartbeat' | 'refreshTopics'
export type ListenerCall = 'assigned' | 'revoked' | 'lost'

interface TaskOf<Kind, Input, Result> {
  readonly kind: Kind
  readonly input: Input
  /** After this, the task is abandoned and `done` gets a reply that says so. */
  readonly timeoutMs: number
  done(result: Result, now: number): void
}

type RequestTask = {
  [Kind in Request]: TaskOf<Kind, Parameters<Coordinator[Kind]>[0], Awaited<ReturnType<Coordinator[Kind]>>>
}[Request]

/** Something that a member wants done: a request, a call of the listener, or a run of an assignor. */
export type Task =
  | RequestTask
  | TaskOf<'describeGroup', undefined, Awaited<ReturnType<Coordinator['describeGroup']>>>
  | TaskOf<'assign', () => Assignment | Promise<Assignment>, ReplyWith<{ assignment: Assignment }>>
  | TaskOf<ListenerCall, readonly TopicPartition[], Reply>

/** A place for one task at a time, and the time at which the next may start. */
export class Slot {
  task: Task | undefined
  dueAt = Number.NEGATIVE_INFINITY
  /** In a row. */
  failures = 0
  /** Why the last task failed, if it did. */
  trouble: string | undefined
  readonly #config: GroupConfig

  constructor(config: GroupConfig) {
    this.#config = config
  }

  ready(now: number): boolean {
    return this.task === undefined && now >= this.dueAt
  }

  start(task: Task): void {
    const done = (result: Reply, now: number): void => {
      this.task = undefined
      task.done(result, now)
    }
    this.task = { ...task, done }
  }

  succeeded(nextAt: number): void {
    this.failures = 0
    this.trouble = undefined
    this.dueAt = nextAt
  }

  failed(now: number, trouble?: string): void {
    this.trouble = trouble
    this.dueAt = now + backoffMs(this.#config, this.failures++)
  }

  /** Brings the next task forward, unless it is waiting out a failure. */
  hasten(now: number): void {
    if (this.failures === 0) this.dueAt = Math.min(this.dueAt, now)
  }

  /** Abandons the task: its `done` will not be called. */
  cancel(): void {
    this.task = undefined
  }
}
