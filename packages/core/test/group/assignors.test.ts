import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { Assignment, Assignor, GroupMember } from '../../src/group/assignors/assignor.ts'
import { range } from '../../src/group/assignors/range.ts'
import { kafkaJsRoundRobin, roundRobin } from '../../src/group/assignors/round-robin.ts'
import { cooperativeSticky, sticky } from '../../src/group/assignors/sticky.ts'
import { findFault, holdBackMoves, readMembers } from '../../src/group/classic/leader.ts'
import { decodeAssignment, encodeAssignment, encodeSubscription } from '../../src/group/classic/member-metadata.ts'
import { without } from '../../src/group/partition-sets.ts'
import { partitionName } from '../../src/topic-partition.ts'

const runs = { seed: 1, numRuns: 300 }
const names = ['a', 'b', 'c', 'd']
const log = { debug() {}, info() {}, warn() {}, error() {} }

function member(memberId: string, topics: readonly string[], rest: Partial<GroupMember> = {}): GroupMember {
  return {
    memberId,
    topics,
    instanceId: null,
    owned: [],
    generation: -1,
    rack: null,
    userData: new Uint8Array(),
    ...rest,
  }
}

const partitions = (topic: string, ...numbers: number[]) => numbers.map((partition) => ({ topic, partition }))
const run = (assignor: Assignor, members: GroupMember[], counts: Map<string, number>) =>
  assignor.assign(members, counts) as Assignment
const spelt = (assignment: Assignment) =>
  Object.fromEntries([...assignment].map(([id, share]) => [id, share.map(partitionName).sort().join(' ')]))
const loads = (assignment: Assignment) => [...assignment.values()].map((share) => share.length)

const counts = fc
  .array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 4 })
  .map((sizes) => new Map(sizes.map((size, i) => [names[i]!, size])))
const claims = fc.uniqueArray(fc.record({ topic: fc.constantFrom(...names), partition: fc.nat(13) }), {
  selector: partitionName,
  maxLength: 25,
})
const groupOf = (topics: fc.Arbitrary<string[]>) =>
  fc
    .array(fc.record({ topics, owned: claims, generation: fc.nat(2) }), { minLength: 1, maxLength: 7 })
    .map((members) => members.map(({ topics, ...rest }, i) => member(`m${i}`, topics, rest)))
const anyGroup = groupOf(fc.subarray(names))
const equalGroup = groupOf(fc.constant(names))
const owning = (members: GroupMember[], assignment: Assignment) =>
  members.map((one) => ({ ...one, owned: assignment.get(one.memberId) ?? [], generation: 5 }))

describe.each([range, roundRobin, kafkaJsRoundRobin, sticky, cooperativeSticky])('$name', (assignor) => {
  test('gives each subscribed partition to exactly one subscriber', async () => {
    const property = fc.property(anyGroup, counts, (members, counts) => {
      const assignment = run(assignor, members, counts)
      expect(findFault(assignment, members, counts)).toBeUndefined()
      const wanted = [...counts].filter(([topic]) => members.some(({ topics }) => topics.includes(topic)))
      expect([...assignment.values()].flat()).toHaveLength(wanted.reduce((sum, [, count]) => sum + count, 0))
    })
    await fc.assert(property, runs)
  })

  test('keeps equal subscribers within one partition of each other', async () => {
    const property = fc.property(equalGroup, counts, (members, all) => {
      // Range balances each topic by itself.
      const sizes = loads(run(assignor, members, assignor === range ? new Map([...all].slice(0, 1)) : all))
      expect(sizes).toHaveLength(members.length)
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1)
    })
    await fc.assert(property, runs)
  })
})

test('range gives the first members the longer runs of every topic', () => {
  const members = [member('x', ['a', 'b']), member('y', ['a', 'b']), member('z', ['a'])]
  expect(spelt(run(range, members, new Map(Object.entries({ a: 5, b: 3 }))))).toEqual({
    x: 'a-0 a-1 b-0 b-1',
    y: 'a-2 a-3 b-2',
    z: 'a-4',
  })
})

test('roundrobin carries its turn from one topic to the next, past members that do not subscribe', () => {
  const members = [member('x', ['a', 'b']), member('y', ['a']), member('z', ['a', 'b'])]
  expect(spelt(run(roundRobin, members, new Map(Object.entries({ b: 3, a: 4 }))))).toEqual({
    x: 'a-0 a-3 b-1',
    y: 'a-1',
    z: 'a-2 b-0 b-2',
  })
})

describe('stickiness', () => {
  test('no partition could go to a subscriber that has two fewer', async () => {
    const property = fc.property(anyGroup, counts, (members, counts) => {
      const assignment = run(cooperativeSticky, members, counts)
      for (const share of assignment.values()) {
        const poorer = members.filter(({ memberId }) => assignment.get(memberId)!.length < share.length - 1)
        expect(share.filter(({ topic }) => poorer.some(({ topics }) => topics.includes(topic)))).toEqual([])
      }
    })
    await fc.assert(property, runs)
  })

  test('a balanced group stays as it is', async () => {
    const property = fc.property(anyGroup, counts, (members, counts) => {
      const first = run(cooperativeSticky, members, counts)
      expect(spelt(run(cooperativeSticky, owning(members, first), counts))).toEqual(spelt(first))
    })
    await fc.assert(property, runs)
  })

  test('equal subscribers give up the fewest partitions that balance allows', async () => {
    const owners = fc.array(fc.nat(8), { minLength: 1, maxLength: 60 })
    const property = fc.property(owners, fc.integer({ min: 1, max: 7 }), (owners, size) => {
      const all = owners.map((_, i) => ({ topic: names[i % 2]!, partition: i >> 1 }))
      const counts = new Map(names.slice(0, 2).map((name) => [name, all.filter(({ topic }) => topic === name).length]))
      const members = Array.from({ length: size }, (_, m) =>
        member(`m${m}`, names, { owned: all.filter((_, i) => owners[i] === m), generation: 1 }),
      )
      const assignment = run(cooperativeSticky, members, counts)
      const moved = members.flatMap(({ memberId, owned }) => without(owned, assignment.get(memberId)!))
      const richestFirst = members.map(({ owned }) => owned.length).sort((a, b) => b - a)
      const quota = (rank: number) => Math.floor(all.length / size) + (rank < all.length % size ? 1 : 0)
      expect(moved).toHaveLength(richestFirst.reduce((sum, load, rank) => sum + Math.max(0, load - quota(rank)), 0))
    })
    await fc.assert(property, runs)
  })

  test('cooperative rounds never give away what another member holds, and end', async () => {
    const property = fc.property(anyGroup, anyGroup, counts, (before, after, counts) => {
      let members = owning(after, run(cooperativeSticky, before, counts))
      for (let round = 1; ; round++) {
        const { assignment, revokers } = holdBackMoves(run(cooperativeSticky, members, counts), members)
        for (const { memberId, owned } of members) {
          const ofOthers = [...assignment].flatMap(([id, share]) => (id === memberId ? [] : share))
          expect(without(owned, ofOthers)).toEqual(owned)
        }
        if (revokers.size === 0) break
        expect(round).toBeLessThan(4)
        members = owning(members, assignment)
      }
    })
    await fc.assert(property, runs)
  })

  test('of two claims the newer generation wins, and a tie goes to nobody for a round', () => {
    const members = [
      member('old', ['a'], { owned: partitions('a', 0), generation: 3 }),
      member('new', ['a'], { owned: partitions('a', 0, 1), generation: 4 }),
      member('rival', ['a'], { owned: partitions('a', 1), generation: 4 }),
    ]
    const { assignment } = holdBackMoves(run(cooperativeSticky, members, new Map([['a', 2]])), members)
    expect(spelt(assignment)).toEqual({ old: '', new: 'a-0', rival: '' })
  })

  test('sticky reads the last assignment from user data, and passes over damaged bytes', () => {
    const userData = sticky.userData!({ partitions: partitions('a', 0, 2), generation: 7 })!
    expect(Buffer.from(userData).toString('hex')).toBe('00000001' + '000161' + '000000020000000000000002' + '00000007')
    const members = [member('x', ['a'], { userData: userData.subarray(0, 9) }), member('y', ['a'], { userData })]
    expect(spelt(run(sticky, members, new Map([['a', 4]])))).toEqual({ x: 'a-1 a-3', y: 'a-0 a-2' })
  })

  test.each([
    ["Java's", Buffer.from('00000009', 'hex')],
    ["librdkafka's", sticky.userData!({ partitions: partitions('a', 0), generation: 9 })!],
  ])('cooperative-sticky finds the generation of an old subscription in %s user data', (_, userData) => {
    const owned = partitions('a', 0)
    const members = [member('x', ['a'], { owned, generation: 8 }), member('y', ['a'], { owned, userData })]
    expect(spelt(run(cooperativeSticky, members, new Map([['a', 1]])))).toEqual({ x: '', y: 'a-0' })
  })
})

describe('the leader', () => {
  test('puts static members first, and gives one with unreadable bytes no topics', () => {
    const metadata = encodeSubscription(range, member('', ['a']), undefined)
    const joined = [
      { memberId: 'a', instanceId: null, metadata },
      { memberId: 'B', instanceId: null, metadata: Buffer.from('00037fffffff', 'hex') },
      { memberId: 'c', instanceId: 'two', metadata },
      { memberId: 'd', instanceId: 'one', metadata },
    ]
    expect(readMembers(joined, log).map(({ memberId, topics }) => `${memberId}:${topics}`)).toEqual([
      'd:a',
      'c:a',
      'B:',
      'a:a',
    ])
  })

  test.each([
    [{ x: partitions('a', 0), y: partitions('a', 0) }, 'a-0 was given twice'],
    [{ x: partitions('a', 2) }, 'a-2 does not exist'],
    [{ x: partitions('b', 0) }, '"x" does not subscribe to the topic of b-0'],
    [{ z: [] }, '"z" is not a member'],
  ])('refuses the assignment %j', (shares, fault) => {
    const members = [member('x', ['a']), member('y', ['a', 'b'])]
    expect(findFault(new Map(Object.entries(shares)), members, new Map(Object.entries({ a: 2, b: 1 })))).toBe(fault)
  })

  test('leaves user data null unless a second round is due', () => {
    expect(encodeAssignment([]).toString('hex')).toBe('0003' + '00000000' + 'ffffffff')
    const share = partitions('a', 1)
    expect(decodeAssignment(encodeAssignment(share, 'expect'))).toEqual({ partitions: share, followUp: 'expect' })
  })
})
