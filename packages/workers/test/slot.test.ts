import { sleep } from '@heddle/core/waits'
import { expect, test, vi } from 'vitest'
import { Slot } from '../src/pool/slot.ts'
import { PoolMemory } from '../src/protocol/pool-memory.ts'

vi.mock('@heddle/core/waits', async (original) => ({ ...(await original()), sleep: vi.fn(async () => {}) }))

test('restarts slow down while idle threads keep dying, and are quick again after one has lasted', async (t) => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0)
  t.onTestFinished(() => clock.mockRestore())
  let ready = Promise.withResolvers()
  const slot = new Slot(0, {
    memory: new PoolMemory(1),
    setupTimeoutMs: 1000,
    startThread() {
      const { promise, resolve } = Promise.withResolvers()
      return { link: { ask: async () => ({}) }, ended: promise, kill: resolve }
    },
    onReady: () => ready.resolve(),
    onDeath() {},
  })
  await slot.start()
  for (const livedMs of [10, 10, 10, 3_600_000, 10]) {
    clock.mockReturnValue(performance.now() + livedMs)
    ready = Promise.withResolvers()
    slot.thread.kill(new Error('an idle socket was reset'))
    await ready.promise
  }
  await slot.close()
  expect(sleep.mock.calls.map(([ms]) => ms)).toEqual([25, 75, 175, 0, 25])
})
