import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { range, readJson, scene } from './scene.ts'
import { batched } from './scripted.ts'

const base = { handler: batched, threads: 0 }
const sizes = (s) => s.of('batch').map(({ records }) => records.length)
const sorted = (numbers) => numbers.toSorted((a, b) => a - b)
const idsIn = async (topic) => (await readJson(topic)).map(({ id }) => id)

describe.concurrent('handleBatch', () => {
  test.for(['partition', 'key', 'none'])('gets each record once, within maxRecords (%s)', async (ordering, t) => {
    const s = await scene(t, 3)
    await s.produce(range(3000).map((n) => ({ partition: n % 3, key: `k${n % 20}`, wait: n % 500 === 0 ? 5 : 0 })))
    await s.runToEnd({ ...base, threads: 2, ordering, batch: { maxRecords: 64 } })
    expect(s.of('done')).toHaveLength(3000)
    expect(Math.max(...sizes(s))).toBe(64)
    const laneOf = { partition: (e) => e.partition, key: (e) => `${e.partition}${e.key}`, none: (e) => e.seq }[ordering]
    for (const lane of Map.groupBy(s.of('done'), laneOf).values()) {
      const offsets = lane.map(({ offset }) => offset)
      expect(offsets).toEqual(sorted(offsets))
    }
  })

  test('gets no more at once than maxRecordsPerSecond allows in a second', async (t) => {
    const s = await scene(t)
    await s.produce(range(60).map(() => ({})))
    await s.runToEnd({ ...base, maxRecordsPerSecond: 40 })
    expect(sizes(s)).toEqual([40, 20])
  })

  test('fills a batch from a thin stream over several partitions', async (t) => {
    const s = await scene(t, 3)
    await s.start({ ...base, batch: { maxRecords: 12, maxWaitMs: 50_000 } })
    for (const n of range(12)) await s.produce([{ partition: n % 3 }])
    await s.waitForCommit([4n, 4n, 4n])
    expect(sizes(s)).toEqual([12])
  })

  test('stays within maxBytes, and takes a new size while running', async (t) => {
    const s = await scene(t)
    const records = range(12).map(() => ({ pad: 'x'.repeat(990) }))
    await s.produce(records)
    const processor = await s.start({ ...base, batch: { maxBytes: 3500 } })
    await s.waitForCommit([12n])
    processor.tune({ batch: { maxBytes: 1e6, maxRecords: 6 } })
    await s.produce(records)
    await s.waitForCommit([24n])
    expect(sizes(s)).toEqual([3, 3, 3, 3, 6, 6])
  })

  test.for([
    ['maxRecords', { maxRecords: 10 }, 10],
    ['maxBytes', { maxBytes: 1100 }, 10],
    ['maxWaitMs', { maxWaitMs: 10 }, 40],
  ])('applies a lowered %s to the batch that is forming', async ([, batch, most], t) => {
    const s = await scene(t)
    await s.produce(range(90).map(() => ({ pad: 'x'.repeat(100) })))
    const processor = await s.start({ ...base, batch: { maxRecords: 50, maxWaitMs: 50_000 } })
    await s.waitForCommit([50n])
    processor.tune({ batch })
    await s.waitFor('done', 90)
    expect(Math.max(...sizes(s).slice(1))).toBeLessThanOrEqual(most)
    expect(s.offsets('done')).toEqual(range(90))
  })

  test('applies a lowered maxRecords to a batch that onError keeps retrying', async (t) => {
    const s = await scene(t)
    await s.produce(range(20).map(() => ({ failUntil: 1 })))
    const processor = await s.start({ ...base, choices: range(5000).map(() => 'retry') })
    await s.waitFor('batch', 2)
    processor.tune({ batch: { maxRecords: 5 } })
    await until(() => sizes(s).at(-1) < 20, { what: 'a smaller batch' })
    s.open(1)
    await s.waitFor('done', 20)
    expect([...new Set(sizes(s))]).toEqual([20, 5])
    expect(s.offsets('done')).toEqual(range(20))
  })

  test.for(['partition', 'key', 'none'])(
    'whose finishAfter fails in both halves is split down to each bad record (%s)',
    async (ordering, t) => {
      const s = await scene(t)
      const dead = await rig.createTopic(1)
      await s.produce(range(4).map((id) => ({ id, key: `k${id}`, failAfter: id % 3 === 0 ? 1e6 : 0 })))
      const options = { ordering, batch: { maxWaitMs: 200 }, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } }
      await s.start({ ...base, ...options })
      await s.waitForCommit([4n])
      expect(sorted(await idsIn(dead))).toEqual([0, 3])
    },
  )

  test.for(['partition', 'key'])(
    'that keeps failing is split, and only the bad record is dead-lettered (%s)',
    async (ordering, t) => {
      const s = await scene(t)
      const dead = await rig.createTopic(1)
      await s.produce(range(200).map((id) => ({ id, key: `k${id % 7}`, fail: id === 137 ? 99 : 0 })))
      await s.runToEnd({ ...base, ordering, retry: { maxAttempts: 3 }, deadLetter: { topic: dead } })
      expect(await idsIn(dead)).toEqual([137])
      expect(sorted(s.offsets('done'))).toEqual(range(200).filter((id) => id !== 137))
      expect(sizes(s).slice(0, 3)).toEqual([200, 200, 200])
      for (const lane of Map.groupBy(s.offsets('done'), (id) => id % 7).values()) expect(lane).toEqual(sorted(lane))
    },
  )

  test('is not split while onError waits out an outage', async (t) => {
    const s = await scene(t)
    await s.produce(range(10).map(() => ({ fail: 4 })))
    await s.runToEnd({ ...base, retry: { maxAttempts: 1 }, choices: ['retry', 'retry', 'retry', 'retry'] })
    expect(sizes(s)).toEqual([10, 10, 10, 10, 10])
  })

  test('context.fail with a final error dead-letters that record, and nothing runs twice', async (t) => {
    const s = await scene(t)
    const [dead, out] = [await rig.createTopic(1), await rig.createTopic(1)]
    await s.produce(range(6).map((id) => ({ id, emit: out, named: true, error: 'final', fail: id === 2 ? 9 : 0 })))
    await s.runToEnd({ ...base, deadLetter: { topic: dead } })
    expect(sizes(s)).toEqual([6])
    expect(await idsIn(dead)).toEqual([2])
    expect((await readJson(out)).map(({ offset }) => offset)).toEqual([0, 1, 3, 4, 5])
  })

  test('context.fail retries the record, then the rest of its lane, and no other lane', async (t) => {
    const s = await scene(t)
    await s.produce(range(6).map((id) => ({ key: id % 2 ? 'odd' : 'even', named: true, fail: id === 2 ? 1 : 0 })))
    await s.runToEnd({ ...base, ordering: 'key' })
    expect(s.of('batch').map(({ records }) => records.map(({ offset }) => offset))).toEqual([range(6), [2], [4]])
  })

  test('a record that cannot be decoded is dead-lettered, and the others arrive in order', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{}, {}, { raw: '{' }, {}])
    await s.runToEnd({ ...base, deadLetter: { topic: dead } })
    expect(s.offsets('done')).toEqual([0, 1, 3])
    expect((await rig.readTopic(dead)).map(({ value }) => String(value))).toEqual(['{'])
  })

  test('with no dead-letter topic, a bad record blocks only its own key', async (t) => {
    const s = await scene(t)
    await s.produce(range(40).map((n) => ({ key: `k${n % 4}`, failUntil: n === 5 ? 1 : 0 })))
    await s.start({ ...base, ordering: 'key', retry: { maxAttempts: 2 } })
    await s.waitFor('done', 31)
    expect(s.offsets('done').filter((n) => n % 4 === 1)).toEqual([1])
    s.open(1)
    await s.waitForCommit([40n])
    expect(s.offsets('done').filter((n) => n % 4 === 1)).toEqual(range(10).map((n) => n * 4 + 1))
  })
})
