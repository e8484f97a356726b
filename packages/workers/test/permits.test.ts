import { expect, test } from 'vitest'
import { PoolMemory } from '../src/protocol/pool-memory.ts'
import { Permits } from '../src/thread/run/permits.ts'

test('one permit goes round three threads, though one of them always wakes last', async () => {
  const memory = new PoolMemory(3)
  const woken = [0, 1, 2].map(() => Promise.withResolvers<void>())
  const threads = woken.map((_, thread) => new Permits(memory, thread, 1, () => woken[thread].resolve()))
  expect(threads.map((each) => each.tryAcquire())).toEqual([true, false, false])
  const holders = [0]
  while (holders.length < 6) {
    const holder = holders.at(-1)
    const waiters = [0, 1, 2].filter((thread) => thread !== holder)
    threads[holder].release()
    expect(threads[holder].tryAcquire()).toBe(false)
    await Promise.all(waiters.map((thread) => woken[thread].promise))
    for (const thread of waiters) woken[thread] = Promise.withResolvers()
    holders.push(waiters.filter((thread) => threads[thread].tryAcquire())[0])
  }
  expect(holders).toEqual([0, 1, 2, 0, 1, 2])
})
