import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

test('outputs that are too slow for one transaction, as under a quota, are committed in several', async (t) => {
  const s = await scene(t)
  const out = await rig.createTopic(1)
  const proxy = await startProxy()
  proxy.delay('Produce', 200)
  await s.produce(range(24).map(() => ({})))
  await s.start({
    delivery: 'exactly-once',
    threads: 0,
    brokers: proxy.brokers,
    // Each output fills a request.
    handler: { handle: ({ offset }, { emit }) => emit({ topic: out, key: `${offset}`, value: Buffer.alloc(900) }) },
    kafka: { 'transaction.timeout.ms': 2000, 'max.request.size': 1000 },
  })
  await s.waitForCommit([24n])
  await until(async () => (await rig.readTopic(out)).length >= 24)
  expect((await rig.readTopic(out)).map(({ key }) => Number(key))).toEqual(range(24))
  expect(s.logs).toContainEqual(
    expect.objectContaining({
      code: 'HEDDLE_TRANSACTION_ABORTED',
      message: expect.stringContaining('transaction.timeout.ms (2000)'),
    }),
  )
})
