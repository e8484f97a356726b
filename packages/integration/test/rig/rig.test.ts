import { expect, test } from 'vitest'
import { ClusterClient, rig, startProxy, until } from '../../src/rig.ts'

test('records come back as they were produced, with null and empty apart', async () => {
  const topic = await rig.createTopic(2)
  await rig.produce(topic, [
    {
      partition: 1,
      key: '',
      value: null,
      headers: [
        ['a', 'x'],
        ['a', null],
      ],
      timestamp: 5,
    },
    { partition: 0, key: null, value: 'é', timestamp: 7 },
  ])
  expect(await rig.readTopic(topic)).toEqual([
    { partition: 0, offset: 0n, timestamp: 7, key: null, value: Buffer.from('é'), headers: [] },
    {
      partition: 1,
      offset: 0n,
      timestamp: 5,
      key: Buffer.alloc(0),
      value: null,
      headers: [
        ['a', Buffer.from('x')],
        ['a', null],
      ],
    },
  ])
})

test('a topic can grow, and be deleted and made again', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, ['old'])
  await rig.addPartitions(topic, 3)
  expect(await rig.endOffsets(topic)).toEqual([1n, 0n, 0n])
  await rig.deleteTopic(topic)
  await rig.createTopic(1, {}, topic)
  await rig.produce(topic, ['new'])
  expect((await rig.readTopic(topic)).map(({ value }) => String(value))).toEqual(['new'])
})

test('committed offsets are listed by partition', async () => {
  const [topic, groupId] = [await rig.createTopic(2), rig.name('group')]
  expect(await rig.committed(groupId, topic)).toEqual([-1n, -1n])
  await rig.admin.alterConsumerGroupOffsets({
    groupId,
    topics: [{ name: topic, partitionOffsets: [{ partition: 1, offset: 4n }] }],
  })
  expect(await rig.committed(groupId, topic)).toEqual([-1n, 4n])
})

test('the proxy holds a request back from the broker until it is released', async () => {
  const [topic, proxy] = [await rig.createTopic(), await startProxy()]
  await using client = new ClusterClient(proxy.brokers)
  const held = proxy.hold('Produce', { on: 'request' })
  const produced = client.produce(topic, ['a'])
  expect(await held.reached).toMatchObject({ api: 'Produce', clientId: 'rig' })
  expect(await rig.endOffsets(topic)).toEqual([0n])
  held.release()
  await produced
  expect(await rig.endOffsets(topic)).toEqual([1n])
})

test('a reply that the proxy cuts off makes the client write its record twice', async () => {
  const [topic, proxy] = [await rig.createTopic(), await startProxy()]
  await using client = new ClusterClient(proxy.brokers)
  proxy.cut('Produce', { times: 1 })
  await client.produce(topic, ['a'])
  expect(await rig.endOffsets(topic)).toEqual([2n])
})

test('the proxy alters a reply that spans many packets', async () => {
  const [topic, proxy] = [await rig.createTopic(), await startProxy({ latencyMs: 2 })]
  await using client = new ClusterClient(proxy.brokers)
  await client.produce(topic, [`${'x'.repeat(500_000)}before`])
  proxy.intercept('Fetch', (frame) => void frame.write('after!', frame.indexOf('before')))
  expect(String((await client.readTopic(topic))[0].value).slice(-7)).toBe('xafter!')
})

test('a wait that runs out names its condition', async () => {
  await expect(until(() => rig.brokers.length === 0, { timeoutMs: 1 })).rejects.toThrow('brokers.length === 0')
})
