import { setTimeout as sleep } from 'node:timers/promises'
import { Consumer } from 'heddle'
import { checkHistory, HistoryWriter } from 'heddle/testing'
import { pino } from 'pino'
import { expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'

const RECORDS = 20

/** Two members in turn, each a poll loop with the given bug, share a real topic. The checker judges what they did. */
async function judge(bug) {
  const [topic, groupId, events] = [await rig.createTopic(), rig.name('group'), []]
  await rig.produce(
    topic,
    Array.from({ length: RECORDS }, (_, i) => ({ key: `key ${i % 2}`, value: `${i}` })),
  )
  const observer = new HistoryWriter(events)
  for (const record of await rig.readTopic(topic)) observer.produced({ ...record, topic })

  for (const [member, last] of [
    ['first', RECORDS / 2],
    ['second', RECORDS],
  ]) {
    const history = new HistoryWriter(events, { member })
    const consumer = new Consumer({
      brokers: rig.brokers,
      groupId,
      kafka: { 'enable.auto.commit': false, 'max.poll.records': 5 },
      logger: pino({ level: 'silent' }),
    })
    const handle = (record) => history.handle(record, () => sleep(1))
    const commit = async () => {
      await consumer.commitSync()
      observer.committed({ topic, partition: 0, offset: (await rig.committed(groupId, topic))[0] })
    }
    try {
      await consumer.subscribe([topic], history.rebalance)
      for (let done = false; !done;) {
        const records = await consumer.poll(1000)
        if (records.length === 0) continue
        done = records.at(-1).offset >= last - 1
        if (bug === 'commit ahead of work') await commit()
        if (bug === 'two records of a key at once') await Promise.all(records.map(handle))
        else for (const record of records) await handle(record)
        if (!(bug === 'no drain on revoke' && done)) await commit()
      }
    } finally {
      await consumer.close()
    }
  }
  return checkHistory(events, { ordering: 'key' })
}

test.concurrent('the checker passes a sound consumer', async () => {
  expect(await judge()).toMatchObject({ violations: [], produced: RECORDS, handled: RECORDS })
})

test.concurrent.each([
  ['commit ahead of work', 'lost'],
  ['no drain on revoke', 'repeats'],
  ['two records of a key at once', 'order'],
])('the checker catches %s', async (bug, check) => {
  const { violations } = await judge(bug)
  expect(new Set(violations.map((violation) => violation.check))).toEqual(new Set([check]))
})
