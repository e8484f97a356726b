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
    outbox.add(encoded, undefined, { expect() {}, settled() {} })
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
