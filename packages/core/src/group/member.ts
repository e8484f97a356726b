import { isRetriableCode, KafkaCode, KafkaError, kafkaErrorName } from '../cluster/kafka-error.ts'
import type { Standing } from '../commit/committer.ts'
import { HeddleError } from '../errors.ts'
import type { MemberIdentity, Reply } from './coordinator.ts'
import type { GroupConfig } from './group-config.ts'
import type { GroupStatus } from './group-listener.ts'
import { Holdings } from './holdings.ts'
import { type ListenerCall, Slot, type Task } from './task.ts'
import { TopicWatch } from './topic-watch.ts'

/**
 * In shares of the rebalance timeout: until when a listener may run, and what it gets even if that time has passed.
 * The others leave room for a revocation to follow them, and that leaves room to join in time.
 */
export const listenerShares: Record<ListenerCall, { until: number; atLeast: number }> = {
  assigned: { until: 0.7, atLeast: 0.03 },
  lost: { until: 0.7, atLeast: 0.03 },
  revoked: { until: 0.9, atLeast: 0.1 },
}
const LEAVE_TIMEOUT_MS = 5000
/** How long a stop waits for a reply without which its leave might miss. */
const LAST_REPLY_MS = 2000
const QUICKEST_HEARTBEAT_MS = 50
const EXPECTANT_HEARTBEAT_MS = 200

/** What a member wants now. A task that was in the last plan and is not in this one is abandoned. */
export interface Plan {
  readonly tasks: readonly Task[]
  /** When to ask again if nothing else happens. */
  readonly wakeAt: number
}

/**
 * The decisions of one membership, from its first join to its leave, without I/O or a clock. This class has what both
 * group protocols share: holding partitions, the session, and stopping.
 */
export abstract class Member {
  readonly topics: TopicWatch
  failure: HeddleError | undefined
  /** It holds nothing, has left, and wants nothing more. */
  ended = false
  protected readonly config: GroupConfig
  protected readonly holdings = new Holdings()
  protected readonly heartbeats: Slot
  protected memberId = ''
  protected generation = -1
  protected ending: { readonly since: number; readonly releaseInstance: boolean } | undefined
  /** No rebalance had begun by then, so the group's patience runs from here at the earliest. */
  protected calmAt = Number.NEGATIVE_INFINITY
  /** Kept apart from the slots' troubles, which a lost session clears while the outage goes on. */
  protected cutOff = false
  #sessionEndsAt = Number.NEGATIVE_INFINITY
  #farewell: Task | undefined

  constructor(config: GroupConfig) {
    this.config = config
    this.topics = new TopicWatch(config)
    this.heartbeats = new Slot(config)
  }

  /** Starts the protocol's own tasks. */
  protected abstract advance(now: number, committing: boolean): void
  protected abstract get slots(): readonly Slot[]
  protected abstract get sessionMs(): number
  /** Whether it must wait for the next generation. */
  protected abstract holdsCommits(exclusive: boolean): boolean
  /** Whether a request in flight could put this member in the group behind the back of a leave sent now. */
  protected abstract get mayYetEnter(): boolean
  /** The request that leaves the group, if one is needed. */
  protected abstract leave(timeoutMs: number, done: (reply: Reply) => void): Task | undefined
  /** Starts over, without a generation. */
  protected abstract reset(now: number, code: number | undefined): void
  abstract commitRefused(code: number, identity: MemberIdentity, now: number): void
  abstract status(now: number): GroupStatus

  /** `committing` says that a commit or a transaction is in flight, under the present generation. */
  plan(now: number, committing: boolean): Plan {
    if (this.#outstays(now)) this.lose(now, `no heartbeat succeeded for ${this.sessionMs} ms`)
    this.holdings.advance((call) => this.#listenerMs(call, now))
    if (this.ending && this.holdings.idle && !this.#farewell && !this.ended) this.#sayFarewell(now)
    if (this.ended) return { tasks: [], wakeAt: Number.POSITIVE_INFINITY }
    if (this.#farewell) return { tasks: [this.#farewell], wakeAt: Number.POSITIVE_INFINITY }

    const slots = this.failure ? [] : [this.topics.slot, ...this.slots]
    if (!this.failure) {
      this.advance(now, committing)
      if (this.failure || this.#outstays(now)) return this.plan(now, committing)
      this.topics.advance(now)
      this.holdings.advance((call) => this.#listenerMs(call, now))
    }
    const times = [this.#sessionEndsAt, this.#lastReplyAt, this.alarmAt, ...slots.map((slot) => slot.dueAt)]
    return {
      tasks: [this.holdings.call, ...slots.map((slot) => slot.task)].filter((task) => task !== undefined),
      wakeAt: Math.min(...times.filter((time) => time > now)),
    }
  }

  /** `exclusive` work, unlike a commit, cannot simply be sent again if the generation has passed. */
  standing(exclusive: boolean): Standing {
    if (this.generation < 0 || this.holdings.losing || this.#farewell || this.ended) return 'outside'
    if (this.holdsCommits(exclusive)) return 'wait'
    const { groupId, kafka } = this.config
    const instanceId = kafka['group.instance.id'] ?? null
    return { groupId, generation: this.generation, memberId: this.memberId, instanceId }
  }

  /** Revokes everything, then leaves. A static member keeps its place in the group unless `releaseInstance`. */
  stop(now: number, releaseInstance: boolean): void {
    this.ending ??= { since: now, releaseInstance }
    this.holdings.close()
  }

  /** Loses everything, then leaves. */
  abandon(now: number): void {
    this.holdings.loseAll()
    this.stop(now, false)
  }

  fail(now: number, error: HeddleError): void {
    this.failure ??= error
    this.abandon(now)
  }

  protected lose(now: number, reason: string, code?: number): void {
    const { groupId, log } = this.config
    if (this.generation >= 0) {
      const fields = { groupId, generation: this.generation, partitions: this.holdings.held.length, reason }
      log.warn(fields, 'Lost membership of the group')
    }
    this.holdings.loseAll()
    this.generation = -1
    this.reset(now, code)
  }

  /** Counts from when the request was sent: its reply may have waited in a socket while the process was frozen. */
  protected renewSession(sentAt: number): void {
    this.#sessionEndsAt = Math.max(this.#sessionEndsAt, sentAt + this.sessionMs)
    this.cutOff = false
  }

  /** A time at which `advance` has something to decide, apart from those of the slots. */
  protected get alarmAt(): number {
    return Number.POSITIVE_INFINITY
  }

  protected get keepsPlace(): boolean {
    return this.config.kafka['group.instance.id'] !== undefined && !this.ending?.releaseInstance
  }

  /** Short enough that a silent connection can be replaced within the session. */
  protected get heartbeatTimeoutMs(): number {
    return Math.min(this.config.kafka['request.timeout.ms'], this.sessionMs / 2)
  }

  /** Just after a change more is likely to follow, so heartbeats start out quick and slow down to `intervalMs`. */
  protected heartbeatPauseMs(sinceChangeMs: number, intervalMs: number, expectant: boolean): number {
    const longestMs = expectant ? Math.min(intervalMs, EXPECTANT_HEARTBEAT_MS) : intervalMs
    return Math.min(Math.max(sinceChangeMs / 2, QUICKEST_HEARTBEAT_MS), longestMs)
  }

  /** The reaction to an error that has none of its own. */
  protected retryOrFail(slot: Slot, action: string, { error, detail }: Reply, now: number): void {
    if (!isRetriableCode(error)) {
      this.fail(now, this.refusal(action, { error, detail }))
      return
    }
    const reason = error === KafkaCode.NETWORK_EXCEPTION ? detail : kafkaErrorName(error)
    this.config.log.debug({ groupId: this.config.groupId, reason }, `Could not ${action} the group; trying again`)
    this.cutOff = true
    slot.failed(now, `the group coordinator: ${reason}`)
  }

  protected refusal(action: string, { error, detail }: Reply): HeddleError {
    const { groupId, kafka } = this.config
    if (error === KafkaCode.FENCED_INSTANCE_ID || error === KafkaCode.UNRELEASED_INSTANCE_ID) {
      const message = `Another member of group "${groupId}" has the group.instance.id "${kafka['group.instance.id']}"`
      return new HeddleError('HEDDLE_FENCED', `${message}: ${kafkaErrorName(error)}`)
    }
    const hint =
      error === KafkaCode.INVALID_SESSION_TIMEOUT
        ? `session.timeout.ms=${kafka['session.timeout.ms']} is outside the broker's ` +
          'group.min.session.timeout.ms and group.max.session.timeout.ms'
        : detail
    return new KafkaError(error, `${action} group "${groupId}"`, hint)
  }

  protected isCurrent({ generation, memberId }: Pick<MemberIdentity, 'generation' | 'memberId'>): boolean {
    return generation === this.generation && memberId === this.memberId
  }

  protected get listenerTrouble(): string | undefined {
    return this.holdings.call && `the listener for ${this.holdings.call.kind} partitions`
  }

  get #lastReplyAt(): number {
    return (this.ending?.since ?? Number.POSITIVE_INFINITY) + LAST_REPLY_MS
  }

  #outstays(now: number): boolean {
    return now >= this.#sessionEndsAt && this.holdings.any
  }

  #listenerMs(call: ListenerCall, now: number): number {
    const rebalanceMs = this.config.kafka['max.poll.interval.ms']
    const { until, atLeast } = listenerShares[call]
    return Math.max(this.calmAt + rebalanceMs * until - now, rebalanceMs * atLeast)
  }

  #sayFarewell(now: number): void {
    const { groupId, log } = this.config
    if (this.mayYetEnter && !this.failure && now < this.#lastReplyAt) return
    this.#farewell = this.leave(LEAVE_TIMEOUT_MS, ({ error, detail }) => {
      this.ended = true
      if (error === KafkaCode.NONE) log.debug({ groupId }, 'Left the group')
      else if (error !== KafkaCode.UNKNOWN_MEMBER_ID) {
        const reason = detail ?? kafkaErrorName(error)
        log.warn({ groupId, reason }, 'Could not leave the group, which will notice after the session timeout')
      }
    })
    this.ended = this.#farewell === undefined
  }
}
