import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { range, scene } from './scene.ts'

/** Synchronous, so that nothing else sees the clock jump. */
function later(ms, look) {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + ms)
  try {
    return look()
  } finally {
    clock.mockRestore()
  }
}

const well = { live: true, ready: true, activity: 'idle', problems: [] }

describe.concurrent('health', () => {
  test('is ready only while running, even with no partitions, and live until the stop', async (t) => {
    const s = await scene(t)
    const members = [s.create({ threads: 0 }), s.create({ threads: 0 })]
    expect(members[0].health()).toMatchObject({ live: true, ready: false, activity: 'idle' })
    await Promise.all(members.map((member) => member.start()))
    const spare = await until(() => {
      const all = members.map((member) => member.status())
      const settled = all.every(({ group }) => group.state === 'stable') && all.some(({ partitions }) => partitions[0])
      return settled && members[all.findIndex(({ partitions }) => partitions.length === 0)]
    })
    expect(spare.health()).toEqual(well)
    const stopped = spare.stop()
    expect(spare.health()).toMatchObject({ live: true, ready: false })
    await stopped
    expect(spare.health()).toEqual({ ...well, live: false, ready: false })
  })

  test('shows no stable group before the join, and no problem once start has resolved', async (t) => {
    const s = await scene(t)
    const processor = s.create({ threads: 0 })
    const started = processor.start()
    expect(processor.status().group.state).toBe('connecting')
    await started
    expect(processor.health().problems).toEqual([])
  })

  test.for(['input', 'output'])('names the brokers while the start waits for the %s cluster', async (side, t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    proxy.refusing = true
    const far = { brokers: proxy.brokers }
    const processor = s.create({ threads: 0, ...(side === 'input' ? far : { output: far }) })
    const started = processor.start()
    await until(() => processor.status().waitingFor?.includes(proxy.brokers[0]), { what: 'the reason' })
    proxy.refusing = false
    await started
    expect(processor.health().problems).toEqual([])
  })

  test('reports the growing lag of partitions that are not fetched: a paused one, and one that is full', async (t) => {
    const s = await scene(t, 2)
    await s.produce([{ partition: 1, gate: 1 }])
    const processor = s.create({ threads: 0, maxBufferedBytes: 2000 })
    processor.pause([{ topic: s.topic, partition: 0 }])
    await processor.start()
    await s.waitFor('enter', 1)
    // The first may answer a fetch that was sent while there was room.
    for (const _ of range(2)) await s.produce(range(200).map((n) => ({ partition: n % 2 })))
    await until(() => processor.status().lag === 401, { what: 'the whole lag' })
    expect(processor.status().partitions).toMatchObject([{ end: 200n }, { end: 201n }])
  })

  test('is not ready while the coordinator is out of reach, even after the session has run out', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    const processor = await s.start({
      threads: 0,
      brokers: proxy.brokers,
      kafka: { 'session.timeout.ms': OUTLASTS_STALL_MS },
    })
    await until(() => processor.health().ready && processor.status().partitions.length === 1)
    proxy.refusing = true
    proxy.cutConnections()
    await until(() => !processor.health().ready)
    await until(() => processor.status().partitions.length === 0)
    expect(processor.health()).toMatchObject({ live: true, ready: false })
    proxy.refusing = false
    await until(() => processor.health().ready)
    await processor.stop()
  })

  test('blames a silent coordinator, and no rebalance, once the session has run out', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    const processor = await s.start({
      threads: 0,
      brokers: proxy.brokers,
      kafka: { 'session.timeout.ms': OUTLASTS_STALL_MS },
    })
    const [heartbeats, joins] = [proxy.hold('Heartbeat'), proxy.hold('JoinGroup')]
    await joins.reached
    expect(processor.status().waitingFor).toContain('coordinator')
    for (const held of [heartbeats, joins]) held.release()
    await processor.stop()
  })

  test('turns slow when a handler holds its partition for 10 s, and says what it waits for', async (t) => {
    const s = await scene(t)
    await s.produce([{}, { gate: 1 }, {}])
    const processor = await s.start({ threads: 1 })
    await s.waitFor('enter', 2)
    expect(processor.health()).toEqual({ ...well, activity: 'working' })
    expect(later(10_000, () => processor.status().partitions)).toMatchObject([
      { activity: 'slow', waitingFor: 'the handler', lag: 2, blocking: { offset: 1n, attempts: 0 } },
    ])
    expect(later(10_000, () => processor.health())).toEqual({
      ...well,
      activity: 'slow',
      problems: [`${s.topic}-0 is slow at offset 1: waiting for the handler`],
    })
    s.open(1)
    await s.waitForCommit([3n])
    expect(later(60_000, () => processor.health())).toEqual(well)
  })

  test('names onPartitionsAssigned when that is what a partition waits for', async (t) => {
    const s = await scene(t)
    const listener = Promise.withResolvers()
    const processor = s.create({ threads: 0, rebalance: { onPartitionsAssigned: () => listener.promise } })
    const started = processor.start()
    await until(() => processor.status().partitions.length === 1)
    const partitions = later(10_000, () => processor.status().partitions)
    listener.resolve()
    await started
    expect(partitions).toMatchObject([{ activity: 'slow', waitingFor: 'onPartitionsAssigned' }])
  })

  test('reads retrying while a record has attempts left', async (t) => {
    const s = await scene(t)
    await s.produce([{}, { failUntil: 1 }])
    const processor = await s.start({ threads: 1, retry: { maxAttempts: Infinity } })
    await until(() => processor.status().totals.retries > 0)
    expect(processor.health()).toEqual({ ...well, activity: 'retrying' })
    expect(processor.status().partitions).toMatchObject([
      { waitingFor: 'a retry', blocking: { offset: 1n, error: { message: 'scripted failure' } } },
    ])
    s.open(1)
    await s.waitForCommit([2n])
    expect(processor.health()).toEqual(well)
  })

  test.for(['partition', 'key'])(
    'in %s order, bursts through tiny buffers all finish, and only the gaps read idle',
    async (ordering, t) => {
      const s = await scene(t, 2)
      const processor = await s.start({ ordering, maxBufferedBytes: 500, kafka: { 'fetch.max.wait.ms': 600_000 } })
      const idle = () => {
        const { activity } = processor.health()
        if (activity === 'idle') expect(processor.status().lag).toBe(0)
        return activity === 'idle'
      }
      let total = 0
      for (const burst of range(60)) {
        // A gate shows work in flight without relying on the processor's own lag.
        const gate = burst % 5 === 0 ? 1 + burst / 5 : 0
        const steps = range(1 + (burst % 7)).map((n) => ({
          key: `k${n % 3}`,
          partition: burst % 3 === 0 ? 0 : n % 2,
          wait: (burst * 3 + n * 5) % 8,
          gate,
        }))
        await s.produce(steps, { batchSize: 2 })
        if (gate) {
          await s.waitFor('enter', total + 1)
          expect(processor.health().activity).toBe('working')
          s.open(gate)
        }
        total += steps.length
        await until(() => idle() && s.of('done').length === total, { intervalMs: 1, what: `burst ${burst}` })
        await sleep((burst * 13) % 20)
      }
      await rig.caughtUp(s.groupId, s.topic)
      expect(processor.health()).toEqual(well)
    },
  )
})

describe.concurrent('events', () => {
  test('failure tells of each failed attempt, and what follows from it', async (t) => {
    const s = await scene(t)
    await s.produce([{}, { fail: 9 }])
    const deadLetter = { topic: await rig.createTopic(1) }
    const processor = s.create({ threads: 1, retry: { maxAttempts: 2 }, deadLetter })
    const heard = []
    for (const name of ['failure', 'error']) processor.on(name, (event) => heard.push(event))
    await processor.run({ untilEnd: true })
    const record = { topic: s.topic, partition: 0, offset: 1n, error: { message: 'scripted failure' } }
    expect(heard).toMatchObject([
      { ...record, attempt: 1, outcome: 'retry' },
      { ...record, attempt: 2, outcome: 'dead-letter' },
    ])
  })

  test('error gives the cause of a failure after the start, as health does', async (t) => {
    const s = await scene(t)
    const processor = await s.start({ threads: 1, choices: ['stop'] })
    const heard = []
    for (const name of ['state', 'error']) processor.on(name, (event) => heard.push(event))
    await s.produce([{ fail: 1 }])
    await until(() => !processor.health().live)
    expect(heard).toMatchObject(['stopping', 'failed', { code: 'HEDDLE_STOPPED_BY_HANDLER' }])
    expect(processor.health()).toMatchObject({ ready: false, problems: [heard[2].message] })
  })
})

test('a partition that is paused when it is assigned shows its lag without waiting for the periodic look', async (t) => {
  const s = await scene(t)
  await s.produce([{}, {}])
  const processor = s.create({ threads: 0 })
  processor.pause()
  vi.useFakeTimers({ toFake: ['setInterval'] })
  await processor.start().finally(() => vi.useRealTimers())
  await until(() => processor.status().lag === 2, { what: 'the lag' })
})
