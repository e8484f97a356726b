import { expect, test } from 'vitest'
import { openCursor } from './open-cursor.ts'

/** Has fetched ten offsets in each of the leader epochs from 0 to `last`. */
function fetchedUpToEpoch(last: number) {
  const cursor = openCursor()
  for (let epoch = 0; epoch <= last; epoch++) {
    const offset = BigInt(epoch * 10)
    cursor.advance([{ bytes: new Uint8Array(), baseOffset: offset, nextOffset: offset + 10n }], [{ offset, epoch }])
  }
  return cursor
}

test.for([5n, 'earliest'] as const)(
  'the latest epoch outlasts a seek to %s, and the older records read then',
  (target) => {
    const cursor = fetchedUpToEpoch(3)
    cursor.seek(target)
    expect(cursor.endOfEpoch(2)).toBeUndefined()
    expect(cursor.latestEpoch).toBe(3)
    cursor.advance([], [{ offset: 5n, epoch: 0 }])
    expect(cursor.latestEpoch).toBe(3)
  },
)

test('the latest epoch outlasts a skip over deleted records, whose epoch is unknown', () => {
  const cursor = fetchedUpToEpoch(3)
  cursor.skipTo(100n)
  expect(cursor.epochBefore(100n)).toBe(-1)
  expect(cursor.latestEpoch).toBe(3)
})

test('the end of an epoch is still known after many later ones', () => {
  const cursor = fetchedUpToEpoch(200)
  expect(cursor.latestEpoch).toBe(200)
  expect(cursor.endOfEpoch(0)).toBe(10n)
  expect(cursor.epochBefore(10n)).toBe(0)
})
