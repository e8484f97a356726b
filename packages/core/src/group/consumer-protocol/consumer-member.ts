import { randomUUID } from 'node:crypto'
import { KafkaCode, kafkaErrorName } from '../../cluster/kafka-error.ts'
import type { ConsumerHeartbeatResult, MemberIdentity, Reply, ReplyWith } from '../coordinator.ts'
import type { GroupConfig } from '../group-config.ts'
import type { GroupStatus } from '../group-listener.ts'
import { Member } from '../member.ts'
import type { Slot, Task } from '../task.ts'
import { TargetAssignment } from './target-assignment.ts'

const JOIN_EPOCH = 0
const LEAVE_EPOCH = -1
const LEAVE_STATIC_EPOCH = -2
/** Time for another member to revoke, on top of the heartbeat interval that it takes to hear of it. */
const HAND_OVER_MS = 500
/** Even a heartbeat that took longer than its interval is followed by a gap, in which a waiting commit starts. */
const COMMIT_GAP_MS = 20

const evictions: readonly number[] = [
  KafkaCode.FENCED_MEMBER_EPOCH,
  KafkaCode.UNKNOWN_MEMBER_ID,
  KafkaCode.GROUP_ID_NOT_FOUND,
]

/** A member under KIP-848, where one heartbeat carries everything and the broker assigns. `generation` is its epoch. */
export class ConsumerMember extends Member {
  /** The broker does not run this protocol. The member has ended, and a classic one should take its place. */
  unsupported = false
  readonly #target = new TargetAssignment()
  #intervalMs: number
  #sentTopics: readonly string[] | undefined
  #acknowledgementDue = false
  #changedAt = Number.NEGATIVE_INFINITY
  #everJoined = false
  /** When a join first found its `group.instance.id` taken. */
  #unreleasedSince: number | undefined

  constructor(config: GroupConfig) {
    super(config)
    this.memberId = randomUUID()
    this.#intervalMs = config.kafka['heartbeat.interval.ms']
  }

  status(now: number): GroupStatus {
    const joined = this.generation >= 0
    const stable = joined && !this.holdings.shedding && this.topics.subscribed === this.#sentTopics
    // The broker does not say whether partitions are on their way to a member that has none.
    const mayGetSome = !this.holdings.any && this.#expectant(now)
    return {
      state: stable ? 'stable' : this.#everJoined ? 'joining' : 'connecting',
      settled: stable && !this.ending && this.holdings.idle && !this.topics.awaitsId && !mayGetSome,
      cutOff: this.cutOff,
      generation: this.generation,
      memberId: this.memberId,
      protocol: this.#everJoined ? 'consumer' : undefined,
      leader: false,
      waitingFor: this.heartbeats.trouble ?? this.listenerTrouble ?? this.topics.waitingFor,
    }
  }

  commitRefused(code: number, identity: MemberIdentity, now: number): void {
    if (!this.isCurrent(identity)) return
    if (evictions.includes(code)) this.lose(now, `a commit met ${kafkaErrorName(code)}`, code)
    else if (code === KafkaCode.STALE_MEMBER_EPOCH) this.heartbeats.hasten(now)
  }

  protected get slots(): readonly Slot[] {
    return [this.heartbeats]
  }

  /** When a heartbeat stops giving way to a commit. */
  protected override get alarmAt(): number {
    return this.heartbeats.dueAt + this.#intervalMs / 2
  }

  /** The broker keeps its session timeout to itself, so the client's own stands in for it. */
  protected get sessionMs(): number {
    return Math.max(this.config.kafka['session.timeout.ms'], 2 * this.#intervalMs)
  }

  /** The epoch moves only with a heartbeat, so heartbeats and commits take turns. */
  protected holdsCommits(): boolean {
    return this.heartbeats.task !== undefined
  }

  protected advance(now: number, committing: boolean): void {
    const partitions = this.#target.resolve(this.topics.known)
    if (partitions) this.holdings.moveTo(partitions)
    this.topics.awaitsId = this.#target.incomplete

    const topics = this.topics.subscribed
    const joined = this.generation >= 0
    if (topics === undefined || (!joined && (this.ending || committing || !this.holdings.idle))) return
    if (topics !== this.#sentTopics || (this.#acknowledgementDue && !this.holdings.shedding))
      this.heartbeats.hasten(now)
    if (!this.heartbeats.ready(now) || (committing && now < this.alarmAt)) return

    this.#sentTopics = topics
    if (!this.holdings.shedding) this.#acknowledgementDue = false
    // Every field, every time: the reply then always has the assignment, and a lost reply needs no special care.
    const input = {
      memberId: this.memberId,
      epoch: joined ? this.generation : JOIN_EPOCH,
      topics,
      owned: joined ? this.#target.claims(this.holdings.held) : [],
    }
    const done = (reply: ReplyWith<ConsumerHeartbeatResult>, at: number): void => {
      if (reply.error === KafkaCode.NONE) this.#answered(reply as ConsumerHeartbeatResult, now, at)
      else this.#refused(reply, now, at)
    }
    this.heartbeats.start({ kind: 'consumerHeartbeat', input, timeoutMs: this.heartbeatTimeoutMs, done })
  }

  protected get mayYetEnter(): boolean {
    return this.generation < 0 && this.heartbeats.task !== undefined
  }

  protected leave(timeoutMs: number, done: (reply: Reply) => void): Task | undefined {
    const neverEntered = this.#sentTopics === undefined || (this.failure && !this.#everJoined)
    if (neverEntered || this.#unreleasedSince !== undefined) return undefined
    const epoch = this.keepsPlace ? LEAVE_STATIC_EPOCH : LEAVE_EPOCH
    const input = { memberId: this.memberId, epoch, topics: null, owned: null }
    return { kind: 'consumerHeartbeat', input, timeoutMs, done }
  }

  protected reset(now: number): void {
    this.#target.clear()
    this.heartbeats.cancel()
    this.heartbeats.failed(now)
  }

  /** Whether partitions may be about to arrive from members that are still revoking them. */
  #expectant(now: number): boolean {
    return now < this.#changedAt + this.#intervalMs + HAND_OVER_MS
  }

  #answered({ memberId, epoch, intervalMs, assignment }: ConsumerHeartbeatResult, sentAt: number, now: number): void {
    const first = this.generation < 0
    const newTarget = (assignment !== null || first) && this.#target.set(assignment ?? [])
    if (newTarget || epoch !== this.generation) this.#changedAt = now
    if (newTarget) this.#acknowledgementDue = true
    // The broker's patience runs from the first assignment that takes something away.
    if (!this.holdings.shedding) this.calmAt = sentAt
    this.#everJoined = true
    this.#unreleasedSince = undefined
    this.memberId = memberId || this.memberId
    this.generation = epoch
    this.#intervalMs = intervalMs
    this.renewSession(sentAt)
    const pauseMs = this.heartbeatPauseMs(now - this.#changedAt, intervalMs, this.#expectant(now))
    this.heartbeats.succeeded(Math.max(sentAt + pauseMs, now + COMMIT_GAP_MS))
  }

  /** A process that crashed keeps its id until its session ends. One that keeps it for longer is alive. */
  #awaitsRelease(sentAt: number, now: number): boolean {
    const { groupId, log } = this.config
    if (this.#unreleasedSince === undefined) {
      log.warn({ groupId }, 'Another member holds this group.instance.id; waiting for it to leave or time out')
      this.#unreleasedSince = now
    }
    return sentAt < this.#unreleasedSince + this.sessionMs
  }

  #refused(reply: Reply, sentAt: number, now: number): void {
    const { error } = reply
    if (evictions.includes(error) && (this.generation >= 0 || error !== KafkaCode.GROUP_ID_NOT_FOUND)) {
      this.lose(now, `a heartbeat met ${kafkaErrorName(error)}`, error)
    } else if (error === KafkaCode.UNSUPPORTED_VERSION && !this.#everJoined) {
      this.unsupported = true
      this.ended = true
    } else if (error === KafkaCode.UNRELEASED_INSTANCE_ID && this.#awaitsRelease(sentAt, now)) {
      this.heartbeats.failed(now, 'the last member with this group.instance.id to leave or time out')
    } else if (error === KafkaCode.TOPIC_AUTHORIZATION_FAILED && this.#everJoined) {
      // An ACL can come back. This reply does not name the topic, and metadata does.
      this.topics.slot.hasten(now)
      this.heartbeats.failed(now, this.topics.refusal ?? `the group coordinator: ${kafkaErrorName(error)}`)
    } else {
      this.retryOrFail(this.heartbeats, this.generation < 0 ? 'join' : 'send a heartbeat to', reply, now)
    }
  }
}
