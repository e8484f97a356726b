import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { CommitLoop } from '../src/commit/commit-loop.ts'
import { type CommitPolicy, commitAfterEachChunk, commitEvery, commitManually } from '../src/commit/commit-policy.ts'

const asks = (policy: CommitPolicy, since: object) => policy.shouldCommit({ ms: 0, records: 0, chunks: 0, ...since })

test('commitEvery commits at whichever limit comes first', () => {
  const policy = commitEvery({ ms: 100, records: 10 })
  const moments = [{ ms: 99, records: 9, chunks: 5 }, { ms: 100 }, { records: 10 }]
  expect(moments.map((since) => asks(policy, since))).toEqual([false, true, true])
  expect(asks(commitEvery({ records: 10 }), { ms: 1e9 })).toBe(false)
})

test('commitAfterEachChunk waits for a chunk, and commitManually for the user', () => {
  expect([{ ms: 1e9, records: 1e9 }, { chunks: 1 }].map((since) => asks(commitAfterEachChunk(), since))).toEqual([
    false,
    true,
  ])
  expect(asks(commitManually(), { ms: 1e9, records: 1e9, chunks: 1e9 })).toBe(false)
})

test('a policy is async unless it is told otherwise', () => {
  expect([commitManually().mode, commitEvery({ ms: 1, mode: 'sync' }).mode]).toEqual(['async', 'sync'])
})

test.each([{}, { ms: -1 }, { records: 0 }, { records: 1.5 }, { millis: 5 }])(
  'commitEvery(%o) is refused',
  (options) => {
    expect(() => commitEvery(options)).toThrow(expect.objectContaining({ code: 'HEDDLE_INVALID_OPTION' }))
  },
)

describe('the commit loop', () => {
  beforeEach(() => void vi.useFakeTimers())
  afterEach(() => void vi.useRealTimers())

  function loopWith(policy: CommitPolicy) {
    const commit = vi.fn(async () => [{ topic: 'orders', partition: 0, offset: 1n }])
    const fail = vi.fn()
    const reporter = { committed: () => {}, commitFailed: (error: unknown) => error as never }
    const loop = new CommitLoop({
      policy,
      committer: { commit } as never,
      reporter,
      handled: () => 0,
      busy: () => false,
      fail,
    })
    return { loop, commit, fail }
  }

  test('commits when the policy says so, and then keeps no timer', async () => {
    const { loop, commit } = loopWith(commitEvery({ ms: 100 }))
    loop.changed()
    await vi.advanceTimersByTimeAsync(90)
    expect(commit).not.toHaveBeenCalled()
    await vi.advanceTimersByTimeAsync(1000)
    expect(commit).toHaveBeenCalledOnce()
    expect(vi.getTimerCount()).toBe(0)
  })

  test('tries a failed commit again after a pause', async () => {
    const { loop, commit } = loopWith(commitAfterEachChunk())
    commit.mockRejectedValueOnce(new Error('no answer'))
    loop.chunkFinished()
    await vi.advanceTimersByTimeAsync(100)
    expect(commit).toHaveBeenCalledOnce()
    await vi.advanceTimersByTimeAsync(1000)
    expect(commit).toHaveBeenCalledTimes(2)
  })

  test('stops the processor when a policy throws', () => {
    const { loop, fail } = loopWith({ shouldCommit: () => JSON.parse('') })
    loop.chunkFinished()
    expect(fail).toHaveBeenCalledWith(expect.objectContaining({ code: 'HEDDLE_CALLBACK_FAILED' }))
  })
})
