import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { matches } from '../src/dlq/dead-letter.ts'
import { ReplayedOffsets, toRanges } from '../src/dlq/replayed-offsets.ts'

test('the ledger holds exactly the offsets of all replays, however they interleave', async () => {
  const replay = fc.record({ partition: fc.nat(1), offsets: fc.uniqueArray(fc.bigInt(0n, 40n)) })
  const holdsExactly = (replays) => {
    const ledger = new ReplayedOffsets(
      replays.map(({ partition, offsets }) => ({ partition, ranges: toRanges(offsets) })),
    )
    for (let offset = 0n; offset <= 41n; offset++) {
      expect(ledger.has(0, offset)).toBe(replays.some((each) => each.partition === 0 && each.offsets.includes(offset)))
    }
  }
  await fc.assert(fc.property(fc.array(replay), holdsExactly), { seed: 1 })
})

const letter = {
  record: { partition: 1, offset: 10n, timestamp: 5000, key: Buffer.from('k') },
  origin: { topic: 'orders', partition: 0, groupId: 'billing', errorName: 'Error', code: 'ECONNREFUSED' },
}

test.each([
  ['originTopic', 'orders', 'order'],
  ['originPartition', 0, 1],
  ['originGroup', 'billing', 'audit'],
  ['key', 'k', ''],
  ['error', 'connrefused', 'timeout'],
  ['since', new Date(5000), new Date(5001)],
  ['until', new Date(5001), new Date(5000)],
  ['id', [{ partition: 1, first: 10n, last: 10n }], [{ partition: 0, first: 0n, last: 99n }]],
])('the filter %s keeps what fits and drops the rest', (name, fitting, other) => {
  expect([fitting, other].map((value) => matches(letter, { [name]: value }))).toEqual([true, false])
})
