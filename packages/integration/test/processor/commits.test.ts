import { setTimeout as sleep } from 'node:timers/promises'
import { commitAfterEachChunk, commitEvery, commitManually } from 'heddle'
import { describe, expect, test } from 'vitest'
import { startProxy, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

const inline = { threads: 0 }

describe.concurrent('commit policies', () => {
  test('commitEvery({ records }) commits in the middle of a chunk, once that many are handled', async (t) => {
    const s = await scene(t)
    await s.produce(range(20).map((n) => ({ gate: n === 4 ? 1 : n === 12 ? 2 : 0 })))
    await s.start({ threads: 1, commit: commitEvery({ records: 10 }) })
    await s.waitFor('enter', 5)
    await sleep(200)
    expect(await s.committed()).toEqual([-1n])
    s.open(1)
    await until(async () => (await s.committed())[0] >= 10n)
    expect((await s.committed())[0]).toBeLessThanOrEqual(12n)
  })

  test('commitManually commits only when asked, and at the stop', async (t) => {
    const s = await scene(t)
    await s.produce([{}, {}])
    const processor = await s.start({ ...inline, commit: commitManually() })
    await s.waitFor('done', 2)
    await sleep(1200)
    expect(await s.committed()).toEqual([-1n])
    await processor.commitSync()
    expect(await s.committed()).toEqual([2n])
    await s.produce([{}])
    await s.waitFor('done', 3)
    expect(await new Promise((resolve) => processor.commitAsync(resolve))).toBeUndefined()
    expect(await s.committed()).toEqual([3n])
    await s.produce([{}])
    await s.waitFor('done', 4)
    await processor.stop()
    expect(await s.committed()).toEqual([4n])
  })

  test.for([
    ['sync', [0]],
    ['async', [0, 1]],
  ])('while a %s commit is unanswered, the records handled are %j', async ([mode, handled], t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    const held = proxy.hold('OffsetCommit')
    await s.produce([{}])
    const processor = await s.start({ ...inline, brokers: proxy.brokers, commit: commitAfterEachChunk({ mode }) })
    await held.reached
    await s.produce([{}])
    await until(() => processor.status().partitions[0].end === 2n)
    await s.waitFor('done', handled.length)
    await sleep(300)
    expect(s.offsets('done')).toEqual(handled)
    held.release()
    await s.waitForCommit([2n])
  })

  test('a policy that throws stops the processor with a code, after a last commit', async (t) => {
    const s = await scene(t)
    await s.produce([{}])
    const shouldCommit = ({ chunks }) => chunks > 0 && undefined.length
    await expect(s.create({ ...inline, commit: { shouldCommit } }).run()).rejects.toMatchObject({
      code: 'HEDDLE_CALLBACK_FAILED',
    })
    expect(await s.committed()).toEqual([1n])
  })
})

describe.concurrent('at-most-once', () => {
  const delivery = 'at-most-once'

  test('commits a window ahead, and a clean stop gives back what was not started', async (t) => {
    const s = await scene(t)
    await s.produce(range(100).map((n) => ({ gate: n === 5 ? 1 : 0 })))
    const processor = await s.start({ ...inline, delivery, atMostOnceWindow: 20 })
    await s.waitFor('enter', 6)
    await s.waitForCommit([25n])
    const stopped = processor.stop()
    s.open(1)
    await stopped
    expect(await s.committed()).toEqual([6n])
    await s.runToEnd({ ...inline, delivery, atMostOnceWindow: 20 })
    expect(s.offsets('enter')).toEqual(range(100))
    expect(processor.status().totals.lost).toBe(0)
  })

  test('a stop rejects if it cannot give back what was not started', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    await s.produce(range(100).map((n) => ({ gate: n === 5 ? 1 : 0 })))
    const options = { ...inline, delivery, atMostOnceWindow: 20, drainTimeoutMs: 500 }
    const processor = await s.start({ ...options, brokers: proxy.brokers })
    await until(() => processor.status().partitions[0]?.committed === 25n)
    proxy.drop('OffsetCommit', { on: 'request' })
    processor.pause()
    s.open(1)
    await s.waitFor('done', 6)
    await expect(processor.stop()).rejects.toMatchObject({
      code: 'HEDDLE_UNCLEAN_STOP',
      message: expect.stringContaining('lost'),
    })
    expect(await s.committed()).toEqual([25n])
    expect(processor.status().totals.lost).toBe(19)
  })

  test('a stop rejects if an unanswered commit may have passed what was not started', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    const processor = await s.start({ ...inline, delivery, drainTimeoutMs: 500, brokers: proxy.brokers })
    await until(() => processor.status().partitions[0]?.committed === 0n)
    const held = proxy.hold('OffsetCommit')
    await s.produce([{}, {}])
    await held.reached
    await expect(processor.stop()).rejects.toMatchObject({ code: 'HEDDLE_UNCLEAN_STOP' })
    expect(await s.committed()).toEqual([2n])
    expect(s.of('enter')).toEqual([])
  })

  test('starts nothing until the commit is acknowledged', async (t) => {
    const s = await scene(t)
    const proxy = await startProxy({ test: t })
    const held = proxy.hold('OffsetCommit')
    await s.produce([{}])
    await s.start({ ...inline, delivery, brokers: proxy.brokers })
    await held.reached
    await sleep(300)
    expect(s.of('enter')).toEqual([])
    held.release()
    await s.waitFor('done', 1)
  })

  test('retries nothing, even when onError asks', async (t) => {
    const s = await scene(t)
    await s.produce([{ key: 'a', fail: 1 }, { key: 'a' }])
    const processor = await s.runToEnd({ ...inline, delivery, ordering: 'key', choices: ['retry'] })
    expect(s.offsets('enter')).toEqual([0, 1])
    expect(processor.status().totals).toMatchObject({ lost: 1, handled: 1, retries: 0 })
  })
})
