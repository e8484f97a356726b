import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Patience } from '../../src/produce/patience.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

/** The timeouts that requests get, one after another. One that outlasts its timeout, or is `refused`, fails. */
async function timeouts(...requests: { bytes?: number; needsMs: number; refused?: boolean }[]): Promise<number[]> {
  const patience = new Patience(100)
  const given: number[] = []
  for (const { bytes = 1000, needsMs, refused } of requests) {
    const request = async (timeoutMs: number) => {
      given.push(timeoutMs)
      vi.advanceTimersByTime(Math.min(needsMs, timeoutMs))
      if (refused || needsMs > timeoutMs) throw new Error('no answer')
    }
    await patience.allow(bytes, request).catch(() => {})
  }
  return given
}

const [silent, slow, quick] = [{ needsMs: Infinity }, { needsMs: 150 }, { needsMs: 1 }]

test('silence doubles the timeout up to a limit, and quick replies bring it back', async () => {
  expect(await timeouts(...Array(6).fill(silent), ...Array(6).fill(quick))).toEqual([
    100, 200, 400, 800, 1600, 1600, 1600, 800, 400, 200, 100, 100,
  ])
})

test('a small request has the usual timeout, and leaves that of large ones as it is', async () => {
  expect(await timeouts(slow, slow, { ...quick, bytes: 10 }, slow)).toEqual([100, 200, 100, 200])
})

test('the silence after a small request gives a large one twice the timeout, and no more', async () => {
  expect(await timeouts({ ...silent, bytes: 10 }, quick, quick)).toEqual([100, 200, 100])
})

test('a connection that is refused at once changes nothing', async () => {
  expect(await timeouts({ ...quick, refused: true }, quick)).toEqual([100, 100])
})
