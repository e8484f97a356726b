import { expect, type TestContext, test, vi } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { batches, startProducer, toEveryPartition, valuesOf } from './harness.ts'

const TIMEOUT_MS = 30_000

/**
 * A producer with a request in flight for each of three partitions, whose replies the test lets through one by one.
 * Silence is counted by an interval, so time passes for it only in `elapse`.
 */
async function threeInFlight(t: TestContext) {
  const topic = await rig.createTopic(3)
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  t.onTestFinished(() => void vi.useRealTimers())
  const proxy = await startProxy()
  const requests = proxy.record('Produce')
  const holds = [0, 1, 2].map((i) => proxy.hold('Produce', { when: (request) => request === requests[i] }))
  const producer = startProducer(t, { brokers: proxy.brokers, 'request.timeout.ms': TIMEOUT_MS })
  await producer.partitionCount(topic)
  const sends = toEveryPartition(topic, 3, ['a']).map((batch) => producer.send([batch]))
  for (const send of sends) send.catch(() => {})
  await until(() => requests.length === 3)
  const answer = (i: number): Promise<void> => {
    holds[i]!.release()
    return sends[i]!
  }
  return { requests, answer, sends, elapse: (ms: number) => vi.advanceTimersByTime(ms) }
}

test('a request does not time out while those ahead of it are being answered', async (t) => {
  const { requests, answer, elapse } = await threeInFlight(t)
  for (const i of [0, 1, 2]) {
    elapse(TIMEOUT_MS * 0.8)
    await answer(i)
  }
  expect(requests).toHaveLength(3)
})

test('a request times out once it is first in line and the broker is silent', async (t) => {
  const { requests, answer, elapse, sends } = await threeInFlight(t)
  await answer(0)
  elapse(TIMEOUT_MS)
  await Promise.all(sends)
  expect(requests.at(-1)!.connection).not.toBe(requests[0]!.connection)
})

test('requests in flight wait out a throttle that is longer than request.timeout.ms', async (t) => {
  rig.embedded!.faults.alter('Produce', (reply) => Object.assign(reply, { throttleTimeMs: 3_600_000 }))
  const { requests, answer, elapse } = await threeInFlight(t)
  await answer(0)
  elapse(TIMEOUT_MS * 2)
  await Promise.all([answer(1), answer(2)])
  expect(requests).toHaveLength(3)
})

test('a request that takes longer than request.timeout.ms to reach the broker gets there in the end', async (t) => {
  const topic = await rig.createTopic(1)
  const proxy = await startProxy()
  proxy.delay('Produce', 300, { on: 'request' })
  const producer = startProducer(t, {
    brokers: proxy.brokers,
    'request.timeout.ms': 200,
    'delivery.timeout.ms': 30_000,
  })
  await producer.send(batches(topic, ['a']))
  expect(await valuesOf(topic)).toEqual(['a'])
})
