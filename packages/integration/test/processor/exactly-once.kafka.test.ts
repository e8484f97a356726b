import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'
import { batched } from './scripted.ts'

const delivery = 'exactly-once'
const read = async (topic) => (await rig.readTopic(topic)).map(({ value }) => JSON.parse(value))

function expectOnceInOrder(outputs, count) {
  expect(outputs).toHaveLength(count)
  for (const lane of Map.groupBy(outputs, ({ partition, key }) => `${partition}${key}`).values()) {
    expect(lane.find(({ offset }, i) => i > 0 && offset <= lane[i - 1].offset)).toBeUndefined()
  }
}

describe.concurrent('exactly-once', () => {
  test.for([
    ['partition', {}],
    ['key', {}],
    ['key', { handler: batched }],
  ])('writes each output once and in order, across hand-overs (%s, case %#)', async ([ordering, extra], t) => {
    const s = await scene(t, 3)
    const out = await rig.createTopic(2)
    await s.produce(
      range(3000).map((n) => ({ partition: n % 3, key: `k${n % 31}`, emit: out })),
      { batchSize: 150 },
    )
    const options = { delivery, ordering, maxRecordsPerSecond: 300, batch: { maxRecords: 20 }, ...extra }
    const first = await s.start({ ...options, kafka: { 'max.partition.fetch.bytes': 10_000 } })
    const second = await s.start({ ...options, threads: 0 })
    await until(() => second.status().totals.handled > 20)
    await second.stop()
    first.tune({ maxRecordsPerSecond: Infinity })
    await s.waitForCommit([1000n, 1000n, 1000n])
    expectOnceInOrder(await until(async () => (await read(out)).length >= 3000 && read(out)), 3000)
    expect(s.of('done')).toHaveLength(3000)
  })

  test("a stuck key holds back its partition's output, and no offset map is written", async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    await s.produce(range(10).map((n) => ({ key: `k${n}`, emit: out, gate: n === 4 ? 1 : 0 })))
    await s.start({ delivery, ordering: 'key', threads: 0 })
    await s.waitFor('done', 9)
    await s.waitForCommit([4n])
    await sleep(300)
    expect(await rig.committedWithMetadata(s.groupId, s.topic)).toEqual([{ offset: 4n, metadata: '' }])
    expect(await rig.readTopic(out, { readUncommitted: true })).toHaveLength(4)
    s.open(1)
    await until(async () => (await read(out)).length === 10)
  })

  test("a dead thread's outputs are made again, and the dead letter is in the transaction", async (t) => {
    const s = await scene(t)
    const [out, dead] = [await rig.createTopic(1), await rig.createTopic(1)]
    await s.produce(range(50).map((n) => ({ key: 'k', emit: out, exit: n === 30 ? 99 : 0 })))
    await s.runToEnd({ delivery, threads: 1, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } })
    expectOnceInOrder(await until(async () => (await read(out)).length >= 49 && read(out)), 49)
    await until(async () => (await rig.readTopic(dead)).length === 1)
    expect(await s.committed()).toEqual([50n])
  })

  test.for([
    ['TxnOffsetCommit', 'request'],
    ['EndTxn', 'reply'],
  ])('a transaction whose %s %s is held past its timeout leaves each output once', async ([api, on], t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    const proxy = await startProxy({ test: t })
    const fault = proxy.hold(api, { on, times: 1 })
    await s.produce(range(20).map(() => ({ key: 'k', emit: out })))
    const kafka = { 'transaction.timeout.ms': 1500, 'request.timeout.ms': 3000 }
    const processor = await s.start({ delivery, threads: 0, brokers: proxy.brokers, kafka })
    await fault.reached
    await until(() => processor.status().totals.commitFailures > 0)
    await s.produce([{ key: 'k', emit: out }])
    await s.waitForCommit([21n])
    expectOnceInOrder(await until(async () => (await read(out)).length >= 21 && read(out)), 21)
  })

  test('outputs far larger than the budget still get through, under a policy that never asks', async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    await s.produce(range(200).map((n) => ({ key: `k${n}`, emit: out, size: 20_000 })))
    await s.runToEnd({
      delivery,
      ordering: 'key',
      concurrency: 4,
      maxBufferedBytes: 500_000,
      commit: { shouldCommit: () => false },
    })
    await until(async () => (await rig.readTopic(out)).length === 200)
    expect(await s.committed()).toEqual([200n])
  })

  test('a batch must say which record an output comes from', async (t) => {
    const s = await scene(t)
    await s.produce([{ emit: 'out', anonymous: true }])
    const processor = await s.start({ delivery, threads: 0, handler: batched })
    const { error } = await until(() => processor.status().partitions[0].blocking)
    expect(error.message).toContain('emit(output, record)')
  })
})
