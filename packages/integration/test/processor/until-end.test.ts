import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { startProxy } from '../../src/rig.ts'
import { scene } from './scene.ts'

/** Partition 0 is paused, so the run goes on. Partition 1 has reached its end at 2, and has grown to 6 since. */
async function pastTheEnd(t, options) {
  const s = await scene(t, 2)
  const [lagging, done] = [0, 1].map((partition) => ({ topic: s.topic, partition }))
  await s.produce([{}, { partition: 1 }, { partition: 1 }])
  const processor = s.create(options)
  processor.pause([lagging])
  const outcome = processor.run({ untilEnd: true }).catch((error) => error)
  await s.waitFor('done', 2)
  await s.produce(Array(4).fill({ partition: 1 }))
  async function fetchOn() {
    processor.resume([done])
    await sleep(500)
  }
  return { s, processor, outcome, done, fetchOn }
}

describe.concurrent('when untilEnd drops what a partition has fetched past its end', () => {
  test('a position beyond that end is kept', async (t) => {
    const { s, processor, outcome, done, fetchOn } = await pastTheEnd(t)
    await processor.seek(done, 4n)
    await fetchOn()
    processor.resume()
    expect(await outcome).toBeUndefined()
    expect(await s.committed()).toEqual([1n, 4n])
  })

  test('a stop that cannot commit still counts its finished records', async (t) => {
    const proxy = await startProxy({ test: t })
    const options = { brokers: proxy.brokers, drainTimeoutMs: 100, commit: { shouldCommit: () => false } }
    const { processor, fetchOn } = await pastTheEnd(t, options)
    await fetchOn()
    await proxy.close()
    await expect(processor.stop()).rejects.toThrow('up to 2 records will run again')
  })
})
