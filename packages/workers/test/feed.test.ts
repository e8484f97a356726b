import { COLUMNS, Segment } from '@heddle/core/records/segment'
import { expect, test } from 'vitest'
import { ChunkStates } from '../src/protocol/chunk-states.ts'
import { Feed } from '../src/thread/lanes/feed.ts'
import { cutPiece } from '../src/thread/lanes/piece.ts'
import { Scheduler } from '../src/thread/lanes/scheduler.ts'

/** A feed in key order, with one empty record in each of the given lanes. */
function feedOf(lanes: number[]) {
  const place = { topic: 'orders', partition: 0, baseOffset: 0n }
  const index = new Int32Array(lanes.length * COLUMNS)
  for (const slot of lanes.keys()) index[slot * COLUMNS] = slot
  const segment = new Segment({ ...place, bytes: new Uint8Array(), index, timestamps: new Float64Array(lanes.length) })
  const states = ChunkStates.allocate(lanes.length)
  states.limit[0] = lanes.length
  const pieces = [cutPiece(segment, Float64Array.from(lanes), Int32Array.from(lanes.keys()))]
  const job = { ...place, feed: 0, part: 0, states: states.memory, blames: undefined, pieces }
  const scheduler = new Scheduler({ settings: { ordering: 'key' }, main: { tell() {} }, notify() {} })
  const feed = new Feed(job, { batched: false }, scheduler)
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
