import { expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { scene } from './scene.ts'
import handler from './slow-setup.ts'

test('a stop during setup lets what it has deferred finish', async (t) => {
  const s = await scene(t)
  const step = new Int32Array(new SharedArrayBuffer(4))
  const processor = s.create({ handler, handlerConfig: step, threads: 1 })
  const started = processor.start()
  await until(() => Atomics.load(step, 0) === 1)
  await Promise.all([processor.stop(), started])
  expect(Atomics.load(step, 0)).toBe(2)
})
