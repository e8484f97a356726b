import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { lettersIn, range, scene } from './scene.ts'

const broker = rig.embedded
const inline = { threads: 0 }

/** Flips a payload byte of partition 0 in the next `times` fetch replies that carry it. */
function corrupt(topic, times) {
  let left = times
  broker.faults.alter({ api: 'Fetch', times: Infinity }, (reply) => {
    for (const { records, partition } of reply.topics.flatMap((each) => each.partitions)) {
      const at = partition === 0 && records ? Buffer.from(records).indexOf(topic) : -1
      if (at >= 0 && left-- > 0) records[at] ^= 1
    }
  })
}

describe.concurrent.for(['partition', 'key'])('in %s order', (ordering) => {
  test('a batch that was damaged on its way is fetched again', async (t) => {
    const s = await scene(t)
    await s.produce(
      range(30).map((n) => ({ key: 'k', mark: n === 15 ? s.topic : '' })),
      { batchSize: 10 },
    )
    corrupt(s.topic, 1)
    await s.runToEnd({ ...inline, ordering })
    expect(s.offsets('done')).toEqual(range(30))
  })

  test('a batch that stays damaged halts its partition alone, and a seek passes it', async (t) => {
    const s = await scene(t, 2)
    await s.produce(
      range(30).map((n) => ({ key: 'k', mark: n === 15 ? s.topic : '' })),
      { batchSize: 10 },
    )
    corrupt(s.topic, Infinity)
    const processor = await s.start({ ...inline, ordering })
    await until(() => processor.status().partitions[0].activity === 'blocked')
    await s.produce([{ partition: 1 }])
    await s.waitForCommit([10n, 1n])
    expect(processor.status().partitions[0].blocking).toMatchObject({
      offset: 10n,
      error: { code: 'HEDDLE_CORRUPT_BATCH', message: expect.stringContaining('seek to offset 20') },
    })
    await processor.seek({ topic: s.topic, partition: 0 }, 20n)
    await s.waitForCommit([30n, 1n])
    expect(s.offsets('done')).toEqual([...range(10), ...range(10, 20)])
  })

  test('a batch that inflates past the limit halts its partition, and names the setting', async (t) => {
    const s = await scene(t, 2)
    await s.produce([{ pad: 'x'.repeat(200_000) }, { partition: 1 }], { compression: 'gzip' })
    const processor = await s.start({ ...inline, ordering, maxInflatedBatchBytes: 100_000 })
    const { error } = await until(() => processor.status().partitions[0].blocking)
    expect(error).toMatchObject({
      code: 'HEDDLE_BATCH_TOO_LARGE',
      message: expect.stringContaining('maxInflatedBatchBytes'),
    })
    await until(async () => (await s.committed())[1] === 1n)
  })

  test.for([2n ** 31n, 2n ** 32n, 2n ** 53n])(
    'offsets around %s are exact in handlers, commits, logs and letters',
    async (edge, t) => {
      const s = await scene(t)
      const [topic, dead] = [rig.name('far'), await rig.createTopic(1)]
      broker.createTopic(topic, { startOffset: edge - 2n })
      broker.produce(
        topic,
        range(5).map((value) => ({ value })),
      )
      const seen = []
      const handle = ({ offset }) => {
        seen.push(offset)
        if (offset === edge + 1n) throw new Error('bad')
      }
      const options = {
        ...inline,
        ordering,
        topics: [topic],
        handler: { handle },
        retry: { maxAttempts: 1 },
        deadLetter: { topic: dead },
      }
      await s.runToEnd(options)
      await s.runToEnd(options)
      expect(seen).toEqual([-2n, -1n, 0n, 1n, 2n].map((delta) => edge + delta))
      expect(await rig.committed(s.groupId, topic)).toEqual([edge + 3n])
      expect(s.logs).toContainEqual(expect.objectContaining({ offset: String(edge + 1n) }))
      expect((await lettersIn(dead))[0].offset).toBe(edge + 1n)
    },
  )
})
