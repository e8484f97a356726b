import { setTimeout as sleep } from 'node:timers/promises'
import { Consumer, DeserializationError, json } from 'heddle'
import { describe, expect, test } from 'vitest'
import { freePort, rig, startNode, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { inPartition, numbered, openConsumer, pollUntil, values } from './consumers.ts'

async function filledTopic(texts: readonly string[]) {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, texts)
  return { topic, partition: 0 }
}

test('records arrive in order with their keys, headers and timestamps, at most max.poll.records at a time', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, [{ key: 'k', value: null, headers: { a: 'b' }, timestamp: 1234 }, ...numbered(24)])
  const consumer = openConsumer({ kafka: { 'max.poll.records': 10 } })
  await consumer.subscribe([topic])

  const first = await consumer.poll(30_000)
  expect(first).toHaveLength(10)
  expect(first[0]).toMatchObject({ topic, partition: 0, offset: 0n, key: 'k', value: null, timestamp: 1234 })
  expect(first[0]!.headers.get('a')?.toString()).toBe('b')
  expect(values([...first.slice(1), ...(await pollUntil(consumer, 15))])).toEqual(numbered(24))
  expect(await consumer.poll(0)).toEqual([])
  expect(consumer.subscription()).toEqual([topic])
})

test('leaving a for-await loop skips nothing, and close ends a loop that waits', async () => {
  const { topic } = await filledTopic(numbered(20))
  const consumer = openConsumer()
  await consumer.subscribe([topic])
  const seen = []
  for await (const { value } of consumer) if (seen.push(value) === 7) break
  expect(await consumer.position({ topic, partition: 0 })).toBe(7n)
  for await (const { value } of consumer) if (seen.push(value) === 20) setTimeout(() => consumer.close(), 50)
  expect(seen).toEqual(numbered(20))
})

describe('leaving a for-await loop among the records that an interceptor made of one', () => {
  const onConsume = (records) => records.flatMap((record) => record.value.split(',').map((value) => ({ value })))
  const readToEnd = async (consumer) => values(await pollUntil(consumer, (records) => records.at(-1)?.value === 'f'))

  async function leaveAtC(beforeLeaving) {
    const place = await filledTopic(['a,b', 'c,d', 'e,f'])
    const groupId = rig.name('group')
    const consumer = openConsumer({ groupId, interceptors: [{ onConsume }] })
    await consumer.subscribe([place.topic])
    for await (const { value } of consumer) {
      if (value !== 'c') continue
      await beforeLeaving(consumer, place)
      break
    }
    return { consumer, committed: () => rig.committed(groupId, place.topic) }
  }

  test('skips none of them', async () => {
    const { consumer } = await leaveAtC(() => {})
    expect(await readToEnd(consumer)).toEqual(['c', 'd', 'e', 'f'])
  })

  test.for(['commitSync', 'close'])('after %s leaves them uncommitted', async (method) => {
    const { committed } = await leaveAtC((consumer) => consumer[method]())
    expect(await committed()).toEqual([1n])
  })

  test('after a seek goes on from its target', async () => {
    const { consumer } = await leaveAtC((consumer, place) => consumer.seek(place, 2n))
    expect(await readToEnd(consumer)).toEqual(['e', 'f'])
  })
})

test('a signal ends a poll that waits, and two polls at once are refused', async () => {
  const consumer = openConsumer()
  await consumer.assign([await filledTopic([])])
  const controller = new AbortController()
  const waiting = consumer.poll(60_000, { signal: controller.signal })
  await expect(consumer.poll(0)).rejects.toMatchObject({ code: 'HEDDLE_INVALID_STATE' })
  controller.abort(new Error('enough'))
  await expect(waiting).rejects.toThrow('enough')
  expect(await consumer.poll(0)).toEqual([])
})

test('seek goes to an offset, the beginning, the end and a time', async () => {
  const place = { topic: await rig.createTopic(1), partition: 0 }
  await rig.produce(
    place.topic,
    numbered(10).map((value, i) => ({ value, timestamp: 1000 * (i + 1) })),
  )
  const consumer = openConsumer({ groupId: undefined })
  await consumer.assign([place])
  await pollUntil(consumer, 10)

  consumer.seek(place, 6n)
  expect(consumer.currentLag(place)).toBe(4n)
  expect(values(await pollUntil(consumer, 4))).toEqual(numbered(4, '', 6))
  consumer.seekToBeginning()
  expect(await consumer.position(place)).toBe(0n)
  consumer.seekToEnd()
  expect(await consumer.position(place)).toBe(10n)
  consumer.seek(place, new Date(7500))
  expect(values(await pollUntil(consumer, 3))).toEqual(['7', '8', '9'])
  expect(await consumer.offsetsForTimes([place], new Date(99_000))).toEqual([{ ...place, offset: 10n }])
  expect(await consumer.beginningOffsets([place])).toEqual([{ ...place, offset: 0n }])
  expect(await consumer.endOffsets([place])).toEqual([{ ...place, offset: 10n }])
  expect(await consumer.partitionsFor(place.topic)).toMatchObject([place])
  expect(await consumer.listTopics()).toContain(place.topic)
})

test('several records of one partition stand for it once', async () => {
  const place = await filledTopic(numbered(3))
  const consumer = openConsumer()
  await consumer.assign([place])
  expect(await consumer.endOffsets(await pollUntil(consumer, 3))).toEqual([{ ...place, offset: 3n }])
})

test('pausing and resuming at random with a full buffer delivers each record once, in order', async () => {
  const topic = await rig.createTopic(2)
  const texts = numbered(10_000)
  await rig.produce(topic, [...inPartition(0, texts), ...inPartition(1, texts)], { batchSize: 250 })
  const consumer = openConsumer({ maxBufferedBytes: 40_000, kafka: { 'max.poll.records': 97 } })
  await consumer.assign([0, 1].map((partition) => ({ topic, partition })))

  const seen: unknown[][] = [[], []]
  for (let random = 1; seen.flat().length < 20_000;) {
    random = (random * 48_271) % 2_147_483_647
    consumer[random % 3 === 0 ? 'pause' : 'resume']([{ topic, partition: (random >> 4) % 2 }])
    const paused = consumer.paused().map(({ partition }) => partition)
    for (const { partition, value } of await consumer.poll(2)) {
      if (paused.includes(partition)) expect.unreachable('a paused partition gave a record')
      seen[partition]!.push(value)
    }
  }
  expect(seen).toEqual([texts, texts])
})

test.for([
  ['sync', json<number>()],
  // The first record settles last.
  ['async', { deserialize: async (bytes) => JSON.parse(await sleep(`${bytes}` === '0' ? 10 : 1, `${bytes}`)) }],
] as const)('a record that a %s deserializer refuses is named, and can be stepped over', async ([, value]) => {
  const place = await filledTopic(['0', '1', '{', '3'])
  const consumer = openConsumer<number | null>({ value })
  await consumer.assign([place])

  expect(values(await pollUntil(consumer, 2))).toEqual([0, 1])
  for (let attempt = 0; attempt < 2; attempt++) {
    const error = await consumer.poll(30_000).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(DeserializationError)
    expect(error).toMatchObject({ ...place, offset: 2n })
  }
  expect(await consumer.position(place)).toBe(2n)
  consumer.seek(place, 3n)
  expect(values(await pollUntil(consumer, 1))).toEqual([3])
})

describe('an async deserializer that refuses many records', () => {
  /** Reads up to the hundredth record, and returns what it got and how often the deserializer ran. */
  async function readPast(isBad: (n: number) => boolean, onError) {
    const place = await filledTopic(numbered(100))
    let calls = 0
    const deserialize = async (bytes) => {
      calls++
      if (isBad(Number(bytes))) throw new Error('refused')
      return Number(bytes)
    }
    const consumer = openConsumer<number>({ value: { deserialize } })
    await consumer.assign([place])
    const seen: number[] = []
    while ((await consumer.position(place)) < 100n) {
      await consumer.poll(30_000).then(
        (records) => seen.push(...values(records)),
        (error) => onError(error, consumer),
      )
    }
    return { seen, calls }
  }

  test('sees each record once when the bad ones are stepped over', async () => {
    const stepOver = (error, consumer) => consumer.seek(error, error.offset + 1n)
    expect(await readPast((n) => n % 3 !== 1, stepOver)).toEqual({
      seen: Array.from({ length: 33 }, (_, i) => 3 * i + 1),
      calls: 100,
    })
  })

  test('is asked again for all that it refused, and no others, by the poll after the error', async () => {
    let errors = 0
    const outcome = await readPast(
      (n) => errors < 2 && n % 10 === 5,
      () => errors++,
    )
    expect({ ...outcome, errors }).toEqual({ seen: numbered(100).map(Number), calls: 120, errors: 2 })
  })
})

test('interceptors see polls and commits in order, and one that throws changes nothing', async () => {
  const place = await filledTopic(numbered(6))
  const events: unknown[] = []
  const broken = () => {
    throw new Error('broken')
  }
  const consumer = openConsumer({
    kafka: { 'auto.commit.interval.ms': 600_000 },
    interceptors: [
      { onConsume: broken, onCommit: broken },
      { onConsume: (records) => records.filter(({ offset }) => offset % 2n === 0n) },
      { onCommit: (offsets) => void events.push(offsets[0]!.offset), close: () => void events.push('closed') },
    ],
  })
  await consumer.assign([place])
  expect(values(await pollUntil(consumer, 3))).toEqual(['0', '2', '4'])
  await consumer.commitSync()
  await consumer.close()
  expect(events).toEqual([6n, 'closed'])
})

test('a topic that does not exist yet is waited for, unless waitForTopics is off', async () => {
  const topic = rig.name('later')
  await expect(openConsumer({ waitForTopics: false }).subscribe([topic])).rejects.toMatchObject({
    code: 'HEDDLE_UNKNOWN_TOPIC',
  })
  const [member, standalone] = [openConsumer({ startFrom: 'latest' }), openConsumer()]
  await member.subscribe([topic])
  await standalone.assign([{ topic, partition: 0 }])
  await rig.createTopic(1, {}, topic)
  await rig.produce(topic, ['first'])
  for (const consumer of [member, standalone]) expect(values(await pollUntil(consumer, 1))).toEqual(['first'])
})

test('misuse gets a coded error that names the cause', async () => {
  const place = await filledTopic([])
  const consumer = openConsumer()
  expect(() => new Consumer({ brokers: rig.brokers, groupID: 'g' } as never)).toThrow(/Did you mean 'groupId'/)
  await expect(consumer.poll(0)).rejects.toThrow(/subscribe or assign/)
  await expect(consumer.subscribe('orders' as never)).rejects.toMatchObject({ code: 'HEDDLE_INVALID_OPTION' })
  await expect(consumer.subscribe(['a'], { onPartitionAssigned() {} } as never)).rejects.toThrow(/Did you mean/)
  await expect(openConsumer({ groupId: undefined }).subscribe(['a'])).rejects.toThrow(/groupId/)
  await consumer.assign([place])
  await expect(consumer.subscribe([place.topic])).rejects.toThrow(/cannot be mixed/)
  await expect(consumer.poll(undefined as never)).rejects.toThrow(/timeout/)
  expect(() => consumer.seek(place, 5 as never)).toThrow(/bigint/)
  await expect(consumer.position(place.topic as never)).rejects.toThrow(/partition: expected object/)
  expect(() => consumer.seek(undefined as never, 5n)).toThrow(/partition: required/)
  expect(() => consumer.pause([{ ...place, partition: 1 }])).toThrow(/not assigned/)

  await consumer.unsubscribe()
  await consumer.subscribe([place.topic])
  await until(() => consumer.assignment().length === 1)
  await expect(consumer.assign([place])).rejects.toThrow(/cannot be mixed/)
  await consumer.close()
  await expect(consumer.commitSync()).rejects.toThrow(/closed/)
})

test('no broker at start is an error that names the address', async () => {
  const brokers = [`127.0.0.1:${await freePort()}`]
  const consumer = openConsumer({ brokers, kafka: { 'default.api.timeout.ms': OUTLASTS_STALL_MS } })
  await expect(consumer.subscribe(['orders'])).rejects.toMatchObject({
    code: 'HEDDLE_BROKER_UNREACHABLE',
    message: expect.stringContaining(`ECONNREFUSED ${brokers[0]}`),
  })
})

test('the process exits unaided after close, even in the middle of a long fetch', async () => {
  const { topic } = await filledTopic(['only'])
  const child = startNode(new URL('./read-one-and-close.ts', import.meta.url), [rig.brokers.join(), topic])
  expect(await child.output()).toBe('only\n')
})

test('a subscribe that follows a missed max.poll.interval.ms joins the group again', async () => {
  const [first, second] = [await filledTopic(['a']), await filledTopic(['b'])]
  const consumer = openConsumer({ kafka: { 'max.poll.interval.ms': 1500 } })
  await consumer.subscribe([first.topic])
  await pollUntil(consumer, 1)
  await until(() => consumer.assignment().length === 0)
  await consumer.subscribe([second.topic])
  expect(values(await pollUntil(consumer, 1))).toEqual(['b'])
})

test('a subscribe need not wait for the unsubscribe before it', async () => {
  const [first, second] = [await filledTopic(['a']), await filledTopic(['b'])]
  const consumer = openConsumer()
  await consumer.subscribe([first.topic])
  await Promise.all([consumer.unsubscribe(), consumer.subscribe([second.topic])])
  expect(values(await pollUntil(consumer, 1))).toEqual(['b'])
})
