import { setImmediate as nextTurn } from 'node:timers/promises'
import { COLUMNS, Segment } from '@heddle/core/records/segment'
import { plainBatches } from '@heddle/core/records/write/plain-batches'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ChunkStates, State } from '../src/protocol/chunk-states.ts'
import { Feed } from '../src/thread/lanes/feed.ts'
import { cutPiece } from '../src/thread/lanes/piece.ts'
import { Scheduler } from '../src/thread/lanes/scheduler.ts'

const place = { topic: 'orders', partition: 0, baseOffset: 0n }

/** A feed in key order, with one empty record in each of the given lanes. With `maxRecords`, it runs in batches. */
function feedOf(lanes: number[], maxRecords?: number) {
  const index = new Int32Array(lanes.length * COLUMNS)
  for (const slot of lanes.keys()) index[slot * COLUMNS] = slot
  const segment = new Segment({ ...place, bytes: new Uint8Array(), index, timestamps: new Float64Array(lanes.length) })
  const states = ChunkStates.allocate(lanes.length)
  states.limit[0] = lanes.length
  const pieces = [cutPiece(segment, Float64Array.from(lanes), Int32Array.from(lanes.keys()))]
  const job = { ...place, feed: 0, part: 0, states: states.memory, blames: undefined, pieces }
  const batch = { maxRecords, maxBytes: Infinity, maxWaitMs: 50_000 }
  const scheduler = new Scheduler({ settings: { ordering: 'key' }, main: { tell() {} }, batch, notify() {} })
  onTestFinished(() => scheduler.batcher.clear())
  const feed = new Feed(job, { batched: maxRecords !== undefined }, scheduler)
  feed.add(job)
  return { feed, scheduler }
}

test('a record that follows another straight away keeps later records of its key waiting', () => {
  const { feed, scheduler } = feedOf([1, 2, 2, 1, 3])
  const first = scheduler.take()
  feed.finish(first)
  const second = feed.follow(first)
  expect(second.slot).toBe(1)
  expect([scheduler.take().slot, scheduler.take().slot, scheduler.take()]).toEqual([3, 4, undefined])
  feed.handled(second)
  expect(scheduler.take().slot).toBe(2)
})

test('a record whose finishAfter fails goes back to its own key, whatever has followed that key since', () => {
  const { feed, scheduler } = feedOf([1, 1, 2, 3, 4])
  const [buffered, other] = [scheduler.take(), scheduler.take()]
  feed.handled(other)
  feed.finishing.add()
  feed.handled(buffered)
  const sameKey = scheduler.take()
  feed.finish(sameKey)
  expect(feed.follow(sameKey).slot).toBe(3)
  feed.requeue(buffered)
  expect(scheduler.take()).toBe(buffered)
  expect(buffered.lane.id).toBe(1)
})

const callsOf = (work) => work.calls ?? [work]
const slotsOf = (work) => callsOf(work).map(({ slot }) => slot)

function handle(work) {
  for (const call of callsOf(work)) call.feed.handled(call)
  return work
}

function failAfterwards(batch) {
  const failure = { error: new Error('flush failed'), at: 0, shared: true }
  for (const call of batch.calls) {
    call.failure = failure
    call.feed.requeue(call)
  }
}

test.for([
  ['singly', undefined],
  ['in batches', 2],
])('keys with a backlog take turns (%s)', ([, maxRecords]) => {
  const { scheduler } = feedOf([...Array(20).fill(1), ...Array(20).fill(2)], maxRecords)
  const running = [scheduler.take(), scheduler.take()]
  expect(scheduler.take()).toBeUndefined()
  running.forEach(handle)
  const turns = Array.from({ length: 6 }, () => callsOf(handle(scheduler.take()))[0].lane.id)
  expect(turns).toEqual([1, 2, 1, 2, 1, 2])
})

test('a batch whose finishAfter fails comes back whole, and without the records that wait behind it', () => {
  const keys = Array.from({ length: 20 }, (_, n) => n + 1)
  const { scheduler } = feedOf([...keys, ...keys, 21], 20)
  const batch = scheduler.take()
  expect(scheduler.take()).toBeUndefined()
  failAfterwards(handle(batch))
  expect([scheduler.take(), scheduler.take()].map(slotsOf)).toEqual([[40], slotsOf(batch)])
})

describe('in partition order', () => {
  /** Feeds of one unopened chunk of two records each, behind a gate that admits one at a time. */
  function gatedFeeds(count: number, delivery = 'at-least-once') {
    const told = []
    const read = { checkCrcs: false, maxInflatedBatchBytes: 1000 }
    const settings = { ordering: 'partition', delivery, maxBufferedBytes: 1, threads: 1, read }
    const scheduler = new Scheduler({ settings, main: { tell: (...message) => told.push(message) }, notify() {} })
    const records = ['a', 'b'].map((value) => ({ topic: 'orders', partition: 0, value }))
    const [{ bytes }] = plainBatches(records, 1, { codec: 'none', maxBatchBytes: 1000 })
    const feeds = Array.from({ length: count }, (_, id) => {
      const states = ChunkStates.allocate(2)
      const job = { ...place, feed: id, part: id, states: states.memory, chunk: { ...place, nextOffset: 2n, bytes } }
      const feed = new Feed(job, { batched: false }, scheduler)
      feed.add(job)
      return { feed, states }
    })
    const reached = (stage) => told.filter((message) => message[3] === stage).map(([, feed]) => feed)
    return { scheduler, feeds, told, reached }
  }

  test('a pause opens nothing for the partitions that wait at the read gate, and they go on after it', async () => {
    const { scheduler, feeds, reached } = gatedFeeds(4)
    const limit = (slot) => {
      for (const { feed, states } of feeds) {
        states.limit[0] = slot
        feed.wake()
      }
    }
    limit(2)
    const running = scheduler.take()
    expect(scheduler.take()).toBeUndefined()
    limit(0)
    handle(running)
    expect(scheduler.take()).toBeUndefined()
    await nextTurn()
    expect(reached('read')).toEqual([0])
    limit(2)
    for (let call = scheduler.take(); call !== undefined; call = scheduler.take()) handle(call)
    expect(reached('handled').sort()).toEqual([0, 1, 2, 3])
  })

  test('a small part that is finished in one turn costs one message', async () => {
    const { scheduler, feeds, told } = gatedFeeds(1)
    feeds[0].states.limit[0] = 2
    for (let call = scheduler.take(); call !== undefined; call = scheduler.take()) {
      call.feed.finish(call)
      handle(call)
    }
    await nextTurn()
    expect(told).toEqual([['progressed', 0, 0, 'finished', 0]])
  })

  test('a part with nothing left to run is finished even during a pause', () => {
    const { scheduler, feeds, reached } = gatedFeeds(1)
    feeds[0].states.slots.fill(State.finished)
    expect(scheduler.take()).toBeUndefined()
    expect(reached('finished')).toEqual([0])
  })

  test('at most once, a part that is not committed yet asks for a commit and stays unopened', () => {
    const { scheduler, told } = gatedFeeds(1, 'at-most-once')
    expect(scheduler.take()).toBeUndefined()
    expect(told).toEqual([['needsCommit']])
  })
})
