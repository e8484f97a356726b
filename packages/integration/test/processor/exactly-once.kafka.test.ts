import { setTimeout as sleep } from 'node:timers/promises'
import { commitManually } from 'heddle'
import { describe, expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { range, readJson, scene } from './scene.ts'
import { batched } from './scripted.ts'

const delivery = 'exactly-once'

/** All of the outputs, once there are `count`. */
async function outputsIn(topic, count) {
  await until(async () => (await readJson(topic)).length >= count, { what: `${count} outputs` })
  return readJson(topic)
}

/** The offset of the record that each output came from. */
const sourceOffsets = async (topic, count) => (await outputsIn(topic, count)).map(({ offset }) => offset)

async function expectOnceInOrder(topic, count) {
  const outputs = await outputsIn(topic, count)
  expect(outputs).toHaveLength(count)
  for (const lane of Map.groupBy(outputs, ({ partition, key }) => `${partition}${key}`).values()) {
    expect(lane.find(({ offset }, i) => i > 0 && offset <= lane[i - 1].offset)).toBeUndefined()
  }
}

/** Options under which a transaction fails if the proxy holds one of its requests. */
const impatient = ({ brokers }) => ({
  delivery,
  threads: 0,
  brokers,
  kafka: { 'transaction.timeout.ms': OUTLASTS_STALL_MS, 'request.timeout.ms': OUTLASTS_STALL_MS + 1500 },
})
const abortNext = (proxy) => proxy.hold('TxnOffsetCommit', { on: 'request', times: 1 })

describe.concurrent('exactly-once', () => {
  test.for([
    ['partition', {}],
    ['key', {}],
    ['key', { handler: batched }],
  ])('writes each output once and in order, across hand-overs (%s, case %#)', async ([ordering, extra], t) => {
    const s = await scene(t, 3)
    const out = await rig.createTopic(2)
    const steps = range(3000).map((n) => ({ partition: n % 3, key: `k${n % 31}`, emit: out }))
    await s.produce(steps.slice(0, -150), { batchSize: 150 })
    const options = { delivery, ordering, maxRecordsPerSecond: 300, batch: { maxRecords: 20 }, ...extra }
    const first = await s.start({ ...options, kafka: { 'max.partition.fetch.bytes': 10_000 } })
    const second = await s.start({ ...options, threads: 0 })
    // Kept back, so that the newcomer has work however late it joins.
    await until(() => second.status().partitions.length > 0)
    await s.produce(steps.slice(-150))
    await until(() => second.status().totals.handled > 20)
    await second.stop()
    first.tune({ maxRecordsPerSecond: Infinity })
    await s.waitForCommit([1000n, 1000n, 1000n])
    await expectOnceInOrder(out, 3000)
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
    await until(async () => (await readJson(out)).length === 10)
  })

  test("a dead thread's outputs are made again, and the dead letter is in the transaction", async (t) => {
    const s = await scene(t)
    const [out, dead] = [await rig.createTopic(1), await rig.createTopic(1)]
    await s.produce(range(50).map((n) => ({ key: 'k', emit: out, exit: n === 30 ? 99 : 0 })))
    await s.runToEnd({ delivery, threads: 1, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } })
    await expectOnceInOrder(out, 49)
    await until(async () => (await rig.readTopic(dead)).length === 1)
    expect(await s.committedStably()).toEqual([50n])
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
    const processor = await s.start(impatient(proxy))
    await fault.reached
    await until(() => processor.status().totals.commitFailures > 0)
    await s.produce([{ key: 'k', emit: out }])
    await s.waitForCommit([21n])
    await expectOnceInOrder(out, 21)
  })

  test('a run to the end rejects if a transaction aborts while it stops', async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    const proxy = await startProxy({ test: t })
    await s.produce(range(10).map((n) => ({ key: 'k', emit: out, gate: n === 5 ? 1 : 0 })))
    const processor = s.create({ ...impatient(proxy), commit: commitManually() })
    const outcome = processor.run({ untilEnd: true }).catch((error) => error)
    await s.waitFor('enter', 6)
    const fault = abortNext(proxy)
    processor.commitAsync()
    await fault.reached
    s.open(1)
    expect(await outcome).toMatchObject({ code: 'HEDDLE_UNCLEAN_STOP' })
    expect(await s.committedStably()).toEqual([-1n])
    expect(await readJson(out)).toEqual([])
  })

  test('commitSync rejects if the transaction before it took the outputs of finished records with it', async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    const proxy = await startProxy({ test: t })
    await s.produce(range(10).map(() => ({ key: 'k', emit: out })))
    const processor = await s.start({ ...impatient(proxy), commit: commitManually() })
    await s.waitFor('done', 10)
    const fault = abortNext(proxy)
    processor.commitAsync()
    await fault.reached
    await expect(processor.commitSync()).rejects.toMatchObject({ code: 'HEDDLE_TRANSACTION_ABORTED' })
    // Once the proxy has closed, a stop would wait out its whole deadline.
    await Promise.allSettled([processor.stop()])
  })

  test('a replay that ends at the committed offset has its outputs committed', async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    await s.produce(range(10).map(() => ({ key: 'k', emit: out })))
    const processor = await s.start({ delivery, threads: 0, commit: commitManually() })
    await s.waitFor('done', 10)
    await processor.commitSync()
    await processor.seek({ topic: s.topic, partition: 0 }, 0n)
    await s.waitFor('done', 20)
    await processor.stop()
    expect(await s.committedStably()).toEqual([10n])
    expect(await sourceOffsets(out, 20)).toEqual([...range(10), ...range(10)])
  })

  test("a seek is stored when it overtakes another's unanswered transaction", async (t) => {
    const s = await scene(t)
    const place = { topic: s.topic, partition: 0 }
    const proxy = await startProxy({ test: t })
    await s.produce([{}, {}])
    const processor = await s.start(impatient(proxy))
    await until(() => processor.status().partitions[0]?.committed === 2n)
    const fault = proxy.hold('EndTxn', { times: 1 })
    await processor.seek(place, 'earliest')
    processor.pause()
    await fault.reached
    await processor.seek(place, 2n)
    await until(() => processor.status().totals.commitFailures > 0)
    await processor.stop()
    await s.runToEnd({ delivery, threads: 0 })
    expect(s.offsets('done')).toEqual([0, 1])
  })

  describe('a seek whose transaction aborts', () => {
    /** Records 0 to 9 are finished and uncommitted, and 10 is blocked. */
    async function blockedAtTen(t) {
      const s = await scene(t)
      const out = await rig.createTopic(1)
      const proxy = await startProxy({ test: t })
      await s.produce(range(12).map((n) => ({ key: 'k', emit: out, fail: n === 10 ? 99 : 0, error: 'final' })))
      const processor = await s.start({ ...impatient(proxy), commit: commitManually() })
      await s.waitFor('threw', 1)
      abortNext(proxy)
      return { s, out, processor, seek: (target) => processor.seek({ topic: s.topic, partition: 0 }, target) }
    }

    test('is refused if it would pass the lost outputs, and works once they are made again', async (t) => {
      const { s, out, processor, seek } = await blockedAtTen(t)
      await expect(seek(11n)).rejects.toMatchObject({ code: 'HEDDLE_TRANSACTION_ABORTED' })
      await s.waitFor('threw', 2)
      await seek(11n)
      await s.waitFor('done', 21)
      await processor.stop()
      expect(await sourceOffsets(out, 11)).toEqual([...range(10), 11])
    })

    test('goes ahead if it makes the lost outputs again', async (t) => {
      const { s, out, processor, seek } = await blockedAtTen(t)
      await seek(0n)
      await s.waitFor('threw', 2)
      await processor.stop()
      expect(await sourceOffsets(out, 10)).toEqual(range(10))
    })
  })

  test('a seek that waits behind the restart after an abort is refused if it would pass the lost outputs', async (t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    const proxy = await startProxy({ test: t })
    await s.produce(range(12).map((n) => ({ key: 'k', emit: out, gate: n === 10 ? 1 : 0 })))
    const processor = await s.start({ ...impatient(proxy), commit: commitManually() })
    await s.waitFor('enter', 11)
    abortNext(proxy)
    await expect(processor.commitSync()).rejects.toThrow()
    // The restart cannot end before the handler at offset 10 has.
    const seek = processor.seek({ topic: s.topic, partition: 0 }, 11n)
    s.open(1)
    await expect(seek).rejects.toMatchObject({ code: 'HEDDLE_TRANSACTION_ABORTED' })
    await until(() => s.offsets('done').includes(11))
    await processor.stop()
    expect(await sourceOffsets(out, 12)).toEqual(range(12))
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
    expect(await s.committedStably()).toEqual([200n])
  })

  test('a batch must say which record an output comes from', async (t) => {
    const s = await scene(t)
    await s.produce([{ emit: 'out', anonymous: true }])
    const processor = await s.start({ delivery, threads: 0, handler: batched })
    const { error } = await until(() => processor.status().partitions[0].blocking)
    expect(error.message).toContain('emit(output, record)')
  })
})
