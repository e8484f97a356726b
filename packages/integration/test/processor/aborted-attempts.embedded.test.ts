import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { scene } from './scene.ts'

/** A handler that notes whether each call's signal had aborted, and whose first decoding waits for `first`. */
function slowToDecode(hook, first) {
  const calls = []
  let decodings = 0
  const handler = {
    value: { deserialize: async () => (decodings++ === 0 ? first() : null) },
    [hook]: (_, { signal }) => void calls.push(signal.aborted ? 'aborted' : 'live'),
  }
  return { handler, calls, decodings: () => decodings }
}

test.for(['handle', 'handleBatch'])('%s is not called once its partition has been given up', async (hook, t) => {
  const s = await scene(t)
  await s.produce([{}])
  const schema = Promise.withResolvers()
  const { handler, calls, decodings } = slowToDecode(hook, () => schema.promise)
  const processor = await s.start({ handler, threads: 0, drainTimeoutMs: 20 })
  await until(() => decodings() === 1)
  await processor.stop()
  schema.resolve()
  await sleep(0)
  expect(calls).toEqual([])
  expect(await s.committed()).not.toEqual([1n])
})

test.for(['handle', 'handleBatch'])('%s is not called in an attempt that has timed out', async (hook, t) => {
  const s = await scene(t)
  await s.produce([{}])
  const ignoresTimeout = () => until(() => s.logs.some(({ message }) => message.includes('ignores its timeout')))
  const { handler, calls } = slowToDecode(hook, ignoresTimeout)
  await s.runToEnd({ handler, threads: 0, timeoutMs: 50 })
  expect(calls).toEqual(['live'])
})

test('a record whose output topic cannot be looked up does not hold up a seek, or cost its thread', async (t) => {
  const s = await scene(t)
  const out = await rig.createTopic(1)
  await s.produce([{ emit: out }, {}])
  const outage = rig.embedded.faults.alter({ api: 'Metadata', times: Infinity }, ({ topics }) => {
    for (const topic of topics) if (topic.name === out) Object.assign(topic, { errorCode: 5, partitions: [] })
  })
  t.onTestFinished(() => outage.remove())
  const processor = await s.start({ threads: 1, drainTimeoutMs: OUTLASTS_STALL_MS })
  await s.waitFor('done', 1)
  await processor.seek({ topic: s.topic, partition: 0 }, 1n)
  await s.waitForCommit([2n])
  expect(s.offsets('done')).toEqual([0, 1])
  expect(processor.status().totals.threadRestarts).toBe(0)
})
