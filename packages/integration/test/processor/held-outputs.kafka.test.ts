import { commitManually } from 'heddle'
import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

test('a partition full of held outputs gets its commit, though one has gone to another partition', async (t) => {
  const s = await scene(t, 2)
  const out = await rig.createTopic(1)
  await s.produce([{ key: 'slow', gate: 1 }, ...range(40).map((n) => ({ key: `k${n}`, emit: out, size: 100_000 }))])
  const processor = await s.start({
    threads: 0,
    delivery: 'exactly-once',
    ordering: 'key',
    // With more, every record would start while the first output's topic is looked up.
    concurrency: 2,
    commit: commitManually(),
    maxBufferedBytes: 2 ** 20,
  })
  await s.waitFor('done', 11)
  await processor.commitSync()
  await s.produce([{ partition: 1 }])
  await s.waitForCommit([0n, 1n])
  expect(s.offsets('done').length).toBeLessThan(40)
  s.open(1)
  await until(() => s.offsets('done').length === 41, { what: 'the rest of the partition' })
  await processor.stop()
  expect(await s.committedStably()).toEqual([41n, 1n])
  await until(async () => (await rig.readTopic(out)).length === 40)
})
