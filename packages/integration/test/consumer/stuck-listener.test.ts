import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { openConsumer, pollUntil, values } from './consumers.ts'

/** A consumer of two topics, one of which is then deleted. Its `onPartitionsLost` never returns. */
async function stuckAfterDeletion(kafka = {}) {
  const [deleted, kept] = [await rig.createTopic(1), await rig.createTopic(1)]
  const lost: string[] = []
  const consumer = openConsumer({ kafka: { 'fetch.max.wait.ms': 10, ...kafka } })
  await consumer.subscribe([deleted, kept], {
    onPartitionsLost(partitions) {
      lost.push(...partitions.map(({ topic }) => topic))
      return new Promise(() => {})
    },
  })
  await pollUntil(consumer, () => consumer.assignment().length === 2)
  await Promise.all([rig.deleteTopic(deleted), pollUntil(consumer, () => lost.length > 0)])
  return { consumer, deleted, kept, lost }
}

test('a listener that is stuck on a deleted topic holds back new partitions only until its deadline', async () => {
  const { consumer, deleted } = await stuckAfterDeletion({ 'max.poll.interval.ms': 3000 })
  const filled = rig.createTopic(1, {}, deleted).then(() => rig.produce(deleted, ['new']))
  expect(values(await pollUntil(consumer, 1))).toEqual(['new'])
  await filled
  expect(consumer.logs.map(({ message }) => message)).toContainEqual(expect.stringContaining('The deadline passed'))
})

test('partitions whose revocation runs out of time behind that listener are reported as lost', async () => {
  const { consumer, deleted, kept, lost } = await stuckAfterDeletion()
  await consumer.close({ timeoutMs: 300 })
  expect(lost).toEqual([deleted, kept])
})

test('a listener that is stuck on a topic made again holds back the next only until its deadline', async () => {
  const topics = [await rig.createTopic(1), await rig.createTopic(1)]
  const consumer = openConsumer({ kafka: { 'fetch.max.wait.ms': 10, 'max.poll.interval.ms': 3000 } })
  let isRemade = false
  await consumer.subscribe(topics, {
    onPartitionsAssigned: ([first]) => isRemade && first?.topic === topics[0] && new Promise(() => {}),
  })
  await pollUntil(consumer, () => consumer.assignment().length === 2)
  isRemade = true
  const remake = async () => {
    for (const topic of topics) {
      await rig.deleteTopic(topic)
      await until(() => consumer.assignment().length === 1)
      await rig.createTopic(1, {}, topic)
      await rig.produce(topic, [topic])
      await until(() => consumer.assignment().length === 2)
    }
  }
  const [records] = await Promise.all([pollUntil(consumer, 1), remake()])
  expect(values(records)).toEqual([topics[1]])
})

test('an onPartitionsAssigned that passes its deadline still seeks before any record is returned', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, ['stored already', 'new'])
  const consumer = openConsumer({ kafka: { 'max.poll.interval.ms': OUTLASTS_STALL_MS } })
  await consumer.subscribe([topic], {
    async onPartitionsAssigned([partition], { seek }) {
      await until(() => consumer.logs.some(({ message }) => message.includes('The deadline passed')))
      await sleep(500)
      seek(partition, 1n)
    },
  })
  expect(values(await pollUntil(consumer, 1))).toEqual(['new'])
})
