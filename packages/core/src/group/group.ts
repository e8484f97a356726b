import { Committer, type Standing } from '../commit/committer.ts'
import { fetchCommitted } from '../commit/fetch-committed.ts'
import { HeddleError } from '../errors.ts'
import type { TopicPartition } from '../topic-partition.ts'
import { abortable } from '../waits.ts'
import { ClassicMember } from './classic/classic-member.ts'
import { type Clock, systemClock } from './clock.ts'
import { ConsumerMember } from './consumer-protocol/consumer-member.ts'
import type { CommittedOffset, Coordinator, MemberIdentity } from './coordinator.ts'
import type { GroupConfig } from './group-config.ts'
import type { GroupListener, GroupStatus } from './group-listener.ts'
import type { Member } from './member.ts'
import { Membership, type MembershipHost } from './membership.ts'
import type { Subscription } from './subscription.ts'

/** The part of a status that holds whenever there is no membership. */
export const outsideStatus = {
  cutOff: false,
  generation: -1,
  memberId: '',
  protocol: undefined,
  leader: false,
  waitingFor: undefined,
}

/** One client's dealings with a consumer group: membership under either protocol, commits and committed offsets. */
export class Group {
  readonly #host: MembershipHost
  readonly #closed = new AbortController()
  /** For each read of offsets that is being retried, why. */
  readonly #readTroubles = new Map<symbol, string>()
  #subscription: Subscription | undefined
  #membership: Membership | undefined
  #protocol: 'classic' | 'consumer'
  #suspended = false
  #failed = false
  #closing = false

  constructor(config: GroupConfig, coordinator: Coordinator, listener: GroupListener, clock: Clock = systemClock) {
    this.#protocol = config.kafka['group.protocol']
    const committer = new Committer(config, coordinator, clock, {
      standing: (exclusive) => this.#standing(exclusive),
      confirmTopics: (options) => listener.confirmTopics?.(options),
      refused: (code, identity) => this.#tell((member, now) => member.commitRefused(code, identity, now)),
      topicMissing: () => this.#tell(({ topics }, now) => topics.slot.hasten(now)),
      idle: () => this.#membership?.tell(),
    })
    this.#host = { config, coordinator, clock, listener, committer }
  }

  get status(): GroupStatus {
    if (this.#membership) {
      const status = this.#membership.member.status(this.#host.clock.now())
      const [trouble] = this.#readTroubles.values()
      return trouble === undefined ? status : { ...status, waitingFor: `the group's offsets: ${trouble}` }
    }
    if (this.#closing || this.#failed) return { ...outsideStatus, state: 'closed', settled: false }
    if (!this.#subscription) return { ...outsideStatus, state: 'stable', settled: true }
    return { ...outsideStatus, state: 'joining', settled: false, waitingFor: 'the next poll, to join the group again' }
  }

  /** Starts to join, or changes the topics. It ends a suspension, since the caller is evidently back. */
  subscribe(subscription: Subscription): void {
    this.#subscription = subscription
    this.#suspended = false
    if (this.#membership) this.#tell(({ topics }) => topics.subscribe(subscription))
    else this.#join()
  }

  /** Revokes everything and leaves, even as a static member. `signal` cuts it short. */
  unsubscribe(signal?: AbortSignal): Promise<void> {
    this.#subscription = undefined
    this.#suspended = false
    return this.#leave(true, signal)
  }

  /** For a caller that has stopped polling: loses everything and leaves, until `resume`. */
  suspend(): void {
    if (this.#suspended || !this.#membership) return
    this.#suspended = true
    this.#tell((member, now) => member.abandon(now))
  }

  resume(): void {
    if (!this.#suspended) return
    this.#suspended = false
    this.#join()
  }

  /** `read` is called for each attempt, just before it is sent. Without a subscription, commits have no generation. */
  commit<T extends CommittedOffset>(
    read: () => readonly T[],
    acknowledged: (offset: T) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    return this.#host.committer.commit(read, acknowledged, signal)
  }

  /** Resolves once all commits asked for so far have ended, in whatever way. */
  commitsEnded(): Promise<void> {
    return this.#host.committer.drained()
  }

  /** Runs `work` in turn with commits, never during a join, and holds back any join until it settles. */
  withStableMembership<T>(work: (member: MemberIdentity) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#host.committer.exclusively(work, signal)
  }

  /** Waits out open transactions. Partitions with no offset are left out. */
  fetchCommitted(
    partitions: readonly TopicPartition[],
    signal?: AbortSignal,
    timeoutMs = this.#host.config.kafka['default.api.timeout.ms'],
  ): Promise<CommittedOffset[]> {
    const read = Symbol()
    return fetchCommitted(this.#host, partitions, timeoutMs, [signal, this.#closed.signal], (trouble) =>
      this.#readTroubles.set(read, trouble),
    ).finally(() => this.#readTroubles.delete(read))
  }

  /** Revokes everything and leaves. Works at any moment, and more than once; `signal` cuts it short. */
  async close(signal?: AbortSignal): Promise<void> {
    this.#closing = true
    await this.#leave(false, signal)
    if (!this.#subscription) await abortable(this.commitsEnded(), signal).catch(() => {})
    const reason = new HeddleError('HEDDLE_INVALID_STATE', 'The consumer is closed')
    this.#closed.abort(reason)
    this.#host.committer.close(reason)
  }

  #tell(news: (member: Member, now: number) => void): void {
    const membership = this.#membership
    membership?.tell((now) => news(membership.member, now))
  }

  #join(): void {
    const subscription = this.#subscription
    if (this.#membership || !subscription || this.#suspended || this.#closing || this.#failed) return
    const { config, committer } = this.#host
    const member = this.#protocol === 'consumer' ? new ConsumerMember(config) : new ClassicMember(config)
    const membership = new Membership(this.#host, member)
    this.#membership = membership
    void membership.ended.then(() => {
      this.#membership = undefined
      this.#failed ||= member.failure !== undefined
      if (member instanceof ConsumerMember && member.unsupported) {
        config.log.warn({ groupId: config.groupId }, 'The broker does not offer group.protocol=consumer; using classic')
        this.#protocol = 'classic'
      }
      this.#join()
      committer.wake()
    })
    membership.tell(() => member.topics.subscribe(subscription))
  }

  async #leave(releaseInstance: boolean, signal: AbortSignal | undefined): Promise<void> {
    const membership = this.#membership
    if (!membership) return
    membership.stop(releaseInstance)
    await abortable(membership.ended, signal).catch(() => {
      membership.hurry()
      return membership.ended
    })
  }

  #standing(exclusive: boolean): Standing {
    if (this.#membership) {
      // After a freeze, this is where a session that has run out is noticed before anything is sent.
      this.#membership.tell()
      return this.#membership.member.standing(exclusive)
    }
    if (this.#subscription) return 'outside'
    return { groupId: this.#host.config.groupId, generation: -1, memberId: '', instanceId: null }
  }
}
