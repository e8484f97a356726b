import { setTimeout as sleep } from 'node:timers/promises'
import { json } from 'heddle'
import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { inPartition, openConsumer, pollUntil } from './consumers.ts'

/** The first member for a topic of two partitions, and a way to start a rebalance that takes one of them. */
async function firstMember(texts: readonly string[], options = {}, listener = {}) {
  const [topic, groupId] = [await rig.createTopic(2), rig.name('group')]
  await rig.produce(topic, [...inPartition(0, texts), ...inPartition(1, texts)])
  const consumer = openConsumer({ groupId, ...options })
  await consumer.subscribe([topic], listener)
  const addMember = async () => {
    const other = openConsumer({ groupId })
    await other.subscribe([topic])
    await until(() => other.groupMetadata().state === 'stable')
  }
  return { consumer, addMember }
}

test('a rebalance waits for the next poll after one that threw, so that the bad record can be stepped over', async () => {
  const { consumer, addMember } = await firstMember(['{'], { value: json() })
  const error = await consumer.poll(30_000).catch((thrown) => thrown)
  await addMember()
  await sleep(300)
  expect(consumer.assignment()).toHaveLength(2)
  consumer.seek(error, error.offset + 1n)
  consumer.pause()
  await pollUntil(consumer, () => consumer.assignment().length === 1)
})

test('onPartitionsRevoked runs within a poll, even one that is empty and times out', async () => {
  const events: string[] = []
  const onPartitionsRevoked = async () => {
    events.push('revoking')
    await sleep(200)
    events.push('revoked')
  }
  const { consumer, addMember } = await firstMember([], {}, { onPartitionsRevoked })
  await pollUntil(consumer, () => consumer.assignment().length === 2)
  await addMember()
  await sleep(300)
  do {
    events.push('polling')
    await consumer.poll(0)
    events.push('polled')
  } while (!events.includes('revoked'))
  expect(events.slice(-4)).toEqual(['polling', 'revoking', 'revoked', 'polled'])
})

// A revocation gets nine tenths of the interval, counted from the start of its rebalance.
test.for([
  ['its revocation', 0],
  ['max.poll.interval.ms', 1000],
] as const)(
  'the listener hears once of each partition when the caller stays away and %s runs out first',
  async ([, headStartMs]) => {
    const lost: number[] = []
    const { consumer, addMember } = await firstMember(
      ['a'],
      { kafka: { 'max.poll.interval.ms': 4000, 'heartbeat.interval.ms': 20 } },
      { onPartitionsLost: (partitions) => lost.push(...partitions.map(({ partition }) => partition)) },
    )
    await pollUntil(consumer, 2)
    await sleep(headStartMs)
    await addMember()
    await until(() => consumer.assignment().length === 0)
    expect(lost.sort()).toEqual([0, 1])
  },
)

test('an error of the listener during unsubscribe comes out of that call, and not out of a later poll', async () => {
  const { consumer } = await firstMember(['a'], {}, { onPartitionsRevoked: () => Promise.reject(new Error('oops')) })
  await until(() => consumer.assignment().length === 2)
  const partitions = consumer.assignment()
  await expect(consumer.unsubscribe()).rejects.toMatchObject({ code: 'HEDDLE_LISTENER_FAILED' })
  await consumer.assign(partitions)
  expect(await pollUntil(consumer, 2)).toHaveLength(2)
})

test.for(['close', 'unsubscribe'])('onPartitionsRevoked may await %s', async (method) => {
  const left: number[] = []
  const onPartitionsRevoked = async (partitions) => {
    await consumer[method]()
    left.push(...partitions.map(({ partition }) => partition))
  }
  const { consumer, addMember } = await firstMember([], {}, { onPartitionsRevoked })
  await until(() => consumer.assignment().length === 2)
  const abandoned = new AbortController()
  const polled = consumer.poll(Infinity, abandoned).catch(() => {})
  await addMember()
  await until(() => left.length === 2)
  expect(left.sort()).toEqual([0, 1])
  expect(consumer.assignment()).toEqual([])
  abandoned.abort()
  await polled
})

test('a listener that closes the consumer commits no record that is in hand', async () => {
  const [first, second, groupId] = [await rig.createTopic(1), await rig.createTopic(1), rig.name('group')]
  await rig.produce(first, inPartition(0, ['a', 'b']))
  const consumer = openConsumer({ groupId, kafka: { 'max.poll.records': 1 } })
  await consumer.subscribe([first])
  await pollUntil(consumer, 2)
  const closed = Promise.withResolvers()
  await consumer.subscribe([first, second], { onPartitionsAssigned: () => consumer.close().then(closed.resolve) })
  await closed.promise
  expect(await rig.committed(groupId, first)).toEqual([1n])
})
