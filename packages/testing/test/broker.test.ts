import { BatchAttribute, BatchField, codecNames } from '@heddle/core/records/batch-layout'
import { json, string } from '@heddle/core/records/deserializers'
import { describe, expect, test, vi } from 'vitest'
import { ManualClock, startBroker } from '../src/index.ts'
import { Batch } from '../src/log/batch.ts'
import { KafkaError } from '../src/protocol/kafka-errors.ts'
import { setUp } from './broker-with-clients.ts'
import { batchOf, encodeRequest, joinRequest } from './wire-client.ts'

const numbered = (count) => Array.from({ length: count }, (_, value) => ({ value }))
const offsetsIn = async (broker) => (await broker.read('t')).map(({ offset }) => offset)
const patient = { maxWaitMs: 600_000 }

describe('records', () => {
  test.each(codecNames)('are read back as they were produced, with codec %s', async (codec) => {
    const { broker } = await setUp({ topics: { t: 3 } })
    const sent = [
      { key: 'é', value: { pad: 'x'.repeat(500) }, headers: { h: 'v' }, timestamp: 5, partition: 2 },
      { partition: 0 },
    ]
    broker.produce('t', sent, { codec })
    const [tombstone, record] = await broker.read('t', { key: string(), value: json() })
    expect(tombstone).toMatchObject({ partition: 0, key: null, value: null })
    expect(record).toMatchObject({ partition: 2, offset: 0n, key: 'é', value: sent[0].value, timestamp: 5 })
    expect([...record.headers]).toEqual([['h', Buffer.from('v')]])
  })

  test.each([2n ** 31n, 2n ** 32n, 2n ** 53n])('keep exact offsets across %s', async (edge) => {
    const { broker, client } = await setUp({ topics: { t: { startOffset: edge - 1n } } })
    broker.produce('t', numbered(3))
    expect(await offsetsIn(broker)).toEqual([edge - 1n, edge, edge + 1n])
    expect(await client.ask('Fetch', 't', { offset: edge + 1n })).toMatchObject({
      logStartOffset: edge - 1n,
      highWatermark: edge + 2n,
    })
  })

  test('may be appended raw after a gap, and deleted from the middle of a batch', async () => {
    const { broker, client } = await setUp()
    broker.produce('t', numbered(3))
    broker.appendRaw('t', 0, Buffer.concat([batchOf(['a']), batchOf(['b'])]), 10n)
    broker.deleteRecords('t', 0, 2n)
    expect(await offsetsIn(broker)).toEqual([2n, 10n, 11n])
    expect((await client.ask('Fetch', 't', { offset: 5n })).records.readBigInt64BE(0)).toBe(10n)
  })

  test('are counted without gaps, markers and deleted ones when a read waits for them', async () => {
    const { broker } = await setUp()
    const marker = batchOf(['marker'])
    marker.writeInt16BE(BatchAttribute.control, BatchField.attributes)
    broker.produce('t', numbered(3))
    broker.appendRaw('t', 0, Buffer.concat([batchOf(['a']), marker]), 10n)
    broker.deleteRecords('t', 0, 2n)
    await expect(broker.read('t', { count: 3, timeoutMs: 0 })).rejects.toThrow('held 2 of 3 records')
    expect(await broker.read('t', { count: 2 })).toHaveLength(2)
  })

  test('are not counted anew each time that a read looks', async ({ onTestFinished }) => {
    const { broker } = await setUp()
    broker.produce('t', numbered(100), { maxBatchBytes: 1 })
    broker.deleteRecords('t', 0, 10n)
    broker.truncate('t', 0, 80n)
    const counted = vi.spyOn(Batch.prototype, 'recordCount', 'get')
    onTestFinished(() => counted.mockRestore())
    await expect(broker.read('t', { count: 71, timeoutMs: 0 })).rejects.toThrow('held 70 of 71 records')
    expect(counted.mock.calls.length).toBeLessThan(2)
  })

  test('stamped over an hour ahead are refused by default, as in Kafka 4', async () => {
    const { client } = await setUp()
    const send = (timestamp) => client.ask('Produce', 't', { records: batchOf([{ timestamp }]) })
    expect((await send(Date.now() + 3_500_000)).errorCode).toBe(0)
    expect(await send(Date.now() + 3_700_000)).toMatchObject({
      errorCode: KafkaError.INVALID_TIMESTAMP,
      errorMessage: expect.stringContaining('message.timestamp.after.max.ms'),
    })
  })

  test('sent with acks=0 get no reply, and are stored though the client hangs up', async () => {
    const { broker, client } = await setUp()
    const request = encodeRequest('Produce', {
      acks: 0,
      topics: [{ name: 't', partitions: [{ records: batchOf(['a']) }] }],
    })
    client.socket.write(request)
    expect((await client.ask('ListOffsets', 't', { timestamp: -1n })).offset).toBe(1n)
    client.socket.end(Buffer.concat([request, request]))
    expect(await broker.read('t', { count: 3 })).toHaveLength(3)
  })
})

describe('a cluster', () => {
  test('sends a waiting fetch away from a leader that has moved', async () => {
    const { broker, client, open } = await setUp({ nodes: 2 })
    const arrived = broker.faults.watch('Fetch')
    const waiting = client.ask('Fetch', 't', {}, patient)
    await arrived.reached()
    broker.moveLeader('t', 0)
    expect((await waiting).errorCode).toBe(KafkaError.NOT_LEADER_OR_FOLLOWER)
    const errorAt = async (currentLeaderEpoch) => (await open(2).ask('Fetch', 't', { currentLeaderEpoch })).errorCode
    expect([await errorAt(0), await errorAt(1)]).toEqual([KafkaError.FENCED_LEADER_EPOCH, 0])
  })

  test('says where an epoch ended after a truncation', async () => {
    const { broker, client } = await setUp()
    for (let i = 0; i < 3; i++) broker.produce('t', numbered(2))
    broker.truncate('t', 0, 3n)
    broker.produce('t', numbered(5))
    const endOf = async (leaderEpoch) => (await client.ask('OffsetForLeaderEpoch', 't', { leaderEpoch })).endOffset
    expect([await endOf(0), await endOf(1), await endOf(2)]).toEqual([2n, 7n, -1n])
    expect((await client.ask('Fetch', 't', { offset: 2n })).records.readInt32BE(12)).toBe(1)
  })

  test('gives a topic that is made again a new id and no offsets', async () => {
    const { broker, client } = await setUp()
    const { topicId } = broker.metadata().topics[0]
    await client.ask('OffsetCommit', 't', { offset: 4n }, { groupId: 'g' })
    expect(broker.committed('g')).toEqual([{ topic: 't', partition: 0, offset: 4n, metadata: '' }])
    broker.deleteTopic('t')
    broker.createTopic('t')
    expect((await client.ask('Fetch', 't', {}, { topicId }, 13)).errorCode).toBe(KafkaError.UNKNOWN_TOPIC_ID)
    expect(broker.committed('g')).toEqual([])
  })

  test('spreads groups over its nodes, and moves one with its members', async () => {
    const clock = new ManualClock()
    const { broker, open } = await setUp({ nodes: 3, clock })
    expect(['a', 'b', 'c'].map((groupId) => broker.group(groupId).coordinator)).toEqual([2, 3, 1])
    const { memberId, generation } = await open(1).send('JoinGroup', joinRequest('c'), 3)
    const beat = async (nodeId) =>
      (await open(nodeId).send('Heartbeat', { groupId: 'c', memberId, generation })).errorCode
    broker.moveCoordinator('c', { loadingMs: 100 })
    expect([await beat(1), await beat(2)]).toEqual([
      KafkaError.NOT_COORDINATOR,
      KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    ])
    clock.advance(100)
    expect(await beat(2)).toBe(0)
    broker.evictMember('c', memberId)
    expect(await beat(2)).toBe(KafkaError.UNKNOWN_MEMBER_ID)
  })

  describe.each([
    ['loads the group', (broker) => broker.moveCoordinator('g', { loadingMs: 60_000 }), () => {}],
    [
      'loads the group, after a move that was cut short',
      (broker) => {
        for (const loadingMs of [1, 60_000]) broker.moveCoordinator('g', { loadingMs })
      },
      () => {},
    ],
    ['is stopped', (broker) => broker.stopNode(1), (broker) => broker.startNode(1, { port: 0 })],
  ])('while the coordinator %s', (_, begin, end) => {
    test.each([
      ['session', { sessionTimeoutMs: 10_000, rebalanceTimeoutMs: 600_000 }],
      ['rebalance', { sessionTimeoutMs: 600_000, rebalanceTimeoutMs: 10_000 }],
    ])('lets no %s time out, and starts it afresh afterwards', async (_, timeouts) => {
      const clock = new ManualClock()
      const { broker, client } = await setUp({ clock })
      await client.send('JoinGroup', joinRequest('g', timeouts), 3)
      clock.advance(5000)
      await begin(broker)
      clock.advance(60_000)
      await end(broker)
      clock.advance(9999)
      expect(broker.group('g').members).toHaveLength(1)
      clock.advance(1)
      expect(broker.group('g').members).toEqual([])
    })
  })

  test('fails over from a node that stops, which may come back on another port', async () => {
    const { broker, client, open } = await setUp({ nodes: 2 })
    await client.send('ApiVersions')
    await broker.stopNode(1)
    await expect(client.send('ApiVersions')).rejects.toThrow('connection closed')
    expect(await open(2).send('Metadata')).toMatchObject({
      brokers: [{ nodeId: 2 }],
      topics: [{ partitions: [{ leader: 2, leaderEpoch: 1 }] }],
    })
    await broker.startNode(1, { port: 0 })
    expect((await open(1).send('Metadata')).brokers.map(({ host, port }) => `${host}:${port}`)).toEqual(broker.brokers)
  })

  test("sends a consumer to its rack's replica", async () => {
    const { broker, open } = await setUp({ nodes: 2, racks: ['a', 'b'] })
    broker.produce('t', numbered(1))
    expect(await open(1).ask('Fetch', 't', {}, { rackId: 'b' })).toMatchObject({
      preferredReadReplica: 2,
      records: { length: 0 },
    })
    expect((await open(2).ask('Fetch', 't', {}, { rackId: 'b' })).records.length).toBeGreaterThan(0)
  })

  test('offers no versions above its maximums, and creates topics only when told to', async () => {
    const { client } = await setUp({ maxVersions: { Fetch: 12 }, autoCreateTopics: true })
    const errorFor = async (allowAutoTopicCreation) =>
      (await client.send('Metadata', { topics: [{ name: 'new' }], allowAutoTopicCreation })).topics[0].errorCode
    expect([await errorFor(false), await errorFor(true)]).toEqual([KafkaError.UNKNOWN_TOPIC_OR_PARTITION, 0])
    expect((await client.send('ApiVersions')).apis).toContainEqual({ key: 1, minVersion: 4, maxVersion: 12 })
    await expect(client.ask('Fetch', 't', {}, {}, 13)).rejects.toThrow('connection closed')
  })
})

describe('a wait', () => {
  test('for a group ends when it has committed every end, and otherwise names what is behind', async () => {
    const { broker, client } = await setUp({ topics: { t: 2 } })
    broker.produce('t', [{ partition: 0 }, { partition: 0 }])
    await client.ask('OffsetCommit', 't', { offset: 1n }, { groupId: 'g' })
    await expect(broker.caughtUp('g', 't', { timeoutMs: 20 })).rejects.toMatchObject({
      code: 'HEDDLE_WAIT_TIMEOUT',
      message: 'After 20 ms, group g, with 0 members, was behind on t-0 (committed 1, ends at 2).',
    })
    const waiting = broker.caughtUp('g', ['t'])
    await client.ask('OffsetCommit', 't', { offset: 2n }, { groupId: 'g' })
    await waiting
  })

  test('ends when its signal aborts or the broker closes', async () => {
    const { broker } = await setUp()
    await expect(broker.read('t', { count: 1, signal: AbortSignal.abort(new Error('enough')) })).rejects.toThrow(
      'enough',
    )
    const waiting = expect(broker.read('t', { count: 1 })).rejects.toMatchObject({ code: 'HEDDLE_INVALID_STATE' })
    await broker.close()
    await waiting
  })
})

test('bad input gets a coded error that names the cause', async () => {
  const { broker } = await setUp()
  const port = Number(broker.brokers[0].split(':')[1])
  for (const [attempt, cause] of [
    [() => startBroker({ node: 2 }), "no option 'node'"],
    [() => startBroker({ nodes: 0 }), "'nodes' must be"],
    [() => startBroker({ port }), `cannot listen on port ${port}`],
    [() => startBroker({ topics: { 'a b': 1 } }), "topic's name"],
    [() => startBroker({ topics: { a: { startOffset: 5 } } }), 'a bigint'],
    [() => startBroker({ topics: { a: null } }), "'partitions' must be"],
    [() => startBroker({ topics: { a: { configs: { 'retention.ms': 5 } } } }), "'configs' must be"],
    [() => broker.createTopic('a', { configs: { 'max.message.bytes': '1MB' } }), 'max.message.bytes must be'],
    [() => startBroker({ maxVersions: { fetch: 12 } }), "no option 'fetch'"],
    [() => startBroker({ maxVersions: { Fetch: 3 } }), "'Fetch' must be a whole number from 4"],
    [() => startBroker({ clock: {} }), "'clock' must be"],
    [() => broker.createTopic('t'), 'already exists'],
    [() => broker.addPartitions('t', 1), 'above 1'],
    [() => broker.produce('missing', []), "no topic 'missing'"],
    [() => broker.produce('t', ['text']), 'must be an object'],
    [() => broker.produce('t', [], { codec: 'lzma' }), "'codec' must be one of"],
    [() => broker.produce('t', { value: 1 }), 'must be a list'],
    [() => broker.read('t', { cout: 1 }), "no option 'cout'"],
    [() => broker.read('t', { value: () => {} }), "'value' must be a deserializer"],
    [() => broker.caughtUp('g', 't', { timeout: 5 }), "no option 'timeout'"],
    [() => broker.faults.watch('Fetch').reached({ times: 2, timeoutMs: 5 }), "no option 'times'"],
    [() => broker.moveLeader('t', 0, 2), 'no node 2'],
    [() => broker.truncate('t', 0, 1n), 'where t-0 ends'],
    [() => broker.appendRaw('t', 0, Buffer.alloc(70)), 'whole batches'],
  ]) {
    await expect.soft(Promise.resolve().then(attempt), cause).rejects.toMatchObject({
      code: 'HEDDLE_INVALID_OPTION',
      message: expect.stringContaining(cause),
    })
  }
})
