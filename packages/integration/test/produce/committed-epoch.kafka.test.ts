import { expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'
import { scene } from '../processor/scene.ts'

test('an exactly-once commit carries the leader epoch of its last record', async (t) => {
  const s = await scene(t)
  await s.produce([{}, {}])
  await s.start({ delivery: 'exactly-once', threads: 0 })
  await s.waitForCommit([2n])
  const [group] = await rig.admin.listConsumerGroupOffsets({ groups: [s.groupId] })
  expect(group!.topics[0]!.partitions).toMatchObject([{ committedOffset: 2n, committedLeaderEpoch: 0 }])
})
