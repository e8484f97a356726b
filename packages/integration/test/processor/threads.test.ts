import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { HANDLER_TIMEOUT_MS, OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { lettersIn, range, scene } from './scene.ts'
import { batched, keyedInBatches, keyedSingly } from './scripted.ts'

const doneOnce = (s) => [...new Set(s.offsets('done'))].sort((a, b) => a - b)

describe.concurrent('timeouts', () => {
  test('a timeout aborts the signal, and a handler that obeys it keeps its thread', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{ gate: 1 }, {}])
    const options = {
      threads: 1,
      timeoutMs: HANDLER_TIMEOUT_MS,
      retry: { maxAttempts: 2 },
      deadLetter: { topic: dead },
    }
    const processor = await s.runToEnd(options)
    expect(s.of('threw').map(({ code }) => code)).toEqual(['HEDDLE_HANDLER_TIMEOUT', 'HEDDLE_HANDLER_TIMEOUT'])
    expect(await lettersIn(dead)).toMatchObject([{ offset: 0n, code: 'HEDDLE_HANDLER_TIMEOUT' }])
    expect(processor.status().totals.threadRestarts).toBe(0)
  })

  test('a handler that returns after its timeout has still failed', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{ untilAborted: true, wait: 500 }])
    await s.runToEnd({ threads: 0, timeoutMs: 100, retry: { maxAttempts: 2 }, deadLetter: { topic: dead } })
    expect(s.of('done')).toHaveLength(2)
    expect(await lettersIn(dead)).toMatchObject([{ offset: 0n, attempts: 2 }])
  })

  test.for([
    ['never settles', { gate: 1, deaf: true }],
    ['loops for ever', { loop: true }],
  ])('a handler that %s loses its thread, is retried, and is dead-lettered', async ([, step], t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{}, step, {}])
    await s.runToEnd({
      threads: 1,
      timeoutMs: HANDLER_TIMEOUT_MS,
      retry: { maxAttempts: 2 },
      deadLetter: { topic: dead },
    })
    expect(await lettersIn(dead)).toMatchObject([{ offset: 1n, attempts: 2, code: 'HEDDLE_HANDLER_TIMEOUT' }])
    expect(s.offsets('done')).toEqual([0, 2])
    expect(await s.committed()).toEqual([3n])
  })

  test.for([
    ['never settles', { gate: 1, deaf: true }],
    ['loops for ever', { wait: 50, loop: true }],
  ])('the bystanders of a handler that %s run again, and are not dead-lettered', async ([, step], t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    // Three lanes of short calls, which are still at work when the thread is replaced.
    await s.produce([{ key: 'culprit', ...step }, ...range(75).map((n) => ({ key: `k${n % 3}`, wait: 200 }))])
    const options = { threads: 1, ordering: 'key', timeoutMs: 1500, retry: { maxAttempts: 1 } }
    await s.runToEnd({ ...options, deadLetter: { topic: dead } })
    expect(await lettersIn(dead)).toMatchObject([{ offset: 0n, code: 'HEDDLE_HANDLER_TIMEOUT' }])
    expect(doneOnce(s)).toEqual(range(75, 1))
    expect(s.offsets('enter').filter((offset) => offset > 0).length).toBeGreaterThan(75)
    expect(await s.committed()).toEqual([76n])
  })

  test('time for which another handler blocks the thread does not count', async (t) => {
    const s = await scene(t)
    await s.produce([
      { key: 'waits', wait: 700 },
      { key: 'blocks', wait: 500, block: 4500 },
    ])
    const dead = await rig.createTopic(1)
    await s.runToEnd({
      threads: 1,
      ordering: 'key',
      timeoutMs: 4000,
      retry: { maxAttempts: 1 },
      deadLetter: { topic: dead },
    })
    expect(await lettersIn(dead)).toEqual([])
  })

  test('a handler that blocks its thread past the session timeout causes no rebalance', async (t) => {
    const s = await scene(t)
    await s.produce([{ block: OUTLASTS_STALL_MS + 2000 }, {}])
    const processor = await s.start({ threads: 1, kafka: { 'session.timeout.ms': OUTLASTS_STALL_MS } })
    const { generation } = processor.status().group
    await until(() => processor.status().threads[0].state === 'unresponsive')
    await s.waitForCommit([2n])
    expect(processor.status().group.generation).toBe(generation)
    expect(processor.status().rebalances.map(({ kind }) => kind)).toEqual(['assigned'])
    expect(s.offsets('enter')).toEqual([0, 1])
  })
})

describe.concurrent('a thread that dies', () => {
  test.for([
    ['process.exit', { exit: 99 }, 'exited with code 7'],
    ['an uncaught error', { uncaught: true }, 'thrown from a timer'],
    ['its heap limit', { leak: true }, 'memory limit'],
  ])('by %s is replaced; bystanders run again, and only the culprit is blamed', async ([, step, cause], t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce(range(30).map((n) => ({ key: `k${n}`, ...(n === 20 ? { wait: 5, ...step } : { wait: 30 }) })))
    const processor = await s.runToEnd({
      ordering: 'key',
      retry: { maxAttempts: 1 },
      deadLetter: { topic: dead },
      resourceLimits: { maxOldGenerationSizeMb: 64 },
    })
    expect(await lettersIn(dead)).toMatchObject([{ offset: 20n, message: expect.stringContaining(cause) }])
    expect(doneOnce(s)).toEqual(range(30).filter((n) => n !== 20))
    expect(processor.status().totals.threadRestarts).toBe(2)
    expect(s.of('setup')).toHaveLength(4)
    expect(await s.committed()).toEqual([30n])
  })

  test('is not blamed on a record that runs alone on another thread', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    // Without ordering, records are dealt to the threads in turn.
    await s.produce([{ gate: 1 }, { wait: 500, exit: 99 }])
    const options = { ordering: 'none', drainTimeoutMs: 200, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } }
    await s.start(options)
    await until(async () => (await lettersIn(dead)).length > 0)
    s.open(1)
    await s.waitForCommit([2n])
    expect(await lettersIn(dead)).toMatchObject([{ offset: 1n }])
  })

  test('in a batch is traced to one record', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce(range(10).map((n) => ({ exit: n === 6 ? 99 : 0 })))
    await s.runToEnd({ threads: 1, handler: batched, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } })
    expect(await lettersIn(dead)).toMatchObject([{ offset: 6n }])
    expect(s.offsets('done')).toEqual([0, 1, 2, 3, 4, 5, 7, 8, 9])
  })

  test('with no dead-letter topic blocks the lane, and kills no more threads', async (t) => {
    const s = await scene(t, 2)
    await s.produce([{ exit: 99 }])
    const processor = await s.start({ threads: 1, retry: { maxAttempts: 1 } })
    await until(() => processor.status().partitions[0].activity === 'blocked')
    await s.produce([{ partition: 1, wait: 200 }])
    await until(async () => (await s.committed())[1] === 1n)
    expect(processor.status().totals.threadRestarts).toBe(2)
    expect(processor.status().partitions[0].blocking).toMatchObject({
      offset: 0n,
      error: { code: 'HEDDLE_THREAD_DIED' },
    })
  })

  test('under at-most-once loses what was running, says so, and runs nothing twice', async (t) => {
    const s = await scene(t)
    await s.produce([{}, { exit: 99 }, {}])
    const processor = await s.runToEnd({ threads: 1, delivery: 'at-most-once' })
    expect(s.offsets('enter')).toEqual([0, 1, 2])
    expect(processor.status().totals.lost).toBe(1)
    expect(s.logs).toContainEqual(expect.objectContaining({ level: 'error', offsets: ['1'] }))
  })
})

describe.concurrent('finding the key of a record', () => {
  test.for([
    ['exit', 'at-least-once', keyedSingly, 'HEDDLE_THREAD_DIED'],
    ['exit', 'at-most-once', keyedInBatches, 'HEDDLE_THREAD_DIED'],
    ['loop', 'at-least-once', keyedSingly, 'HEDDLE_HANDLER_TIMEOUT'],
  ])('may %s under %s, and only that record is dead-lettered', async ([keying, delivery, handler, code], t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{ key: 'a' }, { key: 'b', keying }, { key: 'c' }])
    const options = { threads: 1, ordering: 'key', timeoutMs: HANDLER_TIMEOUT_MS, retry: { maxAttempts: 1 } }
    await s.start({ ...options, delivery, handler, deadLetter: { topic: dead } })
    await until(async () => (await lettersIn(dead)).length > 0 && doneOnce(s).length === 2)
    await s.waitForCommit([3n])
    expect(await lettersIn(dead)).toMatchObject([{ offset: 1n, code }])
    expect(doneOnce(s)).toEqual([0, 2])
  })

  test('is tried again after a timeout, which is no fault of the record', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{ key: 'a', keying: 'hang twice' }, { key: 'a' }])
    const options = { threads: 1, ordering: 'key', timeoutMs: HANDLER_TIMEOUT_MS, retry: { maxAttempts: 1 } }
    await s.runToEnd({ ...options, handler: keyedSingly, deadLetter: { topic: dead } })
    expect(s.offsets('done')).toEqual([0, 1])
  })

  test('is not done again for a record that an earlier owner finished', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([
      { key: 'a', failUntil: 1, error: 'outage' },
      { key: 'b', keying: 'exit' },
    ])
    const options = { threads: 1, ordering: 'key', handler: keyedSingly, retry: { maxAttempts: 1 } }
    const first = await s.start({ ...options, drainTimeoutMs: 200, deadLetter: { topic: dead } })
    await until(() => first.status().totals.deadLetters === 1)
    await first.commitSync()
    await first.stop().catch(() => {})
    s.open(1)
    const second = await s.runToEnd({ ...options, deadLetter: { topic: dead } })
    expect(second.status().totals.threadRestarts).toBe(0)
  })

  test('is timed for each record, not for all that were fetched together', async (t) => {
    const s = await scene(t)
    await s.produce(range(250).map((n) => ({ key: `k${n}`, keying: 'slow' })))
    const processor = await s.start({
      threads: 1,
      ordering: 'key',
      timeoutMs: HANDLER_TIMEOUT_MS,
      handler: keyedSingly,
    })
    await until(() => s.of('done').length === 250 || processor.status().totals.threadRestarts > 0)
    expect(processor.status().totals.threadRestarts).toBe(0)
  })

  test('may wait out an outage on many partitions while another goes on', async (t) => {
    const s = await scene(t, 9)
    await s.produce(range(8).map((partition) => ({ partition, keying: 'outage' })))
    const processor = await s.start({ threads: 1, ordering: 'key', handler: keyedSingly })
    await until(() => processor.status().partitions.filter(({ blocking }) => blocking?.error).length >= 4)
    await s.produce([{ partition: 8 }])
    await s.waitFor('done', 1)
    expect(s.offsets('done', 8)).toEqual([0])
  })
})
