import { setTimeout as sleep } from 'node:timers/promises'
import { Consumer } from 'heddle'
import { describe, expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { keyLane, range, scene } from './scene.ts'

const inline = { threads: 0 }
const owned = (processor) => processor.status().partitions.map(({ partition }) => partition)

async function storeOffset(s, offset, metadata) {
  const consumer = new Consumer({ brokers: rig.brokers, groupId: s.groupId })
  await consumer.assign([{ topic: s.topic, partition: 0 }])
  await consumer.commitSync([{ topic: s.topic, partition: 0, offset, metadata }])
  await consumer.close()
}

/** Starts a member that loses its partition and gets it back, while a handler ignores its signal until gate 1 opens. */
async function regainWhileRunning(s, { threads }) {
  await s.produce([{ key: 'k', gate: 1, deaf: true }, { key: 'k' }])
  const options = { ordering: 'key', drainTimeoutMs: 200, kafka: { 'partition.assignment.strategy': 'range' } }
  const first = await s.start({ ...options, threads })
  await s.waitFor('enter', 1)
  const second = s.create({ ...options, ...inline })
  // The first may hold the partition between the join and the leave too, and must start nothing then.
  for (const member of [first, second]) member.pause()
  await second.start()
  const shared = second.status().group.generation
  await second.stop()
  await until(() =>
    first.status().rebalances.some(({ kind, generation }) => kind === 'assigned' && generation > shared),
  )
  first.resume()
  return first
}

describe.concurrent('hand-overs', () => {
  test.for(['partition', 'key'])('repeat nothing as members come and go under load (%s)', async (ordering, t) => {
    const s = await scene(t, 4)
    const steps = range(6000).map((n) => ({ partition: n % 4, key: `k${n % 61}`, wait: n % 5 }))
    await s.produce(steps.splice(0, 5400))
    const options = { ordering, maxRecordsPerSecond: 300 }
    const first = await s.start(options)
    for (const _ of range(3)) {
      const second = await s.start({ ...options, ...inline })
      // Kept back, so that each newcomer has work however late it joins.
      await until(() => owned(second).length > 0)
      await s.produce(steps.splice(0, 200))
      await until(() => second.status().totals.handled > 20)
      await second.stop()
    }
    first.tune({ maxRecordsPerSecond: Infinity })
    await s.waitForCommit([1500n, 1500n, 1500n, 1500n])
    expect(s.of('done')).toHaveLength(6000)
    s.expectLanesInOrder(ordering === 'key' ? keyLane : undefined)
  })

  test('carry the work finished beyond a stuck key, which the next owner skips', async (t) => {
    const s = await scene(t)
    await s.produce(range(100).map((n) => (n % 40 === 10 ? { key: 'stuck', failUntil: 1 } : { key: `k${n}` })))
    const first = await s.start({ ...inline, ordering: 'key' })
    await s.waitFor('done', 97)
    await first.stop()
    expect(await rig.committedWithMetadata(s.groupId, s.topic)).toEqual([
      { offset: 10n, metadata: expect.stringMatching(/^heddle:1:10:/) },
    ])
    s.open(1)
    await s.runToEnd({ ...inline, ordering: 'key' })
    expect(s.offsets('done').slice(97)).toEqual([10, 50, 90])
    expect(await rig.committedWithMetadata(s.groupId, s.topic)).toEqual([{ offset: 100n, metadata: '' }])
  })

  test.for([
    ['foreign', 'bgAAAAE='],
    ['damaged', 'heddle:1:2:eJwz0DHUMQUAAsUAAw=='],
    ['tied to another offset', 'heddle:1:1:eJwz0DHUMQUAAsUA7w=='],
  ])('ignore metadata that is %s', async ([, metadata], t) => {
    const s = await scene(t)
    await s.produce(range(10).map(() => ({})))
    await storeOffset(s, 2n, metadata)
    await s.runToEnd(inline)
    expect(s.offsets('done')).toEqual(range(8, 2))
  })

  test('read the metadata that format 1 stored', async (t) => {
    const s = await scene(t)
    await s.produce(range(10).map(() => ({})))
    await storeOffset(s, 2n, 'heddle:1:2:eJwz0DHUMQUAAsUA7w==')
    await s.runToEnd(inline)
    expect(s.offsets('done')).toEqual([2, 8, 9])
  })

  test('with deep queues and records awaiting retry, 30 joins and leaves leave nothing unhandled', async (t) => {
    const s = await scene(t, 4)
    await s.produce(
      range(3000).map((n) => ({ partition: n % 4, key: `k${n % 23}`, wait: 20, fail: n % 13 === 0 ? 1 : 0 })),
    )
    const options = { ...inline, ordering: 'key', concurrency: 3 }
    const first = await s.start(options)
    for (const _ of range(30)) await (await s.start(options)).stop()
    first.tune({ concurrency: 500 })
    await s.waitForCommit([750n, 750n, 750n, 750n])
    expect(s.of('done')).toHaveLength(3000)
    s.expectLanesInOrder(keyLane)
  })

  test('are not frozen by a handler that never returns, whose record is delivered again', async (t) => {
    const s = await scene(t, 2)
    await s.produce([0, 1].flatMap((partition) => [{ partition }, { partition, gate: 1, deaf: true }]))
    const first = await s.start({ ...inline, drainTimeoutMs: 500 })
    await s.waitFor('enter', 4)
    await s.start(inline)
    await s.waitFor('enter', 5)
    expect(s.of('enter')[4]).toMatchObject({ member: 1, offset: 1 })
    expect(first.status().rebalances).toContainEqual(expect.objectContaining({ kind: 'revoked', repeats: 1 }))
    expect((await s.committed())[s.of('enter')[4].partition]).toBe(1n)
  })

  test('never run one key twice at once in a process, when its handler outlasts the drain', async (t) => {
    const s = await scene(t)
    await regainWhileRunning(s, inline)
    await sleep(700)
    expect(s.of('enter')).toHaveLength(1)
    s.open(1)
    await s.waitForCommit([2n])
    expect(s.offsets('enter')).toEqual([0, 0, 1])
    expect(s.mostInFlight()).toBe(1)
  })

  test('never run one key on two threads at once: the thread whose handler outlasts the drain is replaced', async (t) => {
    const s = await scene(t)
    const processor = await regainWhileRunning(s, { threads: 2 })
    await s.waitFor('enter', 2)
    const [evicted] = s.of('enter')
    expect(processor.status().threads[evicted.thread].restarts).toBe(1)
    s.open(1)
    await s.waitForCommit([2n])
    expect(s.offsets('done')).toEqual([0, 1])
    expect(s.of('done').map(({ threadId }) => threadId)).not.toContain(evicted.threadId)
  })

  test('that bring a partition back resume at the group offset, not at a slow record from before', async (t) => {
    const s = await scene(t, 2)
    await s.produce(range(20).map((n) => ({ partition: n % 2, gate: n < 2 ? 1 : 0, deaf: true })))
    const first = await s.start({ ...inline, drainTimeoutMs: 200 })
    await s.waitFor('enter', 2)
    const second = await s.start({ ...inline, handler: { handle() {} } })
    const [moved] = await until(() => owned(second).length > 0 && owned(second))
    await until(async () => (await s.committed())[moved] === 10n)
    s.open(1)
    await second.stop()
    await until(() => owned(first).length === 2)
    await s.produce([{ partition: moved }])
    await until(async () => (await s.committed())[moved] === 11n)
    expect(s.offsets('enter', moved)).toEqual([0, 10])
  })

  test('call the listener after the commit, and wait for it', async (t) => {
    const s = await scene(t)
    await s.produce([{}, {}])
    const calls = []
    const rebalance = {
      onPartitionsAssigned: (partitions) => calls.push(['assigned', partitions]),
      onPartitionsRevoked: async (partitions) => calls.push(['revoked', partitions, await s.committed()]),
    }
    await s.runToEnd({ ...inline, rebalance })
    const partitions = [{ topic: s.topic, partition: 0 }]
    expect(calls).toEqual([
      ['assigned', partitions],
      ['revoked', partitions, [2n]],
    ])
  })

  test('after a loss of membership commit nothing, and abort what runs', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    await s.produce([{}, { gate: 1 }])
    const lost = []
    const processor = await s.start({
      ...inline,
      brokers: proxy.brokers,
      commit: { shouldCommit: () => false },
      kafka: { 'session.timeout.ms': OUTLASTS_STALL_MS },
      rebalance: { onPartitionsLost: (partitions) => lost.push(...partitions) },
    })
    await s.waitFor('enter', 2)
    const commits = proxy.record('OffsetCommit')
    proxy.hold('Heartbeat', { on: 'request' })
    await s.waitFor('threw', 1)
    expect(s.of('threw')[0].code).toBe('HEDDLE_PARTITION_RELEASED')
    expect(lost).toHaveLength(1)
    expect(processor.status().rebalances).toContainEqual(expect.objectContaining({ kind: 'lost', repeats: 2 }))
    expect(commits).toEqual([])
  })
})

describe.concurrent('stop', () => {
  test('finishes the running record, commits it, and starts no other', async (t) => {
    const s = await scene(t)
    await s.produce([{ gate: 1 }, {}])
    const controller = new AbortController()
    const run = s.create({ threads: 1 }).run({ signal: controller.signal })
    await s.waitFor('enter', 1)
    controller.abort()
    s.open(1)
    await run
    expect(s.offsets('enter')).toEqual([0])
    expect(await s.committed()).toEqual([1n])
  })

  test.for([
    [1, 'up to 1 record will'],
    [2, 'up to 2 records will'],
  ])('says so when the broker is gone and finished work stays uncommitted (%i)', async ([count, words], t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    await s.produce(Array(count).fill({}))
    const processor = await s.start({
      ...inline,
      brokers: proxy.brokers,
      drainTimeoutMs: 100,
      commit: { shouldCommit: () => false },
    })
    await s.waitFor('done', count)
    await proxy.close()
    const stops = await Promise.allSettled([processor.stop(), processor.stop()])
    expect(stops).toMatchObject([
      { reason: { code: 'HEDDLE_UNCLEAN_STOP' } },
      { reason: { code: 'HEDDLE_UNCLEAN_STOP' } },
    ])
    expect(stops[0].reason.message).toContain(words)
  })

  test('ends a start whose join is held', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    const held = proxy.hold('JoinGroup')
    const processor = s.create({ ...inline, brokers: proxy.brokers, drainTimeoutMs: 100 })
    const started = processor.start()
    await held.reached
    await processor.stop()
    await started
    expect(processor.status().state).toBe('stopped')
  })
})
