import type { TopicPartition } from '../../topic-partition.ts'
import type { Assignment, GroupMember } from './assignor.ts'

export type Claimant = Pick<GroupMember, 'memberId' | 'topics' | 'owned' | 'generation'>

/** Partitions by topic index. A topic with none has no entry. */
type Hand = Map<number, TopicPartition[]>

/** One member's part of the assignment being built. Topics go by index: a large group has a million subscriptions. */
interface Seat {
  readonly member: Claimant
  readonly subscribes: Uint8Array
  /** What it owned before. Moving these costs a hand-over. */
  readonly kept: Hand
  /** What it was given in this run. Moving these is free. */
  readonly fresh: Hand
  /** Seats known to subscribe to nothing that this one could pass on. */
  readonly strangers: Set<Seat>
  load: number
  /** Its index in the list of seats by load. */
  rank: number
}

/**
 * Balances first, until no partition could go to a subscriber that has at least two fewer. Within that, partitions
 * stay with their owners.
 */
export function balanceStickily(
  members: readonly Claimant[],
  partitionCounts: ReadonlyMap<string, number>,
): Assignment {
  const table = new Table(members, partitionCounts)
  table.deal()
  table.level(false)
  table.level(true)
  return table.assignment()
}

class Table {
  readonly #topics: { name: string; index: number; subscribers: number; owners: (Seat | undefined)[] }[]
  /** Always in ascending order of load. */
  readonly #seats: Seat[]

  constructor(members: readonly Claimant[], partitionCounts: ReadonlyMap<string, number>) {
    this.#topics = [...partitionCounts].map(([name, count], index) => ({
      name,
      index,
      subscribers: 0,
      owners: new Array<Seat | undefined>(count).fill(undefined),
    }))
    const topicsByName = new Map(this.#topics.map((topic) => [topic.name, topic]))
    this.#seats = members.map((member, rank) => {
      const subscribes = new Uint8Array(this.#topics.length)
      for (const name of member.topics) {
        const topic = topicsByName.get(name)
        if (topic === undefined) continue
        subscribes[topic.index] = 1
        topic.subscribers++
      }
      return { member, subscribes, kept: new Map(), fresh: new Map(), strangers: new Set(), load: 0, rank }
    })

    // Of rival claims the newer generation wins, and a tie voids both.
    const newestFirst = this.#seats.toSorted((a, b) => b.member.generation - a.member.generation)
    const ties: { owners: (Seat | undefined)[]; partition: number }[] = []
    for (const seat of newestFirst) {
      for (const { topic: name, partition } of seat.member.owned) {
        const topic = topicsByName.get(name)
        if (topic === undefined || !seat.subscribes[topic.index] || !(partition in topic.owners)) continue
        const rival = topic.owners[partition]
        if (rival === undefined) topic.owners[partition] = seat
        else if (rival !== seat && rival.member.generation === seat.member.generation) {
          ties.push({ owners: topic.owners, partition })
        }
      }
    }
    for (const { owners, partition } of ties) owners[partition] = undefined
  }

  /** Returns partitions to their owners, then gives each of the rest to its least loaded subscriber. */
  deal(): void {
    for (const { name, index, owners } of this.#topics) {
      owners.forEach((owner, partition) => {
        if (owner) this.#give(owner, owner.kept, index, { topic: name, partition })
      })
    }
    // Topics with the least choice go first.
    const wanted = this.#topics.filter((topic) => topic.subscribers > 0).sort((a, b) => a.subscribers - b.subscribers)
    for (const { name, index, owners } of wanted) {
      owners.forEach((owner, partition) => {
        if (owner) return
        const taker = this.#seats.find((seat) => seat.subscribes[index])!
        this.#give(taker, taker.fresh, index, { topic: name, partition })
      })
    }
  }

  /** Moves partitions off the most loaded seats for as long as that narrows a gap. */
  level(moveKept: boolean): void {
    for (const seat of this.#seats) seat.strangers.clear()
    for (let moved = true; moved;) {
      moved = false
      const stuck = new Set<Seat>()
      for (;;) {
        const donor = this.#seats.findLast((seat) => !stuck.has(seat))
        if (donor === undefined || donor.load - this.#seats[0]!.load < 2) break
        if (this.#shed(donor, moveKept ? [donor.fresh, donor.kept] : [donor.fresh])) moved = true
        else stuck.add(donor)
      }
    }
  }

  assignment(): Assignment {
    return new Map(
      this.#seats.map(({ member, kept, fresh }) => [member.memberId, [...kept.values(), ...fresh.values()].flat()]),
    )
  }

  #shed(donor: Seat, hands: readonly Hand[]): boolean {
    for (const taker of this.#seats) {
      if (donor.load - taker.load < 2) break
      if (donor.strangers.has(taker)) continue
      for (const hand of hands) {
        for (const [topic, partitions] of hand) {
          if (!taker.subscribes[topic]) continue
          const partition = partitions.pop()!
          // To the back of the hand, so that a donor does not give up one whole topic.
          hand.delete(topic)
          if (partitions.length > 0) hand.set(topic, partitions)
          this.#changeLoad(donor, -1)
          this.#give(taker, taker.fresh, topic, partition)
          return true
        }
      }
      donor.strangers.add(taker)
    }
    return false
  }

  #give(seat: Seat, hand: Hand, topic: number, partition: TopicPartition): void {
    const partitions = hand.get(topic)
    if (partitions) partitions.push(partition)
    else {
      hand.set(topic, [partition])
      if (seat.strangers.size > 0) seat.strangers.clear()
    }
    this.#changeLoad(seat, 1)
  }

  /** Trading places with the last of its equals in that direction keeps the seats sorted. */
  #changeLoad(seat: Seat, step: 1 | -1): void {
    let edge = seat.rank
    while (this.#seats[edge + step]?.load === seat.load) edge += step
    const other = this.#seats[edge]!
    this.#seats[seat.rank] = other
    other.rank = seat.rank
    this.#seats[edge] = seat
    seat.rank = edge
    seat.load += step
  }
}
