import { setTimeout as sleep } from 'node:timers/promises'
import { createProcessor } from 'heddle'
import { pino } from 'pino'
import { describe, expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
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

describe.concurrent('a seek under untilEnd', () => {
  test.for([0n, 'earliest'])(
    'to %s replays a partition that had reached its end, up to the same end',
    async (target, t) => {
      const { s, processor, outcome, done } = await pastTheEnd(t)
      await processor.seek(done, target)
      processor.resume()
      expect(await outcome).toBeUndefined()
      expect(s.offsets('done', 1)).toEqual([0, 1, 0, 1])
      expect(await s.committed()).toEqual([1n, 2n])
    },
  )

  test('is made if the last record is handled while it waits', async (t) => {
    const { topic, groupId, produce } = await scene(t)
    await produce([{}, {}])
    const handled = []
    let seek: Promise<unknown> | undefined
    const handler = {
      handle({ offset }) {
        handled.push(offset)
        if (offset === 1n) seek ??= processor.seek({ topic, partition: 0 }, 0n).catch((error) => error)
      },
      // The seek waits for this, so the run has time to see that all is handled.
      onRevoked: () => sleep(200),
    }
    const logger = pino({ level: 'silent' })
    const processor = createProcessor({ logger, brokers: rig.brokers, groupId, topics: [topic], handler })
    await processor.run({ untilEnd: true })
    expect(await seek).toBeUndefined()
    expect(handled).toEqual([0n, 1n, 0n, 1n])
  })
})

describe.concurrent('while untilEnd cannot learn where a log ends', () => {
  const warnings = (s) => s.logs.filter(({ level }) => level === 'warn')

  async function waiting(t) {
    const s = await scene(t)
    await s.produce([{}])
    const proxy = await startProxy({ test: t })
    const fault = proxy.cut('ListOffsets')
    const processor = s.create({ brokers: proxy.brokers, threads: 0 })
    const outcome = processor.run({ untilEnd: true }).catch((error) => error)
    await fault.reached
    return { s, processor, outcome, fault }
  }

  test('it says so once, and goes on when it can', async (t) => {
    const { s, outcome, fault } = await waiting(t)
    await until(() => warnings(s).length > 0)
    fault.release()
    expect(await outcome).toBeUndefined()
    expect(warnings(s)).toMatchObject([{ message: expect.stringContaining('where the log ends'), topics: [s.topic] }])
    expect(await s.committed()).toEqual([1n])
  })

  test('a stop is clean', async (t) => {
    const { s, processor, outcome } = await waiting(t)
    await until(() => processor.status().partitions.length > 0)
    await processor.stop()
    expect(await outcome).toBeUndefined()
    expect(s.logs.filter(({ level }) => level === 'error')).toEqual([])
  })

  test.runIf(rig.embedded)('it names the partition that has no leader', async (t) => {
    const s = await scene(t, 2)
    rig.embedded.moveLeader(s.topic, 1, null)
    const processor = s.create({ threads: 0 })
    void processor.run({ untilEnd: true }).catch(() => {})
    await until(() => warnings(s).length > 0)
    expect(warnings(s)[0].reason).toContain(`${s.topic}-1: LEADER_NOT_AVAILABLE`)
  })
})
