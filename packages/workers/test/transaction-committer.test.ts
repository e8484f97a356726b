import { expect, test } from 'vitest'
import { Ledger } from '../src/commit/ledger.ts'
import { TransactionCommitter } from '../src/commit/transaction-committer.ts'
import { EMPTY_MAP } from '../src/progress/offset-map.ts'
import { Pass } from '../src/schedule/pass.ts'

/** A pass that has finished all below `position`. */
function passAt(partition: number, position: bigint, ledger: Ledger) {
  const owned = { topic: 'orders', partition, position, hold() {}, epochBefore: () => -1 }
  const context = { dispatcher: () => ({}), inflated: { charge() {} } }
  return new Pass({ owned, ledger, skip: EMPTY_MAP, ceilings: [], onBroken() {} }, context)
}

test('seeks to the old offsets are stored, whether made before or after an unanswered commit is given up', async () => {
  const stored = [2n, 2n]
  const passes = stored.map((offset, partition) => passAt(partition, 5n, new Ledger({ offset })))
  const seekBack = (partition: number) => {
    passes[partition].drop()
    passes[partition] = passAt(partition, 2n, passes[partition].ledger)
  }
  let commits = 0
  const producer = {
    async send() {},
    async commitTransaction(offsets) {
      for (const { partition, offset } of offsets) stored[partition] = offset
      if (commits++ > 0) return
      seekBack(0)
      throw new Error('no reply')
    },
    async abortTransaction() {
      if (passes[1].broken) seekBack(1)
    },
  }
  const committer = new TransactionCommitter({
    source: { withStableMembership: (work) => work({}) },
    producer,
    passes: () => passes,
    transactionTimeoutMs: 30_000,
    closed: new AbortController().signal,
    fail: (error) => expect.unreachable(String(error)),
  })

  await expect(committer.commit()).rejects.toThrow('no reply')
  expect(stored).toEqual([5n, 5n])
  await committer.commit()
  expect(stored).toEqual([2n, 2n])
  expect(await committer.commit()).toEqual([])
})
