import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { inPartition, openConsumer, pollUntil } from './consumers.ts'

test('commitSync does not wait for a rebalance that another member is holding up', async () => {
  const [topic, groupId] = [await rig.createTopic(2), rig.name('group')]
  const proxy = await startProxy()
  const first = openConsumer({ groupId, kafka: { 'enable.auto.commit': false } })
  const second = openConsumer({ groupId, brokers: proxy.brokers })
  await first.subscribe([topic])
  await second.subscribe([topic])
  await until(() => [first, second].every((one) => one.assignment().length === 1 && one.groupMetadata().settled))
  const { partition } = first.assignment()[0]!
  await rig.produce(topic, inPartition(partition, ['a']))
  await pollUntil(first, 1)

  const lateJoin = proxy.hold('JoinGroup', { on: 'request' })
  await openConsumer({ groupId }).subscribe([topic])
  await until(() => first.groupMetadata().state === 'joining')
  await first.commitSync()
  expect(first.groupMetadata().state).toBe('joining')
  expect((await rig.committed(groupId, topic))[partition]).toBe(1n)
  lateJoin.release()
})
