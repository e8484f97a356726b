// Each expectation here holds on Apache Kafka too, which is what makes the embedded broker a fair stand-in.
import { apis } from '@heddle/testing/protocol/apis'
import { KafkaError } from '@heddle/testing/protocol/kafka-errors'
import { afterAll, describe, expect, test } from 'vitest'
import { batchOf, encodeRequest, joinRequest, WireClient } from '../../../testing/test/wire-client.ts'
import { rig, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'

const clients = []
const open = () => clients[clients.push(new WireClient(rig.brokers[0])) - 1]
afterAll(() => clients.forEach((client) => void client.close()))

/** Kafka 4 serves Produce from version 3. */
function versionsOf(name) {
  const [first, last] = apis[name].versions
  return Array.from({ length: last + 1 }, (_, version) => version).slice(name === 'Produce' ? 3 : first)
}

async function filledTopic(...batches) {
  const [client, topic] = [open(), await rig.createTopic(2, { 'retention.ms': -1 })]
  for (const records of batches) expect((await client.ask('Produce', topic, { records })).errorCode).toBe(0)
  return { client, topic }
}

async function newGroup() {
  const [groupId, client] = [rig.name('group'), open()]
  await until(async () => (await client.send('FindCoordinator', { key: groupId }, 3)).errorCode === 0)
  await until(async () => (await client.send('OffsetFetch', { groupId, topics: [] }, 7)).errorCode === 0)
  const describe = async () => (await client.send('DescribeGroups', { groupIds: [groupId] })).groups[0]
  const member = (fields = {}) => {
    const wire = open()
    const self = { groupId, memberId: '', instanceId: fields.instanceId ?? null, generation: -1 }
    const join = async (version) => {
      const reply = await wire.send('JoinGroup', joinRequest(groupId, { ...fields, memberId: self.memberId }), version)
      Object.assign(self, { memberId: reply.memberId, generation: reply.generation })
      return reply.errorCode === KafkaError.MEMBER_ID_REQUIRED ? join(version) : reply
    }
    return {
      self,
      join,
      sync: (assignments = [], version = undefined) =>
        wire.send(
          'SyncGroup',
          { ...self, protocolType: 'test', protocol: fields.elected ?? 'range', assignments },
          version,
        ),
      beat: async (change, version) => (await wire.send('Heartbeat', { ...self, ...change }, version)).errorCode,
      commit: async (topic, entry, change) =>
        (await wire.ask('OffsetCommit', topic, entry, { ...self, ...change }, 8)).errorCode,
      leave: (version) => wire.send('LeaveGroup', { ...self, members: [self] }, version),
    }
  }
  const reaches = (state) => until(async () => (await describe()).state === state)
  return { groupId, client, member, describe, reaches }
}

describe.concurrent('the log', () => {
  test('every version of Produce, Fetch, ListOffsets and Metadata works', async () => {
    const { client, topic } = await filledTopic()
    const records = batchOf(['a'])
    for (const version of versionsOf('Produce')) {
      expect(await client.ask('Produce', topic, { records }, {}, version)).toMatchObject({
        errorCode: 0,
        baseOffset: BigInt(version - 3),
      })
    }
    let topicId = ''
    for (const version of versionsOf('Metadata')) {
      const { topics } = await client.send('Metadata', { topics: [{ name: topic }] }, version)
      expect(topics).toMatchObject([{ name: topic, errorCode: 0, partitions: { length: 2 } }])
      topicId = topics[0].topicId
    }
    for (const version of versionsOf('Fetch')) {
      const fetched = await client.ask('Fetch', topic, { offset: 8n }, { topicId }, version)
      expect(fetched).toMatchObject({ errorCode: 0, highWatermark: 9n, lastStableOffset: 9n })
      expect([fetched.records.readBigInt64BE(0), fetched.records.subarray(16)]).toEqual([8n, records.subarray(16)])
    }
    for (const version of versionsOf('ListOffsets')) {
      expect((await client.ask('ListOffsets', topic, { timestamp: -1n }, {}, version)).offset).toBe(9n)
    }
    for (const version of versionsOf('OffsetForLeaderEpoch')) {
      expect(await client.ask('OffsetForLeaderEpoch', topic, { leaderEpoch: 0 }, {}, version)).toMatchObject({
        leaderEpoch: 0,
        endOffset: 9n,
      })
    }
  })

  test('a fetch is cut at its byte limit, but always holds its first batch whole', async () => {
    const batch = batchOf(['x'.repeat(100), 'y'])
    const { client, topic } = await filledTopic(batch, batch, batch)
    const size = async (maxBytes, request) =>
      (await client.ask('Fetch', topic, { offset: 1n, maxBytes }, request)).records.length
    expect(await size(1)).toBe(batch.length)
    expect(await size(batch.length + 30)).toBe(batch.length + 30)
    expect(await size(10_000, { maxBytes: batch.length + 5 })).toBe(batch.length + 5)
    expect(await size(10_000)).toBe(batch.length * 3)
  })

  test('a later partition gets no bytes unless its first batch fits', async () => {
    const batch = batchOf(['x'.repeat(100)])
    const { client, topic } = await filledTopic(batch)
    for (let i = 0; i < 2; i++)
      expect((await client.ask('Produce', topic, { partition: 1, records: batch })).errorCode).toBe(0)
    const sizes = async (partitionMaxBytes, maxBytes) => {
      const partitions = [
        { partition: 0, maxBytes: 10_000 },
        { partition: 1, maxBytes: partitionMaxBytes },
      ]
      const reply = await client.send('Fetch', { replicaId: -1, maxBytes, topics: [{ name: topic, partitions }] }, 12)
      return reply.topics[0].partitions.map(({ records }) => records.length)
    }
    const size = batch.length
    expect(await sizes(size - 1, 10_000)).toEqual([size, 0])
    expect(await sizes(10_000, 2 * size - 1)).toEqual([size, 0])
    expect(await sizes(size, 10_000)).toEqual([size, size])
    expect(await sizes(10_000, 2 * size + 10)).toEqual([size, size + 10])
  })

  test('a fetch waits for data, and answers an error at once', async () => {
    const { client, topic } = await filledTopic()
    const patient = { maxWaitMs: 600_000 }
    expect((await client.ask('Fetch', topic, { offset: 1n }, patient)).errorCode).toBe(KafkaError.OFFSET_OUT_OF_RANGE)
    expect((await client.ask('Fetch', topic, { partition: 2 }, patient)).errorCode).toBe(
      KafkaError.UNKNOWN_TOPIC_OR_PARTITION,
    )
    expect((await client.ask('Fetch', topic, { currentLeaderEpoch: 1 }, patient)).errorCode).toBe(
      KafkaError.UNKNOWN_LEADER_EPOCH,
    )
    expect((await client.ask('Fetch', topic, {}, { ...patient, topicId: '1'.repeat(32) }, 13)).errorCode).toBe(
      KafkaError.UNKNOWN_TOPIC_ID,
    )
    const waiting = client.ask('Fetch', topic, {}, patient)
    await rig.produce(topic, [{ value: 'awaited', partition: 0 }])
    expect((await waiting).records.includes('awaited')).toBe(true)
  })

  test('offsets are found by time, inside compressed batches and above deleted records', async () => {
    const at = (...times) =>
      batchOf(
        times.map((timestamp) => ({ timestamp })),
        {},
        'gzip',
      )
    const { client, topic } = await filledTopic(at(100, 300, 200), at(900, 500))
    const find = async (timestamp) => (await client.ask('ListOffsets', topic, { timestamp })).offset
    expect([await find(150n), await find(301n), await find(901n), await find(-3n)]).toEqual([1n, 3n, -1n, 3n])
    expect(await client.ask('DeleteRecords', topic, { offset: 2n })).toMatchObject({ errorCode: 0, lowWatermark: 2n })
    expect([await find(-2n), await find(150n)]).toEqual([2n, 2n])
    expect((await client.ask('Fetch', topic, { offset: 1n })).errorCode).toBe(KafkaError.OFFSET_OUT_OF_RANGE)
    expect((await client.ask('Fetch', topic, { offset: 2n })).records.readBigInt64BE(0)).toBe(0n)
  })

  test("an idempotent producer's retry is stored once, and a gap or an old epoch is refused", async () => {
    const { client, topic } = await filledTopic()
    const { producerId } = await until(async () => {
      const reply = await client.send('InitProducerId')
      return reply.errorCode === 0 && reply
    })
    const send = (producerEpoch, baseSequence) =>
      client.ask('Produce', topic, { records: batchOf(['a', 'b'], { producerId, producerEpoch, baseSequence }) })
    expect([
      await send(0, 0),
      await send(0, 2),
      await send(0, 0),
      await send(0, 5),
      await send(1, 4),
      await send(1, 0),
      await send(0, 4),
    ]).toMatchObject([
      { baseOffset: 0n },
      { baseOffset: 2n },
      { errorCode: 0, baseOffset: 0n },
      { errorCode: KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER },
      { errorCode: KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER },
      { baseOffset: 4n },
      { errorCode: KafkaError.INVALID_PRODUCER_EPOCH },
    ])
  })

  test('a damaged or oversized batch is refused', async () => {
    const { client, topic } = await filledTopic()
    const damaged = batchOf(['abc'])
    damaged[damaged.length - 2] ^= 1
    expect((await client.ask('Produce', topic, { records: damaged })).errorCode).toBe(KafkaError.CORRUPT_MESSAGE)
    expect((await client.ask('Produce', topic, { records: batchOf(['x'.repeat(1_100_000)]) })).errorCode).toBe(
      KafkaError.MESSAGE_TOO_LARGE,
    )
    expect(await rig.endOffsets(topic)).toEqual([0n, 0n])
  })

  test('a compacted topic takes no record without a key, and lets none be deleted', async () => {
    const client = open()
    const answers = async (policy) => {
      const topic = await rig.createTopic(1, { 'cleanup.policy': policy })
      const replies = [
        await client.ask('Produce', topic, { records: batchOf([{ key: '' }]) }),
        await client.ask('Produce', topic, { records: batchOf([{ key: 'k' }, 'keyless'], {}, 'gzip') }),
        await client.ask('DeleteRecords', topic, { offset: 1n }),
      ]
      return [...replies.map(({ errorCode }) => errorCode), ...(await rig.endOffsets(topic))]
    }
    expect(await answers('compact')).toEqual([0, KafkaError.INVALID_RECORD, KafkaError.POLICY_VIOLATION, 1n])
    expect(await answers('delete, compact')).toEqual([0, KafkaError.INVALID_RECORD, 0, 1n])
  })

  test("a timestamp beyond the topic's limits is refused", async () => {
    const client = open()
    const HOUR = 3_600_000
    const answers = async (configs) => {
      const topic = await rig.createTopic(1, configs)
      return Array.fromAsync([-2 * HOUR, HOUR / 2, 2 * HOUR], async (ahead) => {
        const records = batchOf(['now', { timestamp: Date.now() + ahead }])
        return (await client.ask('Produce', topic, { records })).errorCode
      })
    }
    const refused = KafkaError.INVALID_TIMESTAMP
    const limits = (ms) => ({ 'message.timestamp.before.max.ms': ms, 'message.timestamp.after.max.ms': ms })
    expect(await answers(limits(3 * HOUR))).toEqual([0, 0, 0])
    expect(await answers(limits(HOUR))).toEqual([refused, 0, refused])
    expect(await answers({ ...limits(HOUR), 'message.timestamp.type': 'LogAppendTime' })).toEqual([0, 0, 0])
  })

  test('a refusal under acks=0 closes the connection, which is how the producer learns of it', async () => {
    const { client, topic } = await filledTopic()
    const partitions = [0, 2].map((partition) => ({ partition, records: batchOf(['a']) }))
    client.socket.write(encodeRequest('Produce', { acks: 0, topics: [{ name: topic, partitions }] }))
    await until(() => client.socket.destroyed)
    await until(async () => (await rig.endOffsets(topic))[0] === 1n)
  })

  test('a fetch waits for no more bytes than it may hold', async () => {
    const batch = batchOf(['x'.repeat(100)])
    const { client, topic } = await filledTopic(batch, batch)
    const request = { minBytes: 10_000, maxBytes: batch.length, maxWaitMs: 600_000 }
    expect((await client.ask('Fetch', topic, {}, request)).records).toHaveLength(batch.length)
  })

  test("a topic's configs are checked, and described with their defaults", async () => {
    const { client, topic } = await filledTopic()
    for (const config of [
      { name: 'max.message.bytes', value: '1MB' },
      { name: 'cleanup.policy', value: 'compacted' },
    ]) {
      const topics = [{ name: rig.name(), partitionCount: 1, replicationFactor: 1, configs: [config] }]
      expect((await client.send('CreateTopics', { topics, timeoutMs: 5000 })).topics[0]).toMatchObject({
        errorCode: KafkaError.INVALID_CONFIG,
        errorMessage: expect.stringContaining(config.name),
      })
    }
    const keys = ['cleanup.policy', 'max.message.bytes', 'retention.ms']
    const { resources } = await client.send('DescribeConfigs', { resources: [{ type: 2, name: topic, keys }] })
    expect(resources[0].configs.map(({ name, value, source }) => [name, value, source]).sort()).toEqual([
      ['cleanup.policy', 'delete', 5],
      ['max.message.bytes', '1048588', 5],
      ['retention.ms', '-1', 1],
    ])
  })

  test('every version of the topic requests gives the same refusals', async () => {
    const { client, topic } = await filledTopic()
    const errors = async (name, request) =>
      new Set(
        await Array.fromAsync(
          versionsOf(name),
          async (version) => (await client.send(name, { timeoutMs: 5000, ...request }, version)).topics[0].errorCode,
        ),
      )
    const create = (name, partitionCount) =>
      errors('CreateTopics', { topics: [{ name, partitionCount, replicationFactor: 1 }] })
    expect(await create(topic, 1)).toEqual(new Set([KafkaError.TOPIC_ALREADY_EXISTS]))
    expect(await create('a b', 1)).toEqual(new Set([KafkaError.INVALID_TOPIC_EXCEPTION]))
    expect(await create(rig.name(), 0)).toEqual(new Set([KafkaError.INVALID_PARTITIONS]))
    expect(await errors('CreatePartitions', { topics: [{ name: topic, partitionCount: 2 }] })).toEqual(
      new Set([KafkaError.INVALID_PARTITIONS]),
    )
    const name = rig.name()
    expect(await errors('DeleteTopics', { names: [name], topics: [{ name }] })).toEqual(
      new Set([KafkaError.UNKNOWN_TOPIC_OR_PARTITION]),
    )
  })
})

describe.concurrent('a group', () => {
  test.each(versionsOf('JoinGroup'))(
    'forms and dissolves with requests of version %i or the nearest',
    async (version) => {
      const near = (name) => Math.min(version, apis[name].versions[1])
      const group = await newGroup()
      const a = group.member()
      expect(await a.join(version)).toMatchObject({
        errorCode: 0,
        generation: 1,
        protocol: 'range',
        leader: a.self.memberId,
      })
      expect(
        String((await a.sync([{ ...a.self, assignment: Buffer.from('all') }], near('SyncGroup'))).assignment),
      ).toBe('all')
      expect(await a.beat({}, near('Heartbeat'))).toBe(0)
      expect(
        (await group.client.send('DescribeGroups', { groupIds: [group.groupId] }, near('DescribeGroups'))).groups,
      ).toMatchObject([
        { state: 'Stable', protocol: 'range', members: [{ clientId: 'wire', assignment: Buffer.from('all') }] },
      ])
      expect((await group.client.send('ListGroups', {}, near('ListGroups'))).groups).toContainEqual(
        expect.objectContaining({ groupId: group.groupId }),
      )
      expect((await a.leave(near('LeaveGroup'))).errorCode).toBe(0)
      await group.reaches('Empty')
    },
  )

  test('stores offsets in every version, within the metadata limit', async () => {
    const [{ topic }, { groupId, client }] = [await filledTopic(), await newGroup()]
    const commit = async (entry, version) =>
      (await client.ask('OffsetCommit', topic, entry, { groupId }, version)).errorCode
    for (const version of versionsOf('OffsetCommit'))
      expect(await commit({ offset: 2n ** 53n + 1n, metadata: 'é'.repeat(4096) }, version)).toBe(0)
    expect(await commit({ metadata: 'x'.repeat(4097) })).toBe(KafkaError.OFFSET_METADATA_TOO_LARGE)
    expect(await commit({ partition: 2 })).toBe(KafkaError.UNKNOWN_TOPIC_OR_PARTITION)
    for (const version of versionsOf('OffsetFetch')) {
      const asked = { groupId, topics: [{ name: topic, partitions: [0, 1] }] }
      const reply = await client.send('OffsetFetch', { ...asked, groups: [asked] }, version)
      expect((reply.groups[0] ?? reply).topics[0].partitions).toMatchObject([
        { offset: 2n ** 53n + 1n, metadata: 'é'.repeat(4096) },
        { offset: -1n, errorCode: 0 },
      ])
    }
  })

  test('answers heartbeats and commits by its state', async () => {
    const [{ topic }, group] = [await filledTopic(), await newGroup()]
    const [a, b] = [group.member(), group.member()]
    const answers = async (change) => [await a.beat(change), await a.commit(topic, {}, change)]
    await a.join()
    expect(await answers()).toEqual([0, KafkaError.REBALANCE_IN_PROGRESS])
    await a.sync()
    expect(await answers()).toEqual([0, 0])
    expect(await answers({ generation: 0 })).toEqual([KafkaError.ILLEGAL_GENERATION, KafkaError.ILLEGAL_GENERATION])
    expect(await answers({ memberId: '', generation: -1 })).toEqual([
      KafkaError.UNKNOWN_MEMBER_ID,
      KafkaError.UNKNOWN_MEMBER_ID,
    ])
    expect((await group.member({ protocols: ['other'] }).join()).errorCode).toBe(KafkaError.INCONSISTENT_GROUP_PROTOCOL)

    const joining = b.join()
    await group.reaches('PreparingRebalance')
    expect(await answers()).toEqual([KafkaError.REBALANCE_IN_PROGRESS, 0])
    expect(await a.join()).toMatchObject({ generation: 2, members: { length: 2 } })
    expect(await joining).toMatchObject({ generation: 2, leader: a.self.memberId, members: [] })
    await Promise.all([b.sync(), a.sync()])

    expect((await b.join()).generation).toBe(2)
    expect(await a.beat()).toBe(0)
    expect((await group.client.send('DeleteGroups', { groupIds: [group.groupId] })).groups[0].errorCode).toBe(
      KafkaError.NON_EMPTY_GROUP,
    )
  })

  test('lets a static member restart without a rebalance, and fences the old process', async () => {
    const group = await newGroup()
    const [first, second, third] = [1, 2, 3].map(() => group.member({ instanceId: 'one' }))
    await first.join()
    await first.sync([{ ...first.self, assignment: Buffer.from('kept') }])
    expect(await second.join(9)).toMatchObject({ generation: 1, skipAssignment: true, leader: second.self.memberId })
    expect(String((await second.sync()).assignment)).toBe('kept')
    expect(await first.beat()).toBe(KafkaError.FENCED_INSTANCE_ID)
    expect(await third.join(7)).toMatchObject({ generation: 1, leader: second.self.memberId, members: [] })
  })

  test('goes on without a member that misses the rebalance timeout', async () => {
    const group = await newGroup()
    const [a, b] = [1, 2].map(() => group.member({ rebalanceTimeoutMs: OUTLASTS_STALL_MS }))
    await a.join()
    await a.sync()
    expect(await b.join()).toMatchObject({ generation: 2, leader: b.self.memberId, members: { length: 1 } })
    expect(await a.beat()).toBe(KafkaError.UNKNOWN_MEMBER_ID)
  })
})
