import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { keyLane, range, scene } from './scene.ts'
import { batched, byAccount, ordersByOwnBytes, single, wantsOwnBytes } from './scripted.ts'

describe.concurrent('partition order', () => {
  test.for([2, 0])(
    'each record runs once and in order, and the ends are committed (%i threads)',
    async (threads, t) => {
      const s = await scene(t, 4)
      await s.produce(range(4000).map((n) => ({ partition: n % 4 })))
      await s.runToEnd({ threads })
      expect(s.of('done')).toHaveLength(4000)
      s.expectLanesInOrder()
      expect(await s.committed()).toEqual([1000n, 1000n, 1000n, 1000n])
      expect(s.of('deferred')).toHaveLength(threads || 1)
    },
  )

  test('partitions of waiting handlers overlap on one thread', async (t) => {
    const s = await scene(t, 8)
    await s.produce(range(8).map((partition) => ({ partition, gate: 1 })))
    await s.start({ threads: 1 })
    await s.waitFor('enter', 8)
    expect(s.of('done')).toEqual([])
  })

  test('busy partitions spread over all threads', async (t) => {
    const s = await scene(t, 6)
    await s.produce(range(6).map((partition) => ({ partition, gate: 1 })))
    await s.start({ threads: 3 })
    await s.waitFor('enter', 6)
    expect(
      s
        .of('enter')
        .map(({ thread }) => thread)
        .sort(),
    ).toEqual([0, 0, 1, 1, 2, 2])
  })

  test('each topic gets its own handler, on one pool', async (t) => {
    const s = await scene(t)
    const other = await rig.createTopic(1)
    await s.produce([{}])
    await rig.produce(other, ['{}', '{}'])
    await s.runToEnd({ handler: undefined, topics: { [s.topic]: single, [other]: batched } })
    expect(s.of('enter').map(({ topic }) => topic)).toEqual([s.topic])
    expect(s.of('batch').flatMap(({ records }) => records.map(({ topic }) => topic))).toEqual([other, other])
  })

  test('a plain object runs on the main thread with its closures', async (t) => {
    const s = await scene(t)
    await rig.produce(s.topic, ['a', 'b'])
    const seen = []
    await s.runToEnd({ threads: undefined, handler: { handle: (record) => seen.push(String(record.value)) } })
    expect(seen).toEqual(['a', 'b'])
  })

  test('untilEnd leaves alone what is produced after it starts', async (t) => {
    const s = await scene(t)
    await s.produce([{ gate: 1 }, {}])
    const run = s.runToEnd()
    await s.waitFor('enter', 1)
    await s.produce([{}, {}])
    s.open(1)
    await run
    expect(s.offsets('done')).toEqual([0, 1])
    expect(await s.committed()).toEqual([2n])
  })

  test('partitions take turns when their open batches would pass the budget', async (t) => {
    const s = await scene(t, 12)
    const pad = 'x'.repeat(2000)
    await s.produce(
      range(1200).map((n) => ({ partition: n % 12, pad, wait: n % 7 === 0 ? 1 : 0 })),
      { compression: 'gzip', batchSize: 1200 },
    )
    await s.runToEnd({ threads: 1, maxBufferedBytes: 400_000 })
    expect(s.of('done')).toHaveLength(1200)
    s.expectLanesInOrder()
    expect(s.mostInFlight()).toBeLessThan(6)
  })
})

describe.concurrent('key order', () => {
  test.for([2, 0])('keys of one partition overlap, each in its order (%i threads)', async (threads, t) => {
    const s = await scene(t)
    await s.produce(range(2000).map((n) => ({ key: `k${n % 97}`, wait: n % 3, gate: n < 11 ? 1 : 0 })))
    const run = s.runToEnd({ ordering: 'key', concurrency: 40, threads })
    await until(() => s.offsets('enter').filter((offset) => offset < 11).length === 11)
    s.open(1)
    await run
    expect(s.of('done')).toHaveLength(2000)
    s.expectLanesInOrder(keyLane)
    expect(new Set(s.of('done').map(({ thread }) => thread)).size).toBe(threads || 1)
    expect(s.mostInFlight()).toBeGreaterThan(10)
    expect(s.mostInFlight()).toBeLessThanOrEqual(40)
    expect(await s.committed()).toEqual([2000n])
  })

  test('null keys share one lane, apart from the empty key', async (t) => {
    const s = await scene(t)
    await s.produce([{ key: null, gate: 1 }, { key: null }, { key: '' }, { key: 'a' }])
    await s.start({ ordering: 'key' })
    await s.waitFor('done', 2)
    expect(s.offsets('done').sort()).toEqual([2, 3])
    s.open(1)
    await s.waitForCommit([4n])
    s.expectLanesInOrder(keyLane)
  })

  test('a key that fails delays no other, well past the byte budget', async (t) => {
    const s = await scene(t)
    const pad = 'x'.repeat(500)
    await s.produce(
      range(10_000).map((n) => (n % 200 === 0 ? { key: 'stuck', failUntil: 1 } : { key: `k${n}`, pad })),
      { batchSize: 100 },
    )
    await s.start({ ordering: 'key', maxBufferedBytes: 2 ** 20 })
    await s.waitFor('done', 9950)
    expect((await s.committed())[0]).toBeLessThanOrEqual(0n)
    s.open(1)
    await s.waitForCommit([10_000n])
    s.expectLanesInOrder(keyLane)
  })

  test.for([
    ['handle', single],
    ['handleBatch', batched],
  ])('new records do not wait for the backlog of a key that has recovered (%s)', async ([, handler], t) => {
    const s = await scene(t, 2)
    await s.produce([...range(1000).map((n) => ({ key: 'stuck', failUntil: n === 0 ? 1 : 0 })), { key: 'last' }])
    const limits = { concurrency: 1, maxRecordsPerSecond: 50, batch: { maxRecords: 5 } }
    const processor = await s.start({ handler, ordering: 'key', threads: 1, ...limits })
    await s.waitFor('done', 1)
    s.open(1)
    await s.waitFor('done', 2)
    await s.produce(range(3).map((n) => ({ partition: 1, key: `k${n}` })))
    await until(() => s.offsets('done', 1).length === 3)
    processor.tune({ maxRecordsPerSecond: Infinity })
    await s.waitForCommit([1001n, 3n])
    expect(s.of('done').at(-1).key).toBe('stuck')
    expect(s.offsets('done')).toEqual([1000, ...range(1000)])
  })

  test('orderBy names the lane, and a record for which it throws fails', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([
      ...range(300).map((n) => ({ key: `k${n}`, account: { id: n % 5 }, wait: n % 2 })),
      { key: 'none' },
    ])
    await s.runToEnd({ ordering: 'key', handler: byAccount, deadLetter: { topic: dead } })
    expect(s.of('done')).toHaveLength(300)
    s.expectLanesInOrder((event) => event.offset % 5)
    expect((await rig.readTopic(dead)).map(({ key }) => String(key))).toEqual(['none'])
  })

  test.for([
    ['a handler in partition order', 'partition', wantsOwnBytes],
    ['a handler in key order', 'key', wantsOwnBytes],
    ['orderBy', 'key', ordersByOwnBytes],
  ])('%s never sees the shared memory that records are fetched into', async ([_, ordering, handler], t) => {
    const s = await scene(t)
    await s.produce(range(20).map((n) => ({ key: `k${n}`, padding: 'x'.repeat(2000) })))
    await s.runToEnd({ ordering, handler, deadLetter: { topic: await rig.createTopic(1) } })
    expect(s.of('done')).toHaveLength(20)
  })

  test('with no ordering, a handler that has an orderBy draws one warning', async (t) => {
    const s = await scene(t)
    await s.produce([{ key: 'a', account: { id: 1 } }])
    await s.runToEnd({ ordering: 'none', threads: 2, handler: byAccount })
    expect(s.logs.filter((line) => JSON.stringify(line).includes('orderBy has no effect'))).toHaveLength(1)
  })

  test('with no ordering, records of one key run at once', async (t) => {
    const s = await scene(t)
    await s.produce(range(30).map(() => ({ key: 'same', gate: 1 })))
    await s.start({ ordering: 'none' })
    await s.waitFor('enter', 30)
    s.open(1)
    await s.waitForCommit([30n])
  })
})

describe.concurrent('flow control', () => {
  test('a concurrency below the thread count holds, and starves no thread', async (t) => {
    const s = await scene(t)
    await s.produce(range(300).map((n) => ({ key: `k${n}`, wait: 1, slowUntil: 1 })))
    const run = s.runToEnd({ ordering: 'key', concurrency: 1, threads: 3 })
    // Slow until then, so that a thread that is late to ask for its turn does not miss the first hundred.
    const threadsOf = (events) => new Set(events.map(({ thread }) => thread))
    await until(() => threadsOf(s.of('done')).size === 3)
    s.open(1)
    await run
    expect(s.of('done')).toHaveLength(300)
    expect(s.mostInFlight()).toBe(1)
    expect(threadsOf(s.of('done').slice(0, 100)).size).toBe(3)
  })

  test('concurrency can be raised while running', async (t) => {
    const s = await scene(t)
    await s.produce(range(50).map((n) => ({ key: `k${n}`, gate: 1 })))
    const processor = await s.start({ ordering: 'key', concurrency: 4 })
    await s.waitFor('enter', 4)
    expect(s.of('enter')).toHaveLength(4)
    processor.tune({ concurrency: 20 })
    await s.waitFor('enter', 20)
    expect(s.of('enter')).toHaveLength(20)
  })

  test('the rate limit holds over all threads, until it is lifted', async (t) => {
    const s = await scene(t, 2)
    await s.produce(range(5000).map((n) => ({ partition: n % 2 })))
    const processor = await s.start({ maxRecordsPerSecond: 50 })
    await s.waitFor('enter', 30)
    const starts = s.of('enter').map(({ at }) => at)
    expect(starts[29] - starts[0]).toBeGreaterThan(500)
    processor.tune({ maxRecordsPerSecond: Infinity })
    await s.waitForCommit([2500n, 2500n])
  })

  test.for([
    ['is idle', {}, 0],
    ['is too busy to hear of it', { block: 1000 }, 0],
    ['has been replaced', { exit: 1 }, 1],
  ])('a raised rate shortens the wait for a batch whose thread %s', async ([, first, restarts], t) => {
    const s = await scene(t)
    await s.produce([first, ...range(1499).map(() => ({}))], { batchSize: 1500 })
    const options = { handler: batched, threads: 1, maxRecordsPerSecond: 1 / 500 }
    const processor = await s.start(options)
    await s.waitFor('batch', 1)
    await until(() => processor.status().threads[0].restarts === restarts)
    expect(s.of('batch').map(({ records }) => records.length)).toEqual([1])
    processor.tune({ maxRecordsPerSecond: 10_000 })
    await s.waitFor('batch', 3)
  })

  test.for(['partition', 'key'])(
    'pausing and resuming at random loses and repeats nothing (%s)',
    async (ordering, t) => {
      const s = await scene(t, 2)
      await s.produce(
        range(6000).map((n) => ({ partition: n % 2, key: `k${n % 50}`, wait: n % 100 < 2 ? 3 : 0 })),
        { batchSize: 200 },
      )
      const processor = await s.start({ ordering, maxBufferedBytes: 100_000 })
      for (let n = 0; s.of('done').length < 6000; n++) {
        processor.pause(n % 3 === 0 ? undefined : [{ topic: s.topic, partition: n % 2 }])
        await new Promise((resolve) => setTimeout(resolve, n % 7))
        processor.resume()
        await new Promise((resolve) => setTimeout(resolve, n % 5))
      }
      await s.waitForCommit([3000n, 3000n])
      expect(s.of('done')).toHaveLength(6000)
      s.expectLanesInOrder(ordering === 'key' ? keyLane : undefined)
    },
  )

  test('a paused partition starts nothing while the others go on', async (t) => {
    const s = await scene(t, 2)
    const processor = await s.start()
    processor.pause([{ topic: s.topic, partition: 0 }])
    await s.produce([{ partition: 0 }, { partition: 1 }])
    await until(async () => (await s.committed())[1] === 1n)
    expect(s.offsets('enter', 0)).toEqual([])
    expect(processor.status().partitions[0].activity).toBe('paused')
    processor.resume([{ topic: s.topic, partition: 0 }])
    await s.waitForCommit([1n, 1n])
  })

  test('seek goes back, and steps over a blocked record', async (t) => {
    const s = await scene(t)
    await s.produce([{}, {}, { fail: 99, error: 'final' }, {}])
    const processor = await s.start()
    const place = { topic: s.topic, partition: 0 }
    await s.waitFor('threw', 1)
    await processor.seek(place, 1n)
    await s.waitFor('threw', 2)
    await processor.seek(place, 3n)
    await s.waitForCommit([4n])
    expect(s.offsets('done')).toEqual([0, 1, 1, 3])
  })

  test('a seek in onPartitionsAssigned comes before any record', async (t) => {
    const s = await scene(t)
    await s.produce(range(10).map(() => ({})))
    const onPartitionsAssigned = async (partitions, { seek }) => {
      await new Promise((resolve) => setTimeout(resolve, 100))
      for (const partition of partitions) seek(partition, 7n)
    }
    await s.runToEnd({ rebalance: { onPartitionsAssigned } })
    expect(s.offsets('enter')).toEqual([7, 8, 9])
  })
})
