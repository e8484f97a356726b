import { test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { scene } from './scene.ts'

test('a paused partition that has no leader does not hide the lag of another', async (t) => {
  const s = await scene(t, 2)
  const processor = s.create({ threads: 0 })
  processor.pause()
  await processor.start()
  rig.embedded!.moveLeader(s.topic, 1, null)
  rig.embedded!.produce(s.topic, [{ partition: 0, value: '{}' }])
  await until(() => processor.status().partitions[0].end === 1n)
})

test('the lag of a partition that had caught up grows while its fetches go unanswered', async (t) => {
  const s = await scene(t)
  await s.produce([{}])
  const processor = await s.start({ threads: 0 })
  await s.waitForCommit([1n])
  const fetches = rig.embedded!.faults.hold({ api: 'Fetch', times: Infinity })
  t.onTestFinished(() => fetches.remove())
  await fetches.reached()
  rig.embedded!.produce(s.topic, [{ partition: 0, value: '{}' }])
  await until(() => processor.status().lag === 1, { what: 'the lag' })
})
