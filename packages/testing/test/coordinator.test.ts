import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ManualClock } from '../src/coordinator/clock.ts'
import { GroupCoordinator } from '../src/coordinator/group-coordinator.ts'
import { KafkaError } from '../src/protocol/kafka-errors.ts'
import { joinRequest } from './wire-client.ts'

/** Sessions last 10 s and rebalances 20 s. A member's `joined` and `synced` are undefined while it waits. */
function setUp(options) {
  const clock = new ManualClock()
  const coordinator = new GroupCoordinator(clock, options)
  const member = (fields = {}) => ({
    claim: { groupId: 'g', memberId: '', instanceId: fields.instanceId ?? null, generation: -1 },
    unanswered: 0,
    join() {
      this.joined = undefined
      this.unanswered++
      coordinator.join(
        { clientId: 'c', version: 3, ...joinRequest('g', fields), memberId: this.claim.memberId },
        (reply) => {
          this.unanswered--
          this.joined = reply
          this.claim.generation = reply.generation ?? -1
          this.claim.memberId = reply.errorCode === KafkaError.UNKNOWN_MEMBER_ID ? '' : reply.memberId
        },
      )
      return this
    },
    sync() {
      this.synced = undefined
      this.unanswered++
      coordinator.sync({ ...this.claim, protocolType: null, protocol: null, assignments: [] }, (reply) => {
        this.unanswered--
        this.synced = reply
      })
      return this
    },
    beat() {
      return coordinator.heartbeat(this.claim)
    },
  })
  const stable = (...fields) => {
    const members = fields.map((each) => member(each).join())
    members[0].join()
    return members.map((each) => each.sync())
  }
  return { clock, coordinator, member, stable, group: () => coordinator.describe('g') }
}

test('a member that stops heartbeating is removed when its session ends, and not before', () => {
  const { clock, stable, group } = setUp()
  const [a, b] = stable({}, {})
  clock.advance(9999)
  expect(a.beat()).toBe(0)
  clock.advance(1)
  expect([a.beat(), b.beat()]).toEqual([KafkaError.REBALANCE_IN_PROGRESS, KafkaError.UNKNOWN_MEMBER_ID])
  clock.advance(10_000)
  expect(group()).toMatchObject({ state: 'Empty', generation: 3 })
})

test('a member that waits in a join outlives its session, and one that only heartbeats is left behind', () => {
  const { clock, stable, member } = setUp()
  const [a] = stable({})
  const b = member().join()
  for (let i = 0; i < 3; i++) {
    clock.advance(6000)
    expect([a.beat(), b.joined]).toEqual([KafkaError.REBALANCE_IN_PROGRESS, undefined])
  }
  clock.advance(2000)
  expect(b.joined).toMatchObject({ errorCode: 0, leader: b.claim.memberId, members: { length: 1 } })
})

test('a leader that never syncs is removed, and its followers are told to rejoin', () => {
  const { clock, member } = setUp()
  const [a, b] = [member({ sessionTimeoutMs: 60_000 }).join(), member().join()]
  a.join()
  b.sync()
  clock.advance(19_999)
  expect(b.synced).toBeUndefined()
  clock.advance(1)
  expect([b.synced.errorCode, a.beat()]).toEqual([KafkaError.REBALANCE_IN_PROGRESS, KafkaError.UNKNOWN_MEMBER_ID])
})

test('the protocol with the most votes among those that all offer is elected', () => {
  const { stable, group } = setUp()
  stable({ protocols: ['x', 'y', 'z'] }, { protocols: ['z', 'y', 'x'] }, { protocols: ['y', 'x'] })
  expect(group()).toMatchObject({ state: 'Stable', protocol: 'y' })
})

test('a rebalance waits for a member that was given an id, until its session would end', () => {
  const { clock, stable, member } = setUp()
  const [a] = stable({})
  expect(member({ version: 4 }).join().joined.errorCode).toBe(KafkaError.MEMBER_ID_REQUIRED)
  expect(a.join().joined).toBeUndefined()
  clock.advance(10_000)
  expect(a.joined.errorCode).toBe(0)
})

test('a late static member stays in the group, but does not lead it', () => {
  const { clock, stable, member } = setUp()
  stable({ instanceId: 'late', sessionTimeoutMs: 60_000 })
  const b = member().join()
  clock.advance(20_000)
  expect(b.joined).toMatchObject({ leader: b.claim.memberId, members: [{ instanceId: 'late' }, { instanceId: null }] })
})

test('the initial delay gathers members into the first generation', () => {
  const { clock, member } = setUp({ initialRebalanceDelayMs: 3000 })
  const members = [member().join(), member().join()]
  clock.advance(3000)
  expect(members.map(({ joined }) => joined.generation)).toEqual([1, 1])
})

test('a session timeout out of range and an empty group id are refused', () => {
  const { member } = setUp({ minSessionTimeoutMs: 6000 })
  expect(member({ sessionTimeoutMs: 5999 }).join().joined.errorCode).toBe(KafkaError.INVALID_SESSION_TIMEOUT)
  expect(member({ groupId: '' }).join().joined.errorCode).toBe(KafkaError.INVALID_GROUP_ID)
})

test('whatever members do, each request is answered once, and a silent group empties', async () => {
  const step = fc.tuple(fc.nat(4), fc.constantFrom('join', 'join', 'sync', 'beat', 'leave', 'wait', 'unload', 'load'))
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const { clock, coordinator, member, group } = setUp()
      const members = [
        {},
        { version: 4 },
        { instanceId: 'a' },
        { instanceId: 'a', version: 9 },
        { instanceId: 'b' },
      ].map(member)
      let generation = 0
      for (const [i, action] of steps) {
        if (action === 'wait') clock.advance(i * 3000)
        else if (action === 'unload' || action === 'load') coordinator[action]('g')
        else if (action === 'leave') coordinator.leave(members[i].claim)
        else members[i][action]()
        const now = group()
        expect(now.generation).toBeGreaterThanOrEqual(generation)
        generation = now.generation
        if (now.state === 'Stable') expect(now.members.map(({ memberId }) => memberId)).toContain(now.leader)
      }
      coordinator.load('g')
      clock.advance(120_000)
      expect(members.map(({ unanswered }) => unanswered)).toEqual([0, 0, 0, 0, 0])
      expect(group().members).toEqual([])
    }),
    { seed: 1, numRuns: 1000 },
  )
})
