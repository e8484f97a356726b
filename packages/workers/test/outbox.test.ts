import { setImmediate as nextTurn } from 'node:timers/promises'
import { OutputEncoder } from '@heddle/core/records/write/output-encoder'
import { afterEach, expect, test, vi } from 'vitest'
import { Outbox } from '../src/thread/output/outbox.ts'

afterEach(() => void vi.useRealTimers())

/** Emits one output in each turn of the event loop, and returns how many records each write held. */
async function writesOf(turns: number, outputBytes: number, turnMs: number) {
  vi.useFakeTimers({ toFake: ['performance'] })
  const writes = []
  const ask = async (method, batches) =>
    method === 'produce' ? writes.push(batches.reduce((sum, { recordCount }) => sum + recordCount, 0)) : 1
  const output = { codec: 'none', maxRecordBytes: 2 ** 20 }
  const outbox = new Outbox({ maxBufferedBytes: 2 ** 26, threads: 1, output }, { ask }, () => {})
  await outbox.counts.lookUp('out')
  const encoded = new OutputEncoder(output).encode({ topic: 'out', value: Buffer.alloc(outputBytes) })
  for (let turn = 0; turn < turns; turn++) {
    outbox.add(encoded, undefined, { calls: [], expect() {}, settled() {} })
    vi.advanceTimersByTime(turnMs)
    await nextTurn()
  }
  return writes
}

test('a trickle of outputs leaves after each turn', async () => {
  expect(await writesOf(3, 100, 1)).toEqual([1, 1, 1])
})

test('a stream of outputs gathers, for no more than 50 ms', async () => {
  expect(await writesOf(20, 40_000, 5)).toEqual([10, 10])
  expect(await writesOf(3, 40_000, 1000)).toEqual([1, 1, 1])
})

test('a transaction whose outputs name a partition that has gone leaves none of them to the next', async () => {
  let partitions = 2
  const output = { codec: 'none', maxRecordBytes: 2 ** 20 }
  const settings = { maxBufferedBytes: 2 ** 26, threads: 1, output, delivery: 'exactly-once' }
  const outbox = new Outbox(settings, { ask: async () => partitions }, () => {})
  const feed = { origin: 0n }
  for (const partition of [0, 1]) {
    outbox.hold(new OutputEncoder(output).encode({ topic: 'out', partition, value: 'x' }), {
      feed,
      position: partition,
    })
  }
  partitions = 1
  await outbox.counts.lookUp('out')
  expect(() => outbox.takeHeld([{ feed, below: 2n }])).toThrow('no partition 1')
  expect(outbox.takeHeld([])).toEqual([])
})
