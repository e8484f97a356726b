import { KafkaCode } from '@heddle/core/cluster/kafka-error'
import { balanceStickily } from '@heddle/core/group/assignors/sticky-balance'
import type { ConsumerHeartbeatRequest } from '@heddle/core/group/coordinator'
import { byTopic, without } from '@heddle/core/group/partition-sets'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { Timeline } from './timeline.ts'

interface Member {
  memberId: string
  topics: readonly string[]
  epoch: number
  previousEpoch: number
  target: readonly TopicPartition[]
  assigned: TopicPartition[]
  revoking: TopicPartition[]
  cancelSession?: () => void
  cancelRevocation?: () => void
}

/** The broker's side of KIP-848, which the embedded broker lacks. A topic's id is its name. */
export class ConsumerGroupModel {
  epoch = 0
  readonly #members = new Map<string, Member>()
  readonly #timeline: Timeline
  readonly #topics: ReadonlyMap<string, number>
  readonly #timing: { sessionMs: number; heartbeatMs: number; rebalanceMs: number }

  constructor(
    timeline: Timeline,
    topics: ReadonlyMap<string, number>,
    timing: { sessionMs: number; heartbeatMs: number; rebalanceMs: number },
  ) {
    this.#timeline = timeline
    this.#topics = topics
    this.#timing = timing
  }

  get size() {
    return this.#members.size
  }

  checkCommit({ memberId, generation }: { memberId: string; generation: number }) {
    const member = this.#members.get(memberId)
    if (!member) return KafkaCode.UNKNOWN_MEMBER_ID
    return member.epoch === generation ? KafkaCode.NONE : KafkaCode.STALE_MEMBER_EPOCH
  }

  retarget() {
    this.epoch++
    const members = [...this.#members.values()]
    const claimants = members.map((member) => ({ ...member, owned: member.target, generation: 0 }))
    const targets = balanceStickily(claimants, this.#topics)
    for (const member of members) member.target = targets.get(member.memberId)!
  }

  heartbeat({ memberId, epoch, topics, owned: claims }: ConsumerHeartbeatRequest) {
    if (epoch === 0 && !this.#members.has(memberId)) {
      const nothing = { target: [], assigned: [], revoking: [] }
      this.#members.set(memberId, { memberId, topics: ['none yet'], epoch: 0, previousEpoch: 0, ...nothing })
    }
    const member = this.#members.get(memberId)
    if (!member) return { error: KafkaCode.UNKNOWN_MEMBER_ID }
    if (epoch < 0) {
      this.#remove(member)
      return { error: KafkaCode.NONE }
    }
    const owned = claims!.flatMap(({ topicId, partitions }) =>
      partitions.map((partition) => ({ topic: topicId, partition })),
    )
    const missedOneReply = epoch === member.previousEpoch && without(owned, member.assigned).length === 0
    if (epoch !== 0 && epoch !== member.epoch && !missedOneReply) return { error: KafkaCode.FENCED_MEMBER_EPOCH }
    if (topics!.join() !== member.topics.join()) {
      member.topics = topics!
      this.retarget()
    }
    member.cancelSession?.()
    member.cancelSession = this.#timeline.after(this.#timing.sessionMs, () => this.#remove(member))
    if (without(member.revoking, owned).length === member.revoking.length) this.#reconcile(member)
    const assignment = [...byTopic(member.assigned)].map(([topicId, some]) => ({
      topicId,
      partitions: some.map(({ partition }) => partition),
    }))
    return { error: KafkaCode.NONE, memberId, epoch: member.epoch, intervalMs: this.#timing.heartbeatMs, assignment }
  }

  #reconcile(member: Member) {
    member.cancelRevocation?.()
    member.revoking = without(member.assigned, member.target)
    if (member.revoking.length > 0) {
      member.assigned = without(member.assigned, member.revoking)
      member.cancelRevocation = this.#timeline.after(this.#timing.rebalanceMs, () => this.#remove(member))
      return
    }
    const others = [...this.#members.values()].filter((other) => other !== member)
    member.assigned = without(
      member.target,
      others.flatMap((other) => [...other.assigned, ...other.revoking]),
    )
    member.previousEpoch = member.epoch
    member.epoch = this.epoch
  }

  #remove(member: Member) {
    member.cancelSession?.()
    member.cancelRevocation?.()
    this.#members.delete(member.memberId)
    this.retarget()
  }
}
