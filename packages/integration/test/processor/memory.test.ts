import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

const BUDGET = 4 * 2 ** 20
const PARTITIONS = 100
const BATCH = 100

// What the whole process takes is measured by `./dev soak compressible`.
test('behind stuck handlers, a backlog that inflates to ten times the budget is opened only as far as the budget goes', async (t) => {
  const s = await scene(t, PARTITIONS)
  const step = (n) => ({ partition: Math.floor(n / BATCH) % PARTITIONS, key: 'k', gate: 1, text: 'x'.repeat(1000) })
  await s.produce(range(PARTITIONS * BATCH * 4).map(step), { compression: 'zstd', batchSize: BATCH })
  const processor = await s.start({ ordering: 'key', maxBufferedBytes: BUDGET })
  await until(() => processor.status().bufferedBytes > BUDGET / 2)
  await sleep(1500)
  expect(processor.status().bufferedBytes).toBeLessThan(BUDGET * 1.75)
  s.open(1)
  await s.waitForCommit(Array(PARTITIONS).fill(BATCH * 4))
})
