import { KafkaCode } from '../../cluster/kafka-error.ts'
import { HeddleError, messageOf } from '../../errors.ts'
import type { Assignor, GroupMember } from '../assignors/assignor.ts'
import type { Joined, JoinRequest, Reply, ReplyWith, SyncRequest } from '../coordinator.ts'
import type { GroupConfig } from '../group-config.ts'
import type { Task } from '../task.ts'
import type { TopicWatch } from '../topic-watch.ts'
import { encodeAssignments, findFault, readMembers } from './leader.ts'

/** The coordinator may hold a join or a sync for the longest rebalance timeout of any member. */
const BEYOND_REBALANCE_MS = 5000

/** What a round needs from its member, and reports to it. */
export interface RoundHost {
  readonly config: GroupConfig
  readonly assignors: readonly Assignor[]
  readonly topics: TopicWatch
  joinRequest(): JoinRequest
  joined(result: Joined, assignor: Assignor, sentAt: number): void
  /** For the leader: the partition counts that its assignment rests on. Missing topics have none. */
  leads(partitionCounts: ReadonlyMap<string, number>): void
  synced(assignment: Buffer, sentAt: number, now: number): void
  refused(reply: Reply, now: number): void
  fail(now: number, error: HeddleError): void
}

type Step =
  | { readonly name: 'join' | 'explain' }
  | {
      readonly name: 'look' | 'assign'
      readonly joined: Joined
      readonly assignor: Assignor
      readonly members: GroupMember[]
    }
  | { readonly name: 'sync'; readonly request: SyncRequest }

export function assignorFailure({ name }: Assignor, reason: unknown): HeddleError {
  return new HeddleError('HEDDLE_ASSIGNOR_FAILED', `The assignor "${name}" failed: ${messageOf(reason)}`)
}

/** One pass from JoinGroup to SyncGroup. In between, the leader looks up everyone's topics and assigns. */
export class Round {
  readonly #host: RoundHost
  #step: Step = { name: 'join' }

  constructor(host: RoundHost) {
    this.#host = host
  }

  /** Whether the coordinator may have moved on to a generation that this member has not been told. */
  get joining(): boolean {
    return this.#step.name === 'join'
  }

  next(now: number): Task {
    const { kafka } = this.#host.config
    const timeoutMs = kafka['request.timeout.ms']
    const longMs = Math.max(timeoutMs, kafka['max.poll.interval.ms'] + BEYOND_REBALANCE_MS)
    const step = this.#step
    switch (step.name) {
      case 'join': {
        const done = (reply: ReplyWith<Joined>, at: number): void => this.#joined(reply, now, at)
        return { kind: 'join', input: this.#host.joinRequest(), timeoutMs: longMs, done }
      }
      case 'explain':
        return { kind: 'describeGroup', input: undefined, timeoutMs, done: (group, at) => this.#explain(group, at) }
      case 'look': {
        const topics = [...new Set(step.members.flatMap((member) => member.topics))]
        this.#host.topics.others = topics
        const done = (reply: Reply, at: number): void => {
          if (reply.error === KafkaCode.NONE) this.#step = { ...step, name: 'assign' }
          else this.#host.refused(reply, at)
        }
        return { kind: 'refreshTopics', input: topics, timeoutMs, done }
      }
      case 'assign': {
        const { joined, assignor, members } = step
        const { known, others } = this.#host.topics
        const existing = others.filter((topic) => known.has(topic)).sort()
        const counts = new Map(existing.map((topic) => [topic, known.get(topic)!.partitionCount]))
        this.#host.leads(counts)
        if (joined.skipAssignment) {
          this.#toSync(joined, [])
          return this.next(now)
        }
        return {
          kind: 'assign',
          input: () => assignor.assign(members, counts),
          timeoutMs: kafka['max.poll.interval.ms'],
          done: ({ error, detail, assignment }, at) => {
            const fault = error === KafkaCode.NONE ? findFault(assignment!, members, counts) : detail
            if (fault !== undefined) return this.#host.fail(at, assignorFailure(assignor, fault))
            this.#toSync(joined, encodeAssignments(assignment!, members, assignor.cooperative === true))
          },
        }
      }
      case 'sync':
        return {
          kind: 'sync',
          input: step.request,
          timeoutMs: longMs,
          done: (reply, at) => {
            if (reply.error === KafkaCode.NONE) return this.#host.synced(reply.assignment!, now, at)
            // Not the sync again: a new coordinator may never have heard of this generation.
            this.#step = { name: 'join' }
            this.#refused(reply, at)
          },
        }
    }
  }

  #joined(reply: ReplyWith<Joined>, sentAt: number, now: number): void {
    const joined = reply as Joined
    const assignor = this.#host.assignors.find(({ name }) => name === reply.protocol)
    if (reply.error !== KafkaCode.NONE) this.#refused(reply, now)
    else if (assignor === undefined) this.#explain(reply, now)
    else {
      this.#host.joined(joined, assignor, sentAt)
      if (joined.leader !== joined.memberId) this.#toSync(joined, [])
      else this.#step = { name: 'look', joined, assignor, members: readMembers(joined.members, this.#host.config.log) }
    }
  }

  #toSync({ memberId, generation, protocol }: Joined, assignments: SyncRequest['assignments']): void {
    this.#step = { name: 'sync', request: { memberId, generation, protocol, assignments } }
  }

  #refused(reply: Reply, now: number): void {
    if (reply.error === KafkaCode.INCONSISTENT_GROUP_PROTOCOL) this.#step = { name: 'explain' }
    else this.#host.refused(reply, now)
  }

  /** Kafka reveals only the elected name, not all that the other members offer. */
  #explain({ protocolType, protocol }: { protocolType?: string; protocol?: string }, now: number): void {
    const ours = this.#host.assignors.map(({ name }) => name).join(', ')
    const theirs =
      protocolType && protocolType !== 'consumer'
        ? `is a "${protocolType}" group, not one of consumers`
        : protocol
          ? `uses [${protocol}]`
          : 'did not say which it uses'
    const message = `No assignor in common: this member offers [${ours}], and group "${this.#host.config.groupId}" ${theirs}`
    this.#host.fail(now, new HeddleError('HEDDLE_NO_COMMON_ASSIGNOR', `${message}. See partition.assignment.strategy.`))
  }
}
