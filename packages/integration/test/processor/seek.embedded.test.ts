import { describe, expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { range, scene } from './scene.ts'

/** A member that has handled and committed five records. */
async function caughtUp(t, options = {}) {
  const s = await scene(t)
  await s.produce(range(5).map(() => ({})))
  const processor = await s.start({ threads: 0, ...options })
  await s.waitForCommit([5n])
  return { s, processor, partition: { topic: s.topic, partition: 0 } }
}

function holdLookUps(t) {
  const fault = rig.embedded!.faults.hold({ api: 'ListOffsets', times: Infinity })
  t.onTestFinished(() => fault.remove())
  return fault
}

describe('a seek', () => {
  test.for([
    ['commitSync', 'earliest'],
    ['stop', new Date(1)],
  ])('is stored by a %s that follows it at once (to %s)', async ([method, target], t) => {
    const { s, processor, partition } = await caughtUp(t)
    rig.embedded!.faults.delay('ListOffsets', 100)
    processor.pause()
    await processor.seek(partition, target)
    await processor[method]()
    expect(await s.committed()).toEqual([0n])
  })

  test('to the latest offset skips no record that is written after it', async (t) => {
    const { s, processor, partition } = await caughtUp(t)
    rig.embedded!.faults.delay('ListOffsets', 100, 'request')
    await processor.seek(partition, 'latest')
    await s.produce([{}])
    await s.waitForCommit([6n])
    expect(s.offsets('done')).toEqual(range(6))
  })

  test('rejects if the partition is given up while its target is being looked up', async (t) => {
    const { processor, partition } = await caughtUp(t)
    const lookUp = holdLookUps(t)
    const outcome = processor.seek(partition, 'earliest').catch((error) => error)
    await lookUp.reached()
    await processor.stop()
    expect(await outcome).toMatchObject({
      code: 'HEDDLE_INVALID_STATE',
      message: expect.stringContaining('during the seek'),
    })
  })

  test('rejects if its target is not found in time, and takes effect once it is', async (t) => {
    const { s, processor, partition } = await caughtUp(t, { kafka: { 'default.api.timeout.ms': OUTLASTS_STALL_MS } })
    const lookUp = holdLookUps(t)
    await expect(processor.seek(partition, 'earliest')).rejects.toMatchObject({ code: 'HEDDLE_REQUEST_TIMEOUT' })
    lookUp.remove()
    await s.waitFor('done', 10)
  })

  test('to the latest offset in onPartitionsAssigned skips no record that is written after it', async (t) => {
    const { s, processor, partition } = await caughtUp(t)
    await processor.stop()
    rig.embedded!.faults.delay('ListOffsets', 100, 'request')
    async function onPartitionsAssigned() {
      await next.seek(partition, 'latest')
      await s.produce([{}])
    }
    const next = s.create({ threads: 0, rebalance: { onPartitionsAssigned } })
    await next.start()
    await s.waitForCommit([6n])
    expect(s.offsets('done')).toEqual(range(6))
  })

  test('that is awaited in onPartitionsAssigned does not hold up a stop', async (t) => {
    const { s, processor, partition } = await caughtUp(t)
    await processor.stop()
    const lookUp = holdLookUps(t)
    const outcome = Promise.withResolvers()
    const onPartitionsAssigned = () => next.seek(partition, 'latest').then(outcome.resolve, outcome.resolve)
    const next = s.create({ threads: 0, rebalance: { onPartitionsAssigned } })
    next.start().catch(() => {})
    await lookUp.reached()
    await next.stop()
    expect(await outcome.promise).toMatchObject({ code: 'HEDDLE_INVALID_STATE' })
  })

  test('does not overtake an earlier one', async (t) => {
    const { processor, partition } = await caughtUp(t)
    processor.pause()
    const [first, second] = [processor.seek(partition, 1n), processor.seek(partition, 2n)]
    await first
    await Promise.all([second, processor.seek(partition, 3n)])
    expect(processor.status().partitions[0].finished).toBe(3n)
  })
})
