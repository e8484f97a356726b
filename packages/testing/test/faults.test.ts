import { expect, test } from 'vitest'
import { apiNames, apis } from '../src/protocol/apis.ts'
import { setUp } from './broker-with-clients.ts'
import { batchOf } from './wire-client.ts'

const produce = (client) => client.ask('Produce', 't', { records: batchOf(['a']) })

test('a failed request has no effect, and the next one goes through', async () => {
  const { broker, client } = await setUp()
  broker.faults.fail('Produce', 'NOT_ENOUGH_REPLICAS')
  expect([await produce(client), await produce(client)]).toMatchObject([
    { errorCode: 19 },
    { errorCode: 0, baseOffset: 0n },
  ])
})

test.each(apiNames.filter((name) => name !== 'SaslHandshake'))('%s can be failed with any code', async (api) => {
  const { broker, client } = await setUp()
  broker.faults.fail({ api, times: 2 }, 4321)
  const topics = [{ name: 't', partitions: api === 'OffsetFetch' ? [0] : [{}] }]
  const request = { acks: 1, topics, names: ['t'], keys: ['g'], groupIds: ['g'], groups: [{ topics }], resources: [{}] }
  for (const version of apis[api].versions) {
    const reply = await client.send(api, request, version)
    expect(JSON.stringify(reply, (_, value) => (typeof value === 'bigint' ? 0 : value))).toContain('"errorCode":4321')
  }
})

test('a fault picks its requests by node, client and content', async () => {
  const { broker, open } = await setUp({ nodes: 2 })
  const fault = broker.faults.fail(
    {
      api: 'ApiVersions',
      nodeId: 2,
      clientId: 'x',
      when: ({ version }) => version === 3,
      times: Number.POSITIVE_INFINITY,
    },
    7,
  )
  const ask = async (nodeId, clientId, version) =>
    (await open(nodeId, clientId).send('ApiVersions', {}, version)).errorCode
  expect([
    await ask(1, 'x', 3),
    await ask(2, 'y', 3),
    await ask(2, 'x', 2),
    await ask(2, 'x', 3),
    await ask(2, 'x', 3),
  ]).toEqual([0, 0, 0, 7, 7])
  fault.remove()
  expect([await ask(2, 'x', 3), fault.hits.length]).toEqual([0, 2])
})

test.each([
  ['request', 0n],
  ['reply', 1n],
])('a held %s blocks its own connection until it is let go', async (stage, stored) => {
  const { broker, client, open } = await setUp()
  const held = broker.faults.hold('Produce', stage)
  const answered = []
  const both = [produce(client), client.ask('ListOffsets', 't', {})].map((reply, i) =>
    reply.then(() => answered.push(i)),
  )
  await held.reached()
  await open().send('ApiVersions')
  expect([answered, broker.partition('t', 0).endOffset]).toEqual([[], stored])
  held.remove()
  await Promise.all(both)
  expect([answered, broker.partition('t', 0).endOffset]).toEqual([[0, 1], 1n])
})

test.each([
  ['request', 0n],
  ['reply', 1n],
])('a dropped %s closes the connection', async (stage, stored) => {
  const { broker, client } = await setUp()
  broker.faults.drop('Produce', stage)
  await expect(produce(client)).rejects.toThrow('connection closed')
  expect(broker.partition('t', 0).endOffset).toBe(stored)
})

test('a delayed request is overtaken, and lands though its sender has gone', async () => {
  const { broker, client, open } = await setUp()
  const delayed = broker.faults.delay('Produce', 600_000, 'request')
  produce(client).catch(() => {})
  await delayed.reached()
  client.close()
  expect((await produce(open())).baseOffset).toBe(0n)
  delayed.remove()
  expect(await broker.read('t', { count: 2 })).toHaveLength(2)
})

test('a delay ends by itself', async () => {
  const { broker, client } = await setUp()
  const delayed = broker.faults.delay('Produce', 50, 'request')
  expect([(await produce(client)).errorCode, delayed.hits.length]).toEqual([0, 1])
})

test('altering a reply leaves the log alone, and altering a request changes what is done', async () => {
  const { broker, client } = await setUp()
  broker.faults.alterRequest('Produce', (request) => {
    request.topics[0].partitions[0].records = batchOf(['swapped'])
  })
  await produce(client)
  broker.faults.alter('Fetch', (reply) => reply.topics[0].partitions[0].records.fill(0))
  const holdsIt = async () => (await client.ask('Fetch', 't', {})).records.includes('swapped')
  expect([await holdsIt(), await holdsIt()]).toEqual([false, true])
})

test('a throttled connection is told so, and is not read meanwhile', async () => {
  const { broker, client, open } = await setUp()
  broker.faults.throttle('Metadata', 60_000)
  const seen = broker.faults.watch('ListGroups')
  expect((await client.send('Metadata')).throttleTimeMs).toBe(60_000)
  client.send('ListGroups').catch(() => {})
  await open(1, 'other').send('ListGroups')
  expect(seen.hits.map(({ clientId }) => clientId)).toEqual(['other'])
})

test('stale metadata shows the leader and epoch of an earlier time, once', async () => {
  const { broker, client } = await setUp({ nodes: 2 })
  const before = broker.metadata()
  broker.moveLeader('t', 0)
  broker.faults.staleMetadata(before)
  const view = async () => (await client.send('Metadata')).topics[0].partitions[0]
  expect([await view(), await view()]).toMatchObject([
    { leader: 1, leaderEpoch: 0 },
    { leader: 2, leaderEpoch: 1 },
  ])
})

test("an error in a fault's callback comes out of close", async () => {
  const { broker, client } = await setUp()
  broker.faults.alter('Metadata', () => expect(1).toBe(2))
  await expect(client.send('Metadata')).rejects.toThrow('connection closed')
  await expect(broker.close()).rejects.toThrow('expected 1 to be 2')
})

test('a misspelt request or error is refused, and a fault that is never met times out', async () => {
  const { broker } = await setUp()
  expect(() => broker.faults.hold('Join')).toThrow(/no request 'Join'/)
  expect(() => broker.faults.fail('Fetch', 'NOT_LEADER')).toThrow(/NOT_LEADER is not a Kafka error/)
  await expect(broker.faults.hold('Fetch').reached({ timeoutMs: 10 })).rejects.toMatchObject({
    code: 'HEDDLE_WAIT_TIMEOUT',
  })
})

test.each([
  ['a misspelt filter', (broker) => broker.faults.drop({ api: 'Fetch', count: 3 }), /no option 'count'.*times/],
  ['node 0', (broker) => broker.faults.drop({ api: 'Fetch', nodeId: 0 }), /'nodeId' must be a whole number from 1/],
  ['a delay with no time', (broker) => broker.faults.delay('Fetch', 'request'), /'ms' must be a number/],
  ['a throttle with no time', (broker) => broker.faults.throttle('Fetch'), /'ms' must be a whole number/],
  ['a bare node for a coordinator', (broker) => broker.moveCoordinator('g', 1), /must be an object.*nodeId/],
  ['a bare count for a wait', (broker) => broker.read('t', 3), /must be an object.*count/],
])('%s is refused, since the test would run without its fault or its wait', async (_, mistake, message) => {
  const { broker } = await setUp()
  await expect(async () => mistake(broker)).rejects.toMatchObject({
    code: 'HEDDLE_INVALID_OPTION',
    message: expect.stringMatching(message),
  })
})
