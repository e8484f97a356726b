import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'
import { keyedSingly } from './scripted.ts'

const BUDGET = 4 * 2 ** 20
const PARTITIONS = 100
const BATCH = 100

const compressible = (n) => ({ partition: Math.floor(n / BATCH) % PARTITIONS, key: 'k', text: 'x'.repeat(1000) })

// What the whole process takes is measured by `./dev soak compressible`.
test('behind stuck handlers, a backlog that inflates to ten times the budget is opened only as far as the budget goes', async (t) => {
  const s = await scene(t, PARTITIONS)
  const step = (n) => ({ ...compressible(n), gate: 1 })
  await s.produce(range(PARTITIONS * BATCH * 4).map(step), { compression: 'zstd', batchSize: BATCH })
  const processor = await s.start({ ordering: 'key', maxBufferedBytes: BUDGET })
  await until(() => processor.status().bufferedBytes > BUDGET / 2)
  await sleep(1500)
  expect(processor.status().bufferedBytes).toBeLessThan(BUDGET * 1.75)
  s.open(1)
  await s.waitForCommit(Array(PARTITIONS).fill(BATCH * 4))
})

test('paused partitions are not opened, and leave room for one that runs', async (t) => {
  const s = await scene(t, PARTITIONS)
  await s.produce(
    range(PARTITIONS * BATCH).map((n) => ({ ...compressible(n), gate: 1 })),
    { compression: 'zstd', batchSize: BATCH },
  )
  const processor = await s.start({ ordering: 'key', maxBufferedBytes: BUDGET })
  await until(() => processor.status().bufferedBytes > BUDGET / 2)
  processor.pause(range(PARTITIONS).map((partition) => ({ topic: s.topic, partition })))
  await sleep(1500)
  expect(processor.status().bufferedBytes).toBeLessThan(BUDGET * 1.75)
  processor.resume([{ topic: s.topic, partition: PARTITIONS - 1 }])
  s.open(1)
  await until(async () => (await s.committed()).at(-1) === BigInt(BATCH))
})

test('records that wait for their keys count against the budget', async (t) => {
  const s = await scene(t, PARTITIONS)
  const steps = range(PARTITIONS * BATCH).map((n) => ({ ...compressible(n), keying: 'slow service' }))
  await s.produce(steps, { compression: 'zstd', batchSize: BATCH })
  const processor = await s.start({ ordering: 'key', maxBufferedBytes: BUDGET, handler: keyedSingly })
  await until(() => processor.status().bufferedBytes > BUDGET / 2)
  await sleep(1500)
  expect(processor.status().bufferedBytes).toBeLessThan(BUDGET * 1.75)
})

test.for(['partition', 'key'])(
  'under untilEnd in %s order, records past the end leave room for a partition that lags',
  async (ordering, t) => {
    const s = await scene(t, PARTITIONS)
    const lagging = range(2000).map((n) => ({ key: 'k', gate: n === 0 ? 1 : 0, text: 'x'.repeat(4000) }))
    await s.produce(lagging, { batchSize: 20 })
    const processor = s.create({ ordering, maxBufferedBytes: BUDGET })
    const ended = processor.run({ untilEnd: true })
    await s.waitFor('enter', 1)
    await s.produce(range(PARTITIONS * BATCH).map(compressible), { batchSize: BATCH })
    await sleep(2500)
    s.open(1)
    await until(() => processor.status().state === 'stopped')
    await ended
    expect((await s.committed())[0]).toBe(2000n)
  },
)

test('records that trickle in behind a stuck key count for the bookkeeping that each keeps alive', async (t) => {
  const s = await scene(t)
  const processor = await s.start({ ordering: 'key', threads: 1 })
  await s.produce([{ key: 'stuck', gate: 1 }])
  for (const n of range(20, 1)) {
    // The other key's record shows that this fetch has been dealt out, so the next is a chunk of its own.
    await s.produce([{ key: 'stuck' }, { key: 'free' }])
    await s.waitFor('done', n)
  }
  expect(processor.status().bufferedBytes).toBeGreaterThan(20 * 2000)
  s.open(1)
  await s.waitForCommit([41n])
  await until(() => processor.status().bufferedBytes === 0)
})
