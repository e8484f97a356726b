import { KafkaCode } from '@heddle/core/cluster/kafka-error'
import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { type Habits, Ledger, SimulatedProcess } from './simulated-process.ts'
import { groupId, type Mishap, timing, World } from './world.ts'

// Seconds of pure computing, and many times that on a busy machine.
vi.setConfig({ testTimeout: 120_000 })

// HEDDLE_SEED and HEDDLE_RUNS explore further than the default run does.
const runs = { seed: Number(process.env.HEDDLE_SEED ?? 1), numRuns: Number(process.env.HEDDLE_RUNS ?? 400) }

type Action =
  | { do: 'start'; habits: Habits }
  | { do: 'stop' | 'kill' | 'suspend' | 'resume' | 'transact'; who: number }
  | { do: 'freeze'; who: number; ms: number }
  | { do: 'work'; commit: boolean }
  | { do: 'grow'; topic: string }
  | { do: 'mishap'; mishaps: Mishap[] }

const who = fc.nat(3)
const pauseMs = fc.constantFrom(0, 1, 5, 20, 60, 250, 1100)
const latencies = fc.array(fc.constantFrom(1, 2, 10, 40, 150), { minLength: 1, maxLength: 7 })

function start(protocols: Habits['protocol'][], listenerMs = pauseMs) {
  const habits = fc.record({
    protocol: fc.constantFrom(...protocols),
    instanceId: fc.constant(null),
    assignMs: listenerMs,
    revokeMs: listenerMs,
  })
  return fc.record({ do: fc.constant('start' as const), habits })
}

const work = fc.record({ do: fc.constant('work' as const), commit: fc.boolean() })
const orderly = fc.oneof(
  fc.record({ do: fc.constantFrom('stop' as const, 'transact' as const), who }),
  fc.record({ do: fc.constant('grow' as const), topic: fc.constantFrom('orders', 'refunds') }),
  work,
)
const mishaps = (...kinds: Mishap[]) =>
  fc.record({ do: fc.constant('mishap' as const), mishaps: fc.array(fc.constantFrom(...kinds), { maxLength: 2 }) })
const blips = mishaps('request lost', 'reply lost', KafkaCode.NOT_COORDINATOR, KafkaCode.COORDINATOR_LOAD_IN_PROGRESS)
const disasters = fc.oneof(
  fc.record({ do: fc.constantFrom('kill' as const, 'suspend' as const, 'resume' as const), who }),
  fc.record({ do: fc.constant('freeze' as const), who, ms: fc.constantFrom(500, 5900, 7000, 12_000) }),
  mishaps('silence', 'reply lost'),
)

const schedule = (first: fc.Arbitrary<Action>, ...others: fc.Arbitrary<Action>[]) =>
  fc.array(fc.tuple(pauseMs, fc.oneof(first, ...others)), { maxLength: 24, size: 'max' })

class Run {
  readonly world: World
  readonly ledger = new Ledger()
  readonly all: SimulatedProcess[] = []

  constructor(latencies: readonly number[]) {
    this.world = new World(latencies)
  }

  get members() {
    return this.all.filter(({ dead, closing }) => !dead && !closing)
  }

  start(habits: Habits) {
    const member = new SimulatedProcess(`member${this.all.length}`, this.world, this.ledger, habits)
    this.all.push(member)
    return member
  }

  act(action: Action) {
    const { world } = this
    const awake = this.members.filter((member) => member.awake)
    const member = 'who' in action ? awake[action.who % awake.length] : undefined
    if (action.do === 'start') this.start(action.habits)
    else if (action.do === 'work') for (const each of this.all) each.awake && each.work(action.commit)
    else if (action.do === 'mishap') world.mishaps.push(...action.mishaps)
    else if (action.do === 'grow') {
      world.topics.set(action.topic, (world.topics.get(action.topic) ?? 0) + 1)
      world.modern.retarget()
    } else if (!member) return
    else if (action.do === 'freeze') member.frozenUntil = world.timeline.now + action.ms
    else if (action.do === 'suspend' || action.do === 'resume') member.group[action.do]()
    else if (action.do === 'transact') this.#transact(member)
    else void member[action.do]()
  }

  /** Until each partition has one owner, every member is settled, and those that were stopping have stopped. */
  async settle() {
    const total = [...this.world.topics.values()].reduce((sum, count) => sum + count)
    const isSettled = () => {
      if (this.all.some(({ closing, closed, dead }) => closing && !closed && !dead)) return false
      const { members } = this
      if (!members.every((member) => member.awake && member.group.status.settled)) return false
      const leases = members.flatMap((member) => [...member.leases.keys()])
      return members.length === 0 || (leases.length === total && new Set(leases).size === total)
    }
    await this.world.timeline.run(300_000, isSettled)
    expect(isSettled(), `settles: ${JSON.stringify(this.all.map((one) => one.group.status))}`).toBe(true)
  }

  async play(steps: readonly (readonly [number, Action])[]) {
    const { timeline } = this.world
    for (const [ms, action] of steps) {
      await timeline.run(ms)
      this.act(action)
    }
    await timeline.run(Math.max(0, ...this.all.map(({ frozenUntil }) => frozenUntil - timeline.now)))
    for (const member of this.members) member.group.resume()
    await this.settle()
    this.act({ do: 'work', commit: false })
    for (const member of this.members) void member.stop()
    await this.settle()
    expect(this.world.violations).toEqual([])
  }

  #transact(member: SimulatedProcess) {
    const transaction = member.group.withStableMembership(async ({ generation }) => {
      await new Promise<void>((resolve) => this.world.timeline.after(200, resolve, member))
      const now = member.group.status.generation
      if (now !== generation && now >= 0) this.world.violation(`${member.name} joined during a transaction`)
    })
    transaction.catch(() => {})
  }
}

const cooperative = ['cooperative-sticky', 'range']
const kinds: [string, Habits['protocol'][]][] = [
  ['a cooperative group', [cooperative]],
  ['an eager group', [['sticky', 'range'], ['range'], ['roundrobin', 'range']]],
  ['a KIP-848 group', ['consumer']],
]

describe.each(kinds)('%s', (_, protocols) => {
  test('never has two owners or repeats a record, however joins, stops and commits overlap', async () => {
    const property = fc.asyncProperty(
      latencies,
      schedule(start(protocols), orderly, work),
      async (latencies, steps) => {
        const run = new Run(latencies)
        await run.play(steps)
        expect(run.ledger).toMatchObject({ repeats: 0, overlaps: 0, losses: 0 })
        for (const [name, next] of run.ledger.handled) expect(run.world.offsets.get(name), name).toBe(next)
      },
    )
    await fc.assert(property, runs)
  })

  test('never has two owners through lost replies and changes of coordinator', async () => {
    const steps = schedule(start(protocols), orderly, work, blips)
    const property = fc.asyncProperty(latencies, steps, async (latencies, steps) => {
      const run = new Run(latencies)
      await run.play(steps)
      expect(run.ledger.overlaps).toBe(0)
    })
    await fc.assert(property, runs)
  })

  test('skips nothing, never commits backwards and settles, through kills, freezes and listeners that hang', async () => {
    const hanging = start(protocols, fc.constantFrom(0, 20, 250, Infinity))
    const steps = schedule(hanging, orderly, work, disasters)
    await fc.assert(
      fc.asyncProperty(latencies, steps, (latencies, steps) => new Run(latencies).play(steps)),
      runs,
    )
  })

  test('keeps no trace of a member that stopped during its first join', async () => {
    const property = fc.asyncProperty(latencies, fc.nat(400), async (latencies, ms) => {
      const run = new Run(latencies)
      const member = run.start({ protocol: protocols[0]!, instanceId: null, assignMs: 0, revokeMs: 0 })
      await run.world.timeline.run(ms)
      void member.stop()
      await run.settle()
      await run.world.timeline.run(500)
      expect(run.world.modern.size + run.world.classic.describe(groupId).members.length).toBe(0)
    })
    await fc.assert(property, runs)
  })

  test('pauses a moved partition for less than a heartbeat interval and 500 ms', async () => {
    const habits = { protocol: protocols[0]!, instanceId: null, assignMs: 0, revokeMs: 0 }
    const property = fc.asyncProperty(fc.array(fc.nat(2000), { minLength: 2, maxLength: 4 }), async (pauses) => {
      const run = new Run([5])
      const { timeline } = run.world
      for (const ms of pauses) {
        run.start(habits)
        const ownerless = new Map<string, number>()
        const before = [...run.ledger.owners.keys()]
        await timeline.run(2 * timing.heartbeatMs + ms, () => {
          for (const name of before) {
            if (!run.ledger.owners.has(name)) ownerless.set(name, ownerless.get(name) ?? timeline.now)
            else if (ownerless.has(name)) {
              // Only an eager group must wait for its slowest member's heartbeat.
              const limit =
                (habits.protocol.includes('range') && habits.protocol !== cooperative ? timing.heartbeatMs : 0) + 500
              expect(timeline.now - ownerless.get(name)!).toBeLessThan(limit)
              ownerless.delete(name)
            }
          }
          return false
        })
        expect(ownerless.size).toBe(0)
      }
    })
    await fc.assert(property, { ...runs, numRuns: 30 })
  })
})

test('a group that changes between eager and cooperative skips nothing and settles', async () => {
  const steps = schedule(start([cooperative, ['range']]), orderly, work, blips)
  await fc.assert(
    fc.asyncProperty(latencies, steps, (latencies, steps) => new Run(latencies).play(steps)),
    runs,
  )
})

test('static members that restart in the middle of rebalances repeat nothing and leave no partition out', async () => {
  const steps = fc.array(fc.tuple(pauseMs, who, pauseMs), { maxLength: 8, size: 'max' })
  const property = fc.asyncProperty(latencies, steps, async (latencies, steps) => {
    const run = new Run(latencies)
    for (const [ms, who, revokeMs] of steps) {
      const instanceId = `instance${who}`
      const predecessor = run.members.find((member) => member.instanceId === instanceId)
      void predecessor?.stop()
      // Long enough for the requests that it abandoned to arrive.
      await run.world.timeline.run(60_000, () => predecessor?.closed ?? true)
      await run.world.timeline.run(150)
      run.start({ protocol: cooperative, instanceId, assignMs: 0, revokeMs })
      await run.world.timeline.run(ms)
      run.act({ do: 'work', commit: false })
    }
    await run.play([])
    expect(run.ledger).toMatchObject({ repeats: 0, overlaps: 0 })
  })
  await fc.assert(property, runs)
})

test('no member of a cooperative group is settled while a partition waits for its second round', async () => {
  const run = new Run([5])
  const habits = { protocol: cooperative, instanceId: null, assignMs: 0, revokeMs: 3000 }
  run.start(habits)
  await run.settle()
  const newcomer = run.start(habits)
  await run.world.timeline.run(10_000, () => newcomer.group.status.settled)
  expect(newcomer.leases.size).toBe(2)
})

test('a member that was frozen past its session loses its partitions before it can commit', async () => {
  const run = new Run([5])
  const member = run.start({ protocol: cooperative, instanceId: null, assignMs: 0, revokeMs: 0 })
  await run.settle()
  member.frozenUntil = Infinity
  await run.world.timeline.run(timing.sessionMs)
  // Its timers are still held, as when other work runs first after a thaw.
  member.work(true)
  await run.world.timeline.run(0)
  expect(run.ledger.losses).toBe(1)
  expect(member.leases.size).toBe(0)
})
