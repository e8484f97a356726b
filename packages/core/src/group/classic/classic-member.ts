import { KafkaCode, kafkaErrorName } from '../../cluster/kafka-error.ts'
import { HeddleError } from '../../errors.ts'
import { type TopicPartition, topicsOf } from '../../topic-partition.ts'
import type { Assignor } from '../assignors/assignor.ts'
import { resolveAssignor } from '../assignors/built-in.ts'
import type { Joined, JoinRequest, MemberIdentity, Reply } from '../coordinator.ts'
import type { GroupConfig } from '../group-config.ts'
import type { GroupStatus } from '../group-listener.ts'
import { Member } from '../member.ts'
import { without } from '../partition-sets.ts'
import { Slot, type Task } from '../task.ts'
import { decodeAssignment, encodeSubscription } from './member-metadata.ts'
import { assignorFailure, Round, type RoundHost } from './round.ts'

/** How long a newcomer that got nothing supposes that another client's leader has a second round in mind. */
const UNTOLD_FOLLOW_UP_MS = 1000

const evictions: readonly number[] = [
  KafkaCode.ILLEGAL_GENERATION,
  KafkaCode.UNKNOWN_MEMBER_ID,
  KafkaCode.GROUP_ID_NOT_FOUND,
]

/**
 * A member under JoinGroup, SyncGroup and Heartbeat. It never joins while it is revoking. The coordinator cannot move
 * to the next generation without it, so a revocation's commit is accepted however rebalances overlap.
 */
export class ClassicMember extends Member {
  readonly #host: RoundHost
  readonly #rounds: Slot
  #round: Round | undefined
  /** Why it must join again. */
  #rejoin: string | undefined = 'starting'
  #committing = false
  #elected: Assignor | undefined
  #joinedTopics: readonly string[] | undefined
  /** The topics for which it has already asked once to be rid of strays. */
  #complainedAbout: readonly string[] | undefined
  #previous: { partitions: readonly TopicPartition[]; generation: number } | undefined
  #leading: { partitionCounts: ReadonlyMap<string, number>; checked?: unknown } | undefined
  #syncedAt = Number.NEGATIVE_INFINITY
  #followUpUntil = Number.NEGATIVE_INFINITY

  constructor(config: GroupConfig) {
    super(config)
    this.#rounds = new Slot(config)
    this.#host = {
      config,
      assignors: (config.kafka['partition.assignment.strategy'] as (string | Assignor)[]).map(resolveAssignor),
      topics: this.topics,
      joinRequest: () => this.#joinRequest(),
      joined: (result, assignor, sentAt) => this.#joined(result, assignor, sentAt),
      leads: (partitionCounts) => {
        this.#leading = { partitionCounts }
      },
      synced: (assignment, sentAt, now) => this.#synced(assignment, sentAt, now),
      refused: (reply, now) => this.#roundRefused(reply, now),
      fail: (now, error) => this.fail(now, error),
    }
  }

  status(now: number): GroupStatus {
    const stable = !this.#round && !this.#rejoin
    const rebalancing =
      this.#round && (this.cutOff ? 'the group coordinator to answer' : 'the group to finish rebalancing')
    const heldUp = this.#rejoin && this.#committing ? 'a commit to end, to join the group again' : undefined
    return {
      state: stable ? 'stable' : this.memberId === '' && !this.#previous ? 'connecting' : 'joining',
      settled: stable && !this.ending && this.holdings.idle && now >= this.#followUpUntil,
      cutOff: this.cutOff,
      generation: this.generation,
      memberId: this.memberId,
      protocol: this.#elected?.name,
      leader: this.#leading !== undefined,
      waitingFor:
        this.#rounds.trouble ??
        this.heartbeats.trouble ??
        this.listenerTrouble ??
        rebalancing ??
        heldUp ??
        this.topics.waitingFor,
    }
  }

  commitRefused(code: number, identity: MemberIdentity, now: number): void {
    if (!this.isCurrent(identity) || this.#round) return
    if (evictions.includes(code)) this.lose(now, `a commit met ${kafkaErrorName(code)}`, code)
    else if (code === KafkaCode.FENCED_INSTANCE_ID) this.fail(now, this.refusal('commit for', { error: code }))
    // A refused commit is no reason to join again. The heartbeat will say.
    else if (code === KafkaCode.REBALANCE_IN_PROGRESS) this.heartbeats.hasten(now)
  }

  protected get slots(): readonly Slot[] {
    return [this.#rounds, this.heartbeats]
  }

  protected get sessionMs(): number {
    return this.config.kafka['session.timeout.ms']
  }

  protected holdsCommits(exclusive: boolean): boolean {
    // Until the slowest member has joined, the old generation still counts. That member may be waiting for this caller.
    return this.#round !== undefined && (exclusive || !this.#round.joining)
  }

  protected advance(now: number, committing: boolean): void {
    this.#committing = committing
    // While a join is pending the session is safe. Heartbeats then only tell a member with partitions if it is cut off.
    const needsHeartbeats = this.generation >= 0 && (!this.#round?.joining || this.holdings.any)
    if (needsHeartbeats && this.heartbeats.ready(now)) this.#sendHeartbeat(now)
    if (!this.#round && !this.ending) this.#considerJoining(committing)
    // On the way out, a round goes on only so that the last commit can land.
    if (this.ending && !this.holdings.any) return
    if (!this.#round || !this.#rounds.ready(now) || this.holdings.losing) return
    try {
      this.#rounds.start(this.#round.next(now))
    } catch (error) {
      if (!(error instanceof HeddleError)) throw error
      this.fail(now, error)
    }
  }

  /** The id that a first join is given holds up the group's next rebalance until it joins or leaves. */
  protected get mayYetEnter(): boolean {
    return this.memberId === '' && this.#rounds.task !== undefined && !this.keepsPlace
  }

  protected leave(timeoutMs: number, done: (reply: Reply) => void): Task | undefined {
    return this.keepsPlace || this.memberId === ''
      ? undefined
      : { kind: 'leave', input: this.memberId, timeoutMs, done }
  }

  protected reset(now: number, code: number | undefined): void {
    if (code === KafkaCode.UNKNOWN_MEMBER_ID) this.memberId = ''
    this.#round = undefined
    this.#rounds.cancel()
    // Without a pause, a coordinator that refuses every round would be asked without end.
    if (code !== undefined) this.#rounds.failed(now)
    this.heartbeats.cancel()
    this.heartbeats.succeeded(now)
    this.#leading = undefined
    this.#rejoin = 'membership was lost'
  }

  #considerJoining(committing: boolean): void {
    const { subscribed } = this.topics
    if (subscribed === undefined) return
    if (subscribed !== this.#joinedTopics) this.#rejoin ??= 'the subscribed topics changed'
    if (this.#partitionsChanged()) this.#rejoin ??= 'topics or partitions were added or removed'
    if (this.#rejoin === undefined || !this.holdings.idle) return
    const keeps = new Set(this.#elected?.cooperative ? subscribed : [])
    this.holdings.keepOnly(({ topic }) => keeps.has(topic))
    if (!this.holdings.idle || committing) return
    this.config.log.debug({ groupId: this.config.groupId, reason: this.#rejoin }, 'Joining the group')
    this.#round = new Round(this.#host)
  }

  #partitionsChanged(): boolean {
    const { known, others } = this.topics
    const leading = this.#leading
    if (!leading || leading.checked === known) return false
    leading.checked = known
    return others.some((topic) => known.get(topic)?.partitionCount !== leading.partitionCounts.get(topic))
  }

  #joinRequest(): JoinRequest {
    const topics = this.topics.subscribed!
    this.#joinedTopics = topics
    this.#rejoin = undefined
    const owned = this.holdings.held
    const rack = this.config.kafka['client.rack'] ?? null
    const protocols = this.#host.assignors.map((assignor) => {
      try {
        const userData = assignor.userData?.(this.#previous)
        return {
          name: assignor.name,
          metadata: encodeSubscription(assignor, { topics, owned, generation: this.generation, rack }, userData),
        }
      } catch (error) {
        throw assignorFailure(assignor, error)
      }
    })
    return { memberId: this.memberId, protocols }
  }

  #joined({ memberId, generation }: Joined, assignor: Assignor, sentAt: number): void {
    this.memberId = memberId
    this.generation = generation
    this.#elected = assignor
    this.#leading = undefined
    this.topics.others = []
    this.renewSession(sentAt)
    if (assignor.cooperative || !this.holdings.any) return
    const fields = { groupId: this.config.groupId, protocol: assignor.name }
    this.config.log.warn(fields, 'The group changed to an eager assignor, so uncommitted records may be read again')
    this.holdings.loseAll()
  }

  #synced(bytes: Buffer, sentAt: number, now: number): void {
    const { groupId, kafka, log } = this.config
    let assignment: ReturnType<typeof decodeAssignment>
    try {
      assignment = decodeAssignment(bytes)
    } catch {
      this.fail(now, assignorFailure(this.#elected!, "the leader's assignment cannot be read"))
      return
    }
    const partitions = this.#withoutStrays(assignment.partitions)
    if (assignment.followUp === 'start' || without(this.holdings.held, partitions).length > 0) {
      this.#rejoin ??= 'partitions were given up'
    }
    const untold = this.#elected!.cooperative && !this.#leading && !this.#previous && partitions.length === 0
    this.#followUpUntil = now + (assignment.followUp ? kafka['max.poll.interval.ms'] : untold ? UNTOLD_FOLLOW_UP_MS : 0)
    this.#previous = { partitions, generation: this.generation }
    this.#round = undefined
    this.#rounds.succeeded(now)
    this.#syncedAt = now
    this.calmAt = Math.max(this.calmAt, sentAt)
    this.renewSession(sentAt)
    this.heartbeats.succeeded(now + this.#heartbeatPauseMs(now))
    this.holdings.moveTo(partitions)
    const fields = {
      groupId,
      generation: this.generation,
      protocol: this.#elected!.name,
      partitions: partitions.length,
    }
    log.debug(fields, 'Joined the group')
  }

  /** A static member that restarts with other topics gets its old share. A KafkaJS leader hands out its own topics. */
  #withoutStrays(partitions: TopicPartition[]): TopicPartition[] {
    const topics = new Set(this.#joinedTopics)
    const wanted = partitions.filter(({ topic }) => topics.has(topic))
    if (wanted.length === partitions.length) return partitions
    if (this.#complainedAbout !== this.#joinedTopics) {
      this.#complainedAbout = this.#joinedTopics
      this.#rejoin ??= 'the assignment has topics that are not subscribed'
    } else {
      const fields = { groupId: this.config.groupId, topics: topicsOf(without(partitions, wanted)) }
      this.config.log.warn(
        fields,
        'The leader assigned topics that this member does not subscribe to; nobody reads those partitions',
      )
    }
    return wanted
  }

  #roundRefused(reply: Reply & { memberId?: string }, now: number): void {
    if (reply.error === KafkaCode.MEMBER_ID_REQUIRED) this.memberId = reply.memberId!
    else if (evictions.includes(reply.error))
      this.lose(now, `a rebalance met ${kafkaErrorName(reply.error)}`, reply.error)
    else if (reply.error !== KafkaCode.REBALANCE_IN_PROGRESS) this.retryOrFail(this.#rounds, 'join', reply, now)
    // At once the first time, since the others are waiting for this member.
    else if (this.#rounds.failures === 0) this.#rounds.failures++
    else this.#rounds.failed(now)
  }

  #sendHeartbeat(sentAt: number): void {
    const input = { memberId: this.memberId, generation: this.generation }
    const done = (reply: Reply, now: number): void => {
      const { error } = reply
      const alive = error === KafkaCode.NONE || error === KafkaCode.REBALANCE_IN_PROGRESS
      const fenced = error === KafkaCode.FENCED_INSTANCE_ID
      if (!alive && !fenced && !evictions.includes(error)) {
        this.retryOrFail(this.heartbeats, 'send a heartbeat to', reply, now)
        return
      }
      this.heartbeats.succeeded(sentAt + this.#heartbeatPauseMs(now))
      if (alive) this.renewSession(sentAt)
      // While a join is pending, the generation may have passed without this member having been told yet.
      const aboutGeneration = alive || error === KafkaCode.ILLEGAL_GENERATION
      if (!this.isCurrent(input) || (aboutGeneration && this.#round?.joining)) return
      if (error === KafkaCode.NONE) this.calmAt = Math.max(this.calmAt, sentAt)
      else if (alive) this.#rejoin ??= 'the group is rebalancing'
      else if (fenced) this.fail(now, this.refusal('send a heartbeat to', reply))
      else this.lose(now, `a heartbeat met ${kafkaErrorName(error)}`, error)
    }
    this.heartbeats.start({ kind: 'heartbeat', input, timeoutMs: this.heartbeatTimeoutMs, done })
  }

  #heartbeatPauseMs(now: number): number {
    const intervalMs = this.config.kafka['heartbeat.interval.ms']
    if (!this.#elected?.cooperative || this.#round || this.#rejoin) return intervalMs
    return this.heartbeatPauseMs(now - this.#syncedAt, intervalMs, now < this.#followUpUntil)
  }
}
