import { expect, test } from 'vitest'
import { laneOf, threadOfLane } from '../src/thread/lane-hash.ts'

const COUNT = 40_000
const bigEndian = (n: number) => Buffer.from(n.toString(16).padStart(16, '0'), 'hex')

test.for([
  ['a counter at the end', (n) => Buffer.from(`customer-${n}`)],
  ['a counter at the start', (n) => Buffer.from(`${n}:eu-west`)],
  ['a 64-bit number', bigEndian],
  ['zeroes of any length', (n) => Buffer.concat([bigEndian(n >> 3).subarray(6), Buffer.alloc(n & 7)])],
])('keys with %s get a lane each, and spread evenly over threads', ([_, keyOf]) => {
  const lanes = Array.from({ length: COUNT }, (_, n) => keyOf(n)).map((key) => laneOf(key, 0, key.length, 7))
  expect(new Set(lanes).size).toBe(COUNT)
  for (const threads of [2, 3, 4]) {
    const shares = [...Map.groupBy(lanes, (lane) => threadOfLane(lane, 0, threads)).values()]
    expect(shares.map(({ length }) => Math.round((length * threads * 10) / COUNT))).toEqual(Array(threads).fill(10))
  }
})

test('a lane depends on the bytes of its key alone, and a null key is not an empty one', () => {
  const bytes = Buffer.from('abcde-abcde+')
  expect(laneOf(bytes, 0, 5, 7)).toBe(laneOf(bytes, 6, 5, 7))
  expect(laneOf(bytes, 0, -1, 7)).not.toBe(laneOf(bytes, 0, 0, 7))
})
