import { hash } from 'node:crypto'
import { Consumer, commitEvery, commitManually, createProcessor } from 'heddle'
import { pino } from 'pino'
import { afterAll, expect, test } from 'vitest'
import { ClusterClient, startKafka, until } from '../../src/rig.ts'

const logger = pino({ level: 'silent' })
const kafka = await startKafka({ properties: { 'offset.metadata.max.bytes': 64 } })
const client = new ClusterClient(kafka.brokers)
afterAll(async () => {
  await client.close()
  await kafka.stop()
})

/** 3,000 records, of which an irregular tenth belong to a key that waits for `release`. */
async function stuckKey(commit = commitEvery({ ms: 50 })) {
  const topic = await client.createTopic(1)
  const groupId = client.name('group')
  // A pattern that repeats would deflate, and then a hundred of them fit in the map.
  const isStuck = (n) => hash('sha1', String(n), 'buffer')[0] < 26
  const records = Array.from({ length: 3000 }, (_, n) => ({ key: isStuck(n) ? 'stuck' : `k${n}`, value: '' }))
  await client.produce(topic, records)
  const other = new Consumer({ brokers: kafka.brokers, groupId })
  await other.assign([{ topic, partition: 0 }])
  await other.commitSync([{ topic, partition: 0, offset: 0n, metadata: "another tool's" }])
  await other.close()
  const gate = Promise.withResolvers()
  const seen = []
  const handle = async ({ key, offset }) => {
    if (String(key) === 'stuck') await gate.promise
    seen.push(offset)
  }
  const processor = createProcessor({
    logger,
    brokers: kafka.brokers,
    groupId,
    topics: [topic],
    ordering: 'key',
    handler: { handle },
    commit,
  })
  await processor.start()
  const free = records.filter(({ key }) => key !== 'stuck')
  await until(() => seen.length === free.length)
  return { topic, groupId, processor, seen, release: gate.resolve }
}

test('commits succeed under a 64-byte metadata limit while thousands finish out of order, and lag reaches 0', async () => {
  const { topic, groupId, processor, release } = await stuckKey()
  await processor.commitSync()
  release()
  await client.caughtUp(groupId, topic)
  expect(processor.status().totals.commitFailures).toBe(0)
  await processor.stop()
})

test.for(['an earlier', 'the last'])(
  'a stop whose map will not fit fills the gaps, so that nothing repeats, if %s commit meets the limit',
  async (which) => {
    const { topic, groupId, processor, seen, release } = await stuckKey(commitManually())
    if (which === 'an earlier') await processor.commitSync()
    const stopped = processor.stop()
    release()
    await stopped
    const again = []
    const handler = { handle: ({ offset }) => void again.push(offset) }
    await createProcessor({ logger, brokers: kafka.brokers, groupId, topics: [topic], handler }).run({ untilEnd: true })
    expect(seen.length + again.length).toBe(3000)
    expect(again.length).toBeLessThan(100)
  },
)
