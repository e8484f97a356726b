import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { RateLimit, rescaleDebt } from '../src/thread/run/rate-limit.ts'

beforeEach(() => void vi.spyOn(process.hrtime, 'bigint').mockReturnValue(10n ** 12n))
afterEach(() => void vi.restoreAllMocks())

function twoThreads(rate) {
  const clock = new BigInt64Array(new SharedArrayBuffer(8))
  const threads = [new RateLimit(clock), new RateLimit(clock)]
  const hear = (heard) => {
    for (const thread of threads) thread.recordsPerSecond = heard
  }
  hear(rate)
  return { clock, thread: threads[0], hear }
}

test.for(['before', 'after'])('a debt run up %s the main thread raises the rate is rescaled once', (when) => {
  const { clock, thread, hear } = twoThreads(1)
  if (when === 'before') thread.spend(500)
  rescaleDebt(clock, 1, 100)
  if (when === 'after') thread.spend(500)
  hear(100)
  expect(thread.waitMs).toBeCloseTo(5000, 0)
})

test('a lower rate leaves the wait for what has already started as it is', () => {
  const { clock, thread, hear } = twoThreads(100)
  thread.spend(500)
  const { waitMs } = thread
  rescaleDebt(clock, 100, 1)
  hear(1)
  expect(thread.waitMs).toBe(waitMs)
})
