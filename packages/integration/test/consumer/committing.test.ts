import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { inPartition, numbered, openConsumer, pollUntil, values } from './consumers.ts'

const manual = { 'enable.auto.commit': false, 'max.poll.records': 10 }

async function setUp(partitions = 1) {
  const topic = await rig.createTopic(partitions)
  for (let i = 0; i < partitions; i++) await rig.produce(topic, inPartition(i, numbered(30)))
  return { topic, groupId: rig.name('group'), place: { topic, partition: 0 } }
}

test('commitSync stores what polls returned, and the next member goes on from there', async () => {
  const { topic, groupId } = await setUp()
  const first = openConsumer({ groupId, kafka: manual })
  await first.subscribe([topic])
  await pollUntil(first, 10)
  await first.commitSync()
  await pollUntil(first, 10)
  await first.close()
  expect(await rig.committed(groupId, topic)).toEqual([10n])

  const second = openConsumer({ groupId })
  await second.subscribe([topic])
  expect(values(await pollUntil(second, 20))).toEqual(numbered(20, '', 10))
})

test('explicit offsets keep their metadata, and async commits land in the order of their calls', async () => {
  const { topic, groupId, place } = await setUp()
  const consumer = openConsumer({ groupId, kafka: manual })
  await consumer.assign([place])
  expect(await consumer.committed()).toEqual([])
  const outcomes: unknown[] = []
  for (const offset of [9n, 3n, 5n]) {
    consumer.commitAsync([{ ...place, offset, metadata: `at ${offset}` }], (error) => outcomes.push(error ?? offset))
  }
  await until(() => outcomes.length === 3)
  expect(outcomes).toEqual([9n, 3n, 5n])
  expect(await rig.committedWithMetadata(groupId, topic)).toEqual([{ offset: 5n, metadata: 'at 5' }])
  expect(await consumer.committed()).toEqual([{ ...place, offset: 5n, metadata: 'at 5' }])
  await expect(consumer.commitSync([{ ...place, offset: 6n, metadata: 'x'.repeat(5000) }])).rejects.toMatchObject({
    code: 'HEDDLE_COMMIT_METADATA_TOO_LARGE',
  })
})

test('auto-commit covers only what earlier polls returned, and close covers the last', async () => {
  const { topic, groupId } = await setUp()
  const consumer = openConsumer({ groupId, kafka: { 'auto.commit.interval.ms': 10, 'max.poll.records': 10 } })
  await consumer.subscribe([topic])
  await pollUntil(consumer, 20)
  await until(async () => (await rig.committed(groupId, topic))[0]! >= 10n)
  await sleep(100)
  expect(await rig.committed(groupId, topic)).toEqual([10n])
  await consumer.close()
  expect(await rig.committed(groupId, topic)).toEqual([20n])
})

test('auto-commit leaves an offset committed by hand alone until reading moves', async () => {
  const { topic, groupId, place } = await setUp()
  const consumer = openConsumer({ groupId })
  await consumer.assign([place])
  await consumer.commitSync([{ ...place, offset: 2n }])
  await consumer.position(place)
  await consumer.close()
  expect(await rig.committed(groupId, topic)).toEqual([2n])
})

test('a commit that is refused for one partition does not turn auto-commit off for the others', async () => {
  const { topic, groupId, place } = await setUp()
  const consumer = openConsumer({ groupId })
  await consumer.subscribe([topic])
  await pollUntil(consumer, 30)
  await consumer.poll(0)
  const offsets = [place, { topic, partition: 1 }].map((partition) => ({ ...partition, offset: 30n }))
  await expect(consumer.commitSync(offsets)).rejects.toMatchObject({ code: 'HEDDLE_COMMIT_FAILED' })
  await consumer.close()
  expect(await rig.committed(groupId, topic)).toEqual([30n])
})

test.for(['commitSync()', 'commitSync(offsets) and a seek'])('auto-commit does not undo %s', async (how) => {
  const { topic, groupId, place } = await setUp()
  const consumer = openConsumer({ groupId, kafka: { 'max.poll.records': 10 } })
  await consumer.subscribe([topic])
  await pollUntil(consumer, 10)
  if (how === 'commitSync()') await consumer.commitSync()
  else {
    await consumer.commitSync([{ ...place, offset: 10n }])
    consumer.seek(place, 20n)
  }
  await consumer[Symbol.asyncDispose]()
  expect(await rig.committed(groupId, topic)).toEqual([10n])
})

test.for(['waits its turn', 'is unanswered'])(
  'auto-commit stores a seek back to the committed offset while a later commit %s',
  async (state) => {
    const { topic, groupId, place } = await setUp()
    const proxy = await startProxy()
    const consumer = openConsumer({ groupId, brokers: proxy.brokers, kafka: { 'max.poll.records': 10 } })
    await consumer.subscribe([topic])
    await pollUntil(consumer, 10)
    await consumer.commitSync()
    await pollUntil(consumer, 10)
    const held = proxy.hold('OffsetCommit')
    consumer.commitAsync()
    if (state === 'is unanswered') await held.reached
    consumer.seek(place, 10n)
    const closed = consumer.close()
    await held.reached
    await sleep(50)
    held.release()
    await closed
    expect(await rig.committed(groupId, topic)).toEqual([10n])
  },
)

test('auto-commit replaces a commit whose reply was lost, though a seek has returned to the offset before it', async () => {
  const { topic, groupId, place } = await setUp()
  const proxy = await startProxy()
  const kafka = { 'auto.commit.interval.ms': 10, 'max.poll.records': 10 }
  const consumer = openConsumer({ groupId, brokers: proxy.brokers, kafka })
  await consumer.subscribe([topic])
  await pollUntil(consumer, 10)
  await consumer.commitSync()
  await pollUntil(consumer, 10)
  const offset20 = Buffer.of(0, 0, 0, 0, 0, 0, 0, 20)
  const seekAndCut = () => {
    consumer.seek(place, 10n)
    return 'cut'
  }
  const lost = proxy.intercept('OffsetCommit', seekAndCut, { when: ({ frame }) => frame.includes(offset20), times: 1 })
  consumer.pause()
  await consumer.poll(0)
  await lost.reached
  await until(async () => (await rig.committed(groupId, topic))[0] === 10n)
})

test('close lets an unsubscribe that is under way finish its commit', async () => {
  const { topic, groupId } = await setUp()
  const consumer = openConsumer({ groupId, kafka: manual })
  const revoking = Promise.withResolvers<void>()
  await consumer.subscribe([topic], {
    async onPartitionsRevoked(_, { commitSync }) {
      revoking.resolve()
      await sleep(200)
      await commitSync()
    },
  })
  await pollUntil(consumer, 10)
  await Promise.all([consumer.unsubscribe(), revoking.promise.then(() => consumer.close())])
  expect(await rig.committed(groupId, topic)).toEqual([10n])
})

test.for([30n, 5n])('under assign, auto-commit renews a resting offset of %s with its metadata', async (offset) => {
  const { topic, groupId, place } = await setUp()
  const proxy = await startProxy()
  const consumer = openConsumer({ groupId, brokers: proxy.brokers, kafka: { 'auto.commit.interval.ms': 10 } })
  await consumer.assign([place])
  await pollUntil(consumer, 30)
  await consumer.poll(0)
  await consumer.commitSync([{ ...place, offset, metadata: 'kept' }])
  const commits = proxy.record('OffsetCommit')
  await until(() => commits.length > 2)
  expect(await rig.committedWithMetadata(groupId, topic)).toEqual([{ offset, metadata: 'kept' }])
})

test.for(['close', 'a renewal'])('under assign, a commit that waits its turn survives %s', async (what) => {
  const { topic, groupId, place } = await setUp()
  const proxy = await startProxy()
  const consumer = openConsumer({ groupId, brokers: proxy.brokers, kafka: { 'auto.commit.interval.ms': 300 } })
  await consumer.assign([place])
  await consumer.commitSync([{ ...place, offset: 1n }])
  const held = proxy.hold('OffsetCommit')
  consumer.commitAsync([{ ...place, offset: 2n }])
  await held.reached
  consumer.commitAsync([{ ...place, offset: 3n }])
  if (what === 'a renewal') await sleep(400)
  const closed = consumer.close()
  await sleep(50)
  held.release()
  await closed
  expect(await rig.committed(groupId, topic)).toEqual([3n])
})

/** A consumer with records to commit, whose topic no broker will vouch for any more. */
async function withoutNews(mode, timeoutMs, listener?) {
  const { topic, groupId, place } = await setUp()
  const proxy = await startProxy()
  const consumer = openConsumer({
    groupId,
    brokers: proxy.brokers,
    kafka: { ...manual, 'request.timeout.ms': 600_000, 'default.api.timeout.ms': timeoutMs },
  })
  await (mode === 'assign' ? consumer.assign([place]) : consumer.subscribe([topic], listener))
  await pollUntil(consumer, 10)
  const fetches = proxy.hold('Fetch')
  await fetches.reached
  // A fetch reply vouches for its topic for 25 ms, and the last one has now been read.
  await sleep(100)
  return { topic, groupId, consumer, proxy, fetches, held: proxy.hold('Metadata') }
}

test.for([
  ['assign', 'HEDDLE_COMMIT_FAILED'],
  ['subscribe', 'HEDDLE_INVALID_STATE'],
])('under %s, close keeps to its timeout while a commit waits for news of its topic', async ([mode, code]) => {
  const { consumer, held } = await withoutNews(mode, 600_000)
  const committed = consumer.commitSync().catch((error) => error)
  await held.reached
  await consumer.close({ timeoutMs: 50 })
  expect(await committed).toMatchObject({ code })
})

test('a commit goes on once a fetch has vouched for its topic, though metadata stays unanswered', async () => {
  const { topic, groupId, consumer, fetches, held } = await withoutNews('assign', 600_000)
  const committed = consumer.commitSync()
  await held.reached
  fetches.release()
  // Kafka leaves a partition with no news out of its replies.
  await rig.produce(topic, ['news'])
  await committed
  expect(await rig.committed(groupId, topic)).toEqual([10n])
})

test("a commit that waits for news of its topic does not hold up a close's revocation", async () => {
  const revoked = Promise.withResolvers()
  const { consumer, held } = await withoutNews('subscribe', 600_000, { onPartitionsRevoked: revoked.resolve })
  const committed = consumer.commitSync()
  await held.reached
  const closed = consumer.close({ timeoutMs: 600_000 })
  await revoked.promise
  held.release()
  await expect(committed).resolves.toBeUndefined()
  await closed
})

test('a commit that gets no news of its topic in time fails, and stores nothing', async () => {
  const { topic, groupId, consumer } = await withoutNews('assign', OUTLASTS_STALL_MS)
  await expect(consumer.commitSync()).rejects.toMatchObject({ code: 'HEDDLE_REQUEST_TIMEOUT' })
  expect(await rig.committed(groupId, topic)).toEqual([-1n])
})

test('the wait for news of its topic counts towards the timeout of a commit', async () => {
  const { consumer, held, proxy } = await withoutNews('assign', OUTLASTS_STALL_MS)
  const mostOfItMs = OUTLASTS_STALL_MS * 0.6
  proxy.delay('OffsetCommit', mostOfItMs)
  const committed = consumer.commitSync().catch((error) => error)
  await sleep(mostOfItMs)
  held.release()
  expect(await committed).toMatchObject({ code: 'HEDDLE_REQUEST_TIMEOUT' })
})

test('records in hand can be committed by hand after `assign` has moved on from their partition', async () => {
  const { topic, groupId, place } = await setUp(2)
  const consumer = openConsumer({ groupId, kafka: manual })
  await consumer.assign([place])
  await pollUntil(consumer, 10)
  await consumer.assign([{ topic, partition: 1 }])
  await expect(consumer.commitSync()).rejects.toThrow(`Could not commit ${topic}-0`)
  await consumer.commitSync([{ ...place, offset: 10n }])
  expect((await rig.committed(groupId, topic))[0]).toBe(10n)
})

test.for([Symbol.asyncDispose, 'unsubscribe'])('%s leaves the records of the last poll uncommitted', async (method) => {
  const { topic, groupId } = await setUp()
  const consumer = openConsumer({ groupId, kafka: { 'max.poll.records': 10 } })
  await consumer.subscribe([topic])
  await pollUntil(consumer, 20)
  await consumer[method]()
  expect(await rig.committed(groupId, topic)).toEqual([10n])
})

test.for([
  ['in the body of a for-await loop leaves its record uncommitted', (consumer) => consumer.close(), 2n],
  ['after a for-await loop that threw leaves its record uncommitted', () => Promise.reject(new Error('failed')), 2n],
  ['after a for-await loop that committed its last record keeps that', (consumer) => consumer.commitSync(), 3n],
] as const)('close %s', async ([, lastStep, expected]) => {
  const { topic, groupId } = await setUp()
  const consumer = openConsumer({ groupId })
  await consumer.subscribe([topic])
  const loop = async () => {
    for await (const { offset } of consumer) if (offset === 2n) return await lastStep(consumer)
  }
  await Promise.allSettled([loop()])
  await consumer.close()
  expect(await rig.committed(groupId, topic)).toEqual([expected])
})

test('a revocation waits for the next poll and for the listener, so a hand-over repeats nothing', async () => {
  const { topic, groupId } = await setUp(2)
  const events: string[] = []
  const first = openConsumer({ groupId, kafka: manual })
  await first.subscribe([topic], {
    async onPartitionsRevoked(partitions, { commitSync }) {
      await sleep(100)
      await commitSync()
      events.push(`revoked ${partitions.length}`)
    },
  })
  const seen = await pollUntil(first, 60)
  const second = openConsumer({ groupId })
  await second.subscribe([topic])
  await until(() => second.groupMetadata().state === 'stable')
  await sleep(300)
  expect(events).toEqual([])

  await pollUntil(first, () => second.assignment().length === 1)
  expect(events).toEqual(['revoked 1'])
  const moved = second.assignment()[0]!
  expect(await second.position(moved)).toBe(30n)
  expect(seen).toHaveLength(60)
  await expect(first.commitSync([{ ...moved, offset: 1n }])).rejects.toMatchObject({ code: 'HEDDLE_COMMIT_FAILED' })
})

test('a seek in onPartitionsAssigned decides the first record, and an error there comes out of poll', async () => {
  const { topic } = await setUp()
  const consumer = openConsumer({ kafka: { 'auto.offset.reset': 'none' } })
  await consumer.subscribe([topic], {
    async onPartitionsAssigned([partition], { seek }) {
      await sleep(50)
      seek(partition!, 28n)
      throw new Error('oops')
    },
  })
  await expect(consumer.poll(30_000)).rejects.toMatchObject({
    code: 'HEDDLE_LISTENER_FAILED',
    cause: { message: 'oops' },
  })
  expect(values(await pollUntil(consumer, 2))).toEqual(['28', '29'])
})

test('a caller that stops polling leaves the group, cannot commit, and joins again at its next poll', async () => {
  const { topic, groupId } = await setUp()
  const lost: unknown[] = []
  const consumer = openConsumer({ groupId, kafka: { ...manual, 'max.poll.interval.ms': 1500 } })
  await consumer.subscribe([topic], { onPartitionsLost: (partitions) => lost.push(...partitions) })
  await pollUntil(consumer, 10)
  await until(() => lost.length > 0)
  expect(lost).toEqual([{ topic, partition: 0 }])
  await until(async () => (await rig.admin.describeGroups({ groups: [groupId] })).get(groupId)?.members.size === 0)
  await expect(consumer.commitSync()).rejects.toMatchObject({ code: 'HEDDLE_COMMIT_FAILED' })
  expect(values(await pollUntil(consumer, 10))).toEqual(numbered(10))
})

test('partitions gained while the offsets are slow to load start at those offsets', async () => {
  const { topic, groupId, place } = await setUp()
  const committer = openConsumer({ groupId })
  await committer.commitSync([{ ...place, offset: 25n }])
  const proxy = await startProxy()
  proxy.delay('OffsetFetch', 500)
  const consumer = openConsumer({ groupId, brokers: proxy.brokers })
  await consumer.subscribe([topic])
  expect(values(await pollUntil(consumer, 5))).toEqual(numbered(5, '', 25))
})

test.for(['ApiVersions', 'JoinGroup', 'SyncGroup', 'OffsetFetch', 'ListOffsets', 'OffsetCommit'])(
  'close settles by its deadline, twice at once, while a %s reply is held',
  async (api) => {
    const { topic } = await setUp()
    const proxy = await startProxy()
    const held = proxy.hold(api)
    const consumer = openConsumer({ brokers: proxy.brokers, kafka: { 'auto.commit.interval.ms': 10 } })
    const subscribing = consumer.subscribe([topic]).catch(({ code }) => code)
    const polling = consumer.poll(60_000).then((records) => records.length)
    await held.reached
    // The start position may be committed before the first fetch is answered.
    if (api === 'OffsetCommit') await polling
    await Promise.all([consumer.close({ timeoutMs: 300 }), consumer.close()])
    expect(await subscribing).toBe(api === 'ApiVersions' ? 'HEDDLE_INVALID_STATE' : undefined)
    expect(await polling).toBe(api === 'OffsetCommit' ? 30 : 0)
    expect(consumer.assignment()).toEqual([])
  },
)
