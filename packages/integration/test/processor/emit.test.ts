import { setTimeout as sleep } from 'node:timers/promises'
import { startBroker } from 'heddle/testing'
import { describe, expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { HANDLER_TIMEOUT_MS } from '../../src/stalls.ts'
import { range, readJson, scene } from './scene.ts'

const inline = { threads: 0 }

describe.concurrent('emit', () => {
  test.for(['partition', 'key'])(
    "keeps each key's order, and discards what a failed attempt emitted (%s)",
    async (ordering, t) => {
      const s = await scene(t, 3)
      const out = await rig.createTopic(4)
      await s.produce(
        range(3000).map((n) => ({ partition: n % 3, key: `k${n % 30}`, emit: out, fail: n % 101 === 0 ? 1 : 0 })),
        { batchSize: 150 },
      )
      await s.runToEnd({ ordering, kafka: { 'max.partition.fetch.bytes': 10_000 } })
      const outputs = await readJson(out)
      expect(outputs).toHaveLength(3000)
      for (const lane of Map.groupBy(outputs, ({ key }) => key).values()) {
        expect(lane.map(({ offset }) => offset)).toEqual(range(100).map((n) => n * 10 + lane[0].offset))
      }
    },
  )

  test('holds the commit until the output is acknowledged, and slows intake meanwhile', async (t) => {
    // First, so that it outlives the processor's stop.
    const proxy = await startProxy({ test: t })
    const s = await scene(t)
    const out = await rig.createTopic(1)
    const held = proxy.hold('Produce')
    await s.produce(range(300).map(() => ({ emit: out, size: 20_000 })))
    await s.start({ ...inline, brokers: proxy.brokers, maxBufferedBytes: 2 ** 20 })
    await held.reached
    await sleep(1300)
    expect((await s.committed())[0]).toBeLessThanOrEqual(0n)
    expect(s.of('done').length).toBeLessThan(100)
    held.release()
    await s.waitForCommit([300n])
    expect(await rig.endOffsets(out)).toEqual([300n])
  })

  test('throws in the handler, at once, for an output that is too large', async (t) => {
    const s = await scene(t)
    await s.produce([{}])
    const thrown = []
    const handle = (_record, { emit }) => {
      try {
        emit({ topic: 'out', value: Buffer.alloc(2 ** 21) })
      } catch (error) {
        thrown.push(error.code)
      }
    }
    await s.runToEnd({ ...inline, handler: { handle } })
    expect(thrown).toEqual(['HEDDLE_OUTPUT_TOO_LARGE'])
  })

  test('to a missing topic blocks the record, which is not dead-lettered, until the topic is made', async (t) => {
    const s = await scene(t)
    const [out, dead] = [rig.name('late'), await rig.createTopic(1)]
    await s.produce([{ emit: out }])
    const processor = await s.start({ ...inline, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } })
    await until(() => processor.status().partitions[0].blocking?.error?.code === 'HEDDLE_UNKNOWN_TOPIC')
    await rig.createTopic(1, {}, out)
    await s.waitForCommit([1n])
    expect(await readJson(out)).toHaveLength(1)
    expect(await rig.readTopic(dead)).toEqual([])
  })

  test('to a missing partition blocks the record, which is not dead-lettered, until the partition is added', async (t) => {
    const s = await scene(t)
    const [out, dead] = [await rig.createTopic(1), await rig.createTopic(1)]
    await s.produce([{}])
    const processor = await s.start({
      ...inline,
      handler: { handle: (_record, { emit }) => emit({ topic: out, partition: 1, value: null }) },
      retry: { maxAttempts: 1 },
      deadLetter: { topic: dead },
    })
    const blocked = () => processor.status().partitions[0].blocking?.error?.code === 'HEDDLE_INVALID_OUTPUT'
    await until(async () => blocked() || (await s.committed())[0] === 1n)
    await rig.addPartitions(out, 2)
    await s.waitForCommit([1n])
    expect(await rig.readTopic(dead)).toEqual([])
    expect(await rig.endOffsets(out)).toEqual([0n, 1n])
  })

  test.for(['topic', 'partition'])('to a missing %s does not hold up the rest of its batch', async (missing, t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    await s.produce([{}, {}, {}])
    const astray = missing === 'topic' ? { topic: rig.name('none') } : { topic: out, partition: 1 }
    const handleBatch = (records, { emit }) => {
      for (const record of records) emit({ ...(record.offset === 2n ? astray : { topic: out }), value: null }, record)
    }
    await s.start({ ...inline, handler: { handleBatch }, retry: { maxAttempts: 1 } })
    await s.waitForCommit([2n])
    expect(await rig.endOffsets(out)).toEqual([2n])
  })

  test("does not count the wait for its cluster as the handler's time", async (t) => {
    const s = await scene(t)
    const [out, dead] = [await rig.createTopic(1), await rig.createTopic(1)]
    const proxy = await startProxy({ test: t })
    const options = { output: { brokers: proxy.brokers }, deadLetter: { topic: dead }, retry: { maxAttempts: 1 } }
    const processor = await s.start({ ...options, threads: 1, timeoutMs: HANDLER_TIMEOUT_MS })
    const held = proxy.hold('Metadata')
    await s.produce([{ emit: out }])
    await held.reached
    // Past the timeout and its grace.
    await sleep(2.5 * HANDLER_TIMEOUT_MS)
    held.release()
    await s.waitForCommit([1n])
    expect(await rig.readTopic(dead)).toEqual([])
    expect(await readJson(out)).toMatchObject([{ attempt: 1 }])
    expect(processor.status().threads[0].restarts).toBe(0)
  })

  test('leaves onError under the timeout when the look-up of its topic fails', async (t) => {
    const s = await scene(t)
    await s.produce([{}])
    const choice = Promise.withResolvers()
    const handler = {
      handle: (_record, { emit }) => emit({ topic: rig.name('none'), value: null }),
      onError: () => choice.promise,
    }
    await s.start({ ...inline, handler, timeoutMs: 100 })
    await until(() => s.logs.some(({ message }) => message.includes('ignores its timeout')))
    choice.resolve('skip')
    await s.waitForCommit([1n])
  })

  test('that the topic refuses stops the processor, with the input uncommitted', async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1, { 'max.message.bytes': 1000 })
    await s.produce([{}, { emit: out, size: 5000 }])
    const run = s.create({ ...inline, kafka: { 'compression.type': 'none' } }).run()
    await expect(run).rejects.toMatchObject({ code: 'HEDDLE_OUTPUT_TOO_LARGE' })
    expect(await s.committed()).toEqual([1n])
  })

  test('can go to another cluster, while dead letters stay', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    const other = await startBroker()
    t.onTestFinished(() => other.close())
    other.createTopic('copies')
    await s.produce([{ emit: 'copies' }, { fail: 9, error: 'final' }])
    await s.runToEnd({ ...inline, output: { brokers: other.brokers }, deadLetter: { topic: dead } })
    expect(await other.read('copies')).toHaveLength(1)
    expect(await rig.readTopic(dead)).toHaveLength(1)
  })
})
