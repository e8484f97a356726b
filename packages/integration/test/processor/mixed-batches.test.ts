import { once } from 'node:events'
import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { scene } from './scene.ts'

/** Gets a record of each of two partitions into one batch, and seeks past partition 0's while `stuck` holds. */
async function seekDuringBatch(t, handler, stuck, delivery) {
  const s = await scene(t, 2)
  const dead = await rig.createTopic(1)
  await s.produce([{ partition: 0 }, { partition: 1 }])
  const processor = await s.start({
    threads: 0,
    handler,
    delivery,
    batch: { maxRecords: 2, maxWaitMs: 60_000 },
    drainTimeoutMs: 100,
    retry: { maxAttempts: 1 },
    deadLetter: { topic: dead },
  })
  await until(stuck)
  await processor.seek({ topic: s.topic, partition: 0 }, 1n)
  const finished = () => until(() => processor.status().totals.handled + processor.status().totals.deadLetters > 0)
  return { s, dead, processor, finished }
}

const partitionsOf = (records) => records.map(({ partition }) => partition).sort()

/** Its first call waits for its signal, and then throws or returns. */
function waitingHandler(end) {
  const calls = []
  async function handleBatch(records, { signal, attempt }) {
    const call = { partitions: partitionsOf(records), attempt }
    if (calls.push(call) > 1) return
    await once(signal, 'abort')
    call.reason = signal.reason.code
    if (end === 'throws') throw signal.reason
  }
  return { calls, handler: { handleBatch } }
}

const aborted = { partitions: [0, 1], attempt: 1, reason: 'HEDDLE_PARTITION_RELEASED' }

describe.concurrent('a batch that one of its partitions leaves', () => {
  test.for(['throws', 'returns'])('is aborted, and the rest runs again unblamed when it %s', async (end, t) => {
    const { calls, handler } = waitingHandler(end)
    const { s, dead, processor, finished } = await seekDuringBatch(t, handler, () => calls.length > 0)
    await finished()
    await s.waitForCommit([1n, 1n])
    expect(calls).toEqual([aborted, { partitions: [1], attempt: 1 }])
    expect(processor.status().totals).toMatchObject({ handled: 1, retries: 0 })
    expect(await rig.readTopic(dead)).toEqual([])
  })

  test.for(['throws', 'returns'])('under at-most-once has the rest dead-lettered when it %s', async (end, t) => {
    const { calls, handler } = waitingHandler(end)
    const { dead, processor, finished } = await seekDuringBatch(t, handler, () => calls.length > 0, 'at-most-once')
    await finished()
    await processor.stop()
    expect(calls).toEqual([aborted])
    expect(await rig.readTopic(dead)).toHaveLength(1)
  })

  test('under at-most-once keeps the rest if its handler, which never took the signal, returns', async (t) => {
    const work = Promise.withResolvers()
    let calls = 0
    const handler = { handleBatch: () => ++calls && work.promise }
    const { dead, processor, finished } = await seekDuringBatch(t, handler, () => calls > 0, 'at-most-once')
    work.resolve()
    await finished()
    await processor.stop()
    expect(calls).toBe(1)
    expect(await rig.readTopic(dead)).toEqual([])
  })

  test('while it is being decoded reaches the handler without that partition, even under at-most-once', async (t) => {
    const decoding = Promise.withResolvers()
    const calls = []
    let decodings = 0
    const handler = {
      value: { deserialize: () => ++decodings && decoding.promise },
      handleBatch: (records) => void calls.push(partitionsOf(records)),
    }
    const { finished } = await seekDuringBatch(t, handler, () => decodings > 0, 'at-most-once')
    decoding.resolve(null)
    await finished()
    expect(calls).toEqual([[1]])
  })
})
