import { describe, expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { range, readJson, scene } from './scene.ts'
import { batched } from './scripted.ts'

describe.concurrent.for(['partition', 'key'])(
  'in %s order, a replay ends with the newest record of a lane',
  (ordering) => {
    test('after a member has left with an earlier record handled and not finished', async (t) => {
      const s = await scene(t)
      await s.produce([{ key: 'k', after: 1 }, { key: 'k' }])
      const first = await s.start({ ordering, drainTimeoutMs: 50 })
      await s.waitFor('done', 2)
      await first.stop()
      s.open(1)
      await s.runToEnd({ ordering })
      expect(s.offsets('done')).toEqual([0, 1, 0, 1])
    })

    test('after a thread has died with such a record', async (t) => {
      const s = await scene(t)
      await s.produce([{ key: 'k', after: 1 }, { key: 'k' }, { key: 'k', exit: 1 }])
      const processor = await s.start({ ordering, threads: 1 })
      await until(() => processor.status().totals.threadRestarts > 0)
      s.open(1)
      await s.waitForCommit([3n])
      expect(s.offsets('done').slice(-3)).toEqual([0, 1, 2])
    })
  },
)

test.concurrent('a restart repeats nothing that a commit lists, since a crash could cut that replay short', async (t) => {
  const s = await scene(t)
  await s.produce([{ key: 'a', gate: 1, after: 2 }, { key: 'b' }, { key: 'b' }])
  const processor = await s.start({ ordering: 'key', threads: 1 })
  await until(() => processor.status().totals.handled === 2)
  await processor.commitSync()
  s.open(1)
  await s.waitFor('done', 3)
  await s.produce([{ key: 'c', exit: 1 }])
  await until(() => processor.status().totals.threadRestarts > 0)
  s.open(2)
  await s.waitForCommit([4n])
  expect(s.offsets('done').filter((offset) => offset === 1 || offset === 2)).toEqual([1, 2])
})

test.concurrent('a record that its batch went on without is not replayed alone while its dead letter is unwritten', async (t) => {
  const s = await scene(t)
  await s.produce([{ failUntil: 1, error: 'final', named: true }, {}])
  const first = await s.start({
    handler: batched,
    deadLetter: { topic: await rig.createTopic(1, { 'max.message.bytes': '10' }) },
    drainTimeoutMs: 50,
  })
  await s.waitFor('done', 1)
  await first.stop()
  s.open(1)
  await s.runToEnd({ handler: batched })
  expect(s.offsets('done')).toEqual([1, 0, 1])
})

test.concurrent.for([0, 2])(
  "on %i threads, outputs that are stuck at a hand-over do not follow the next owner's",
  async (threads, t) => {
    const s = await scene(t, 2)
    const emit = await rig.createTopic(1)
    const produceRound = () => s.produce(range(4).map((n) => ({ key: 'k', partition: n % 2, emit })))
    const proxy = await startProxy({ test: t })
    const outage = proxy.cut('Produce', { on: 'request' })
    const stuck = await s.start({ threads, output: { brokers: proxy.brokers }, drainTimeoutMs: 200 })
    // More sends than a thread makes eagerly, so that some outputs are still with it.
    for (const round of range(4, 1)) {
      await produceRound()
      await s.waitFor('done', 4 * round)
    }
    await outage.reached

    const healthy = await s.start({ threads: 0 })
    await produceRound()
    await until(() => healthy.status().partitions[0]?.finished === 10n)
    const flushed = () =>
      new Set(s.of('revoked').flatMap((event) => event.partitions.map(({ partition }) => partition)))
    await until(() => flushed().size === 2, { what: 'onRevoked before the replay of the partition that stays' })
    outage.release()
    await s.waitForCommit([10n, 10n])
    await stuck.stop()

    const outputs = await readJson(emit)
    for (const ofPartition of Map.groupBy(outputs, ({ partition }) => partition).values())
      expect(ofPartition.map(({ offset }) => offset)).toEqual(range(10))
    expect(outputs).toHaveLength(20)
  },
)
