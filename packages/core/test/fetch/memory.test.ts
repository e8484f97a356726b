import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { ByteBudget } from '../../src/fetch/byte-budget.ts'
import { SlabPool } from '../../src/fetch/slab-pool.ts'

test('in whatever order partitions fill their shares, the total stays in the budget and each keeps a share', async () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 50 }),
    fc.array(fc.nat(), { size: 'large' }),
    (count, turns) => {
      const budget = new ByteBudget(1_000_000)
      const accounts = Array.from({ length: count }, () => ({ bufferedBytes: 0 }))
      budget.splitAmong(count)
      for (const turn of turns) {
        const account = accounts[turn % count]!
        const room = Math.max(budget.shareOf(account) - account.bufferedBytes, 0)
        budget.charge(account, turn % 7 === 0 ? -account.bufferedBytes : room)
        expect(budget.total).toBeLessThanOrEqual(1_000_000 + count)
      }
      for (const account of accounts) expect(budget.shareOf(account)).toBeGreaterThanOrEqual(250_000 / count)
    },
  )
  await fc.assert(property, { seed: 20_270_102 })
})

test('the pool reuses slabs, keeps no more than its limit, and empties when idle', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const pool = new SlabPool(1_000_000)
  const first = pool.take(100_000)
  expect(first.buffer).toBeInstanceOf(SharedArrayBuffer)
  pool.give(first)
  expect(pool.take(99_000)).toBe(first)

  for (const slab of [first, ...Array.from({ length: 30 }, () => pool.take(100_000))]) pool.give(slab)
  expect(pool.bytes).toBeGreaterThan(500_000)
  expect(pool.bytes).toBeLessThanOrEqual(1_000_000)
  vi.advanceTimersByTime(10_000)
  expect(pool.bytes).toBe(0)
})
