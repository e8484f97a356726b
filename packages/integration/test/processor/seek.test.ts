import { describe, expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

const five = range(5).map(() => ({}))

describe.concurrent('a seek', () => {
  test('past the end of the log is refused, and moves nothing', async (t) => {
    const s = await scene(t)
    await s.produce(five)
    const processor = await s.start({ threads: 0 })
    await s.waitForCommit([5n])
    await expect(processor.seek({ topic: s.topic, partition: 0 }, 6n)).rejects.toMatchObject({
      code: 'HEDDLE_INVALID_OPTION',
      message: expect.stringContaining('ends at offset 5'),
    })
    await s.produce([{}])
    await s.waitForCommit([6n])
    expect(s.offsets('done')).toEqual(range(6))
  })

  test('to an end that no fetch has shown yet is made, and not overtaken by the next', async (t) => {
    const s = await scene(t)
    const processor = s.create({ threads: 0 })
    processor.pause()
    await processor.start()
    await s.produce(five)
    const partition = { topic: s.topic, partition: 0 }
    await Promise.all([processor.seek(partition, 5n), processor.seek(partition, 'earliest')])
    expect(processor.status().partitions[0].finished).toBe(0n)
  })

  test.for(['at-least-once', 'at-most-once', ...(rig.kind === 'kafka' ? ['exactly-once'] : [])])(
    'in onPartitionsAssigned is stored by a commitSync there (%s)',
    async (delivery, t) => {
      const s = await scene(t, 2)
      await s.produce(five)
      let stored: bigint[] | undefined
      const onPartitionsAssigned = async (_partitions, { seek, commitSync }) => {
        seek({ topic: s.topic, partition: 0 }, 3n)
        await commitSync()
        stored ??= await s.committedStably()
      }
      await s.start({ threads: 0, delivery, rebalance: { onPartitionsAssigned } })
      await s.waitForCommit([5n, 0n])
      expect(stored).toEqual([3n, -1n])
      expect(s.offsets('done')).toEqual([3, 4])
    },
  )
})
