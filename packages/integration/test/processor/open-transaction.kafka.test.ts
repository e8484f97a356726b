import { expect, test } from 'vitest'
import { startProxy, until } from '../../src/rig.ts'
import { batches, startProducer } from '../produce/harness.ts'
import { scene } from './scene.ts'

test.concurrent('a member names the partition whose offset an open transaction holds, and starts there once it commits', async (t) => {
  const s = await scene(t, 2)
  await s.produce([{ partition: 1 }, { partition: 1 }, { partition: 1 }])
  const proxy = await startProxy({ test: t })
  const end = proxy.hold('EndTxn', { on: 'request' })
  const producer = startProducer(t, { brokers: proxy.brokers, transactionalId: s.groupId })
  const outsider = { groupId: s.groupId, generation: -1, memberId: '', instanceId: null }
  const offsets = [{ topic: s.topic, partition: 1, offset: 2n }]
  const outcome = producer.commitTransaction(offsets, outsider).catch((error) => error)
  await end.reached

  const processor = s.create({ threads: 0 })
  const started = processor.start()
  const said = `the group's offsets: an open transaction holds that of ${s.topic}-1`
  await until(() => processor.status().waitingFor === said)
  expect(processor.health().problems).toEqual([`Waiting for ${said}`])

  end.release()
  expect(await outcome).toBeUndefined()
  await started
  await s.waitFor('done', 1)
  expect(s.offsets('done', 1)).toEqual([2])
  expect(processor.status().waitingFor).toBeUndefined()
})

test.concurrent('a partition that an open transaction holds back is slow, names it, and goes on once it ends', async (t) => {
  const s = await scene(t, 1)
  await s.produce([{}])
  const producer = startProducer(t, { transactionalId: s.groupId, 'transaction.timeout.ms': 120_000 })
  await producer.send(batches(s.topic, ['{}']))
  await s.produce([{}])
  const processor = await s.start({ threads: 0 })
  const partition = () => processor.status().partitions[0]
  await until(() => partition().activity === 'slow')
  expect(partition()).toMatchObject({ finished: 1n, waitingFor: 'the transaction that is open at offset 1 to end' })

  await producer.abortTransaction()
  await until(() => partition().activity === 'idle')
  expect(s.offsets('done')).toEqual([0, 2])
})
