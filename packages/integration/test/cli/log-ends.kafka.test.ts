import { setTimeout as sleep } from 'node:timers/promises'
import { Kafka, logLevel } from 'kafkajs'
import { describe, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { handlerFile, heddle } from './heddle.ts'

const SEGMENT_MS = 100
const compacted = {
  'cleanup.policy': 'compact',
  'segment.ms': SEGMENT_MS,
  'min.cleanable.dirty.ratio': 0,
  'delete.retention.ms': 0,
}

const joined = (records, field) => records.map((record) => record[field] ?? '').join('')

/** A topic of dead letters, each of which has its key as its value. */
async function setUp(t, config) {
  const [origin, topic] = await Promise.all([rig.createTopic(1), rig.createTopic(1, config)])
  const headers = { 'kafka_dlt-original-topic': origin }
  const letters = (keys) => [...keys].map((key) => ({ key, value: key, headers }))
  const producer = new Kafka({
    brokers: rig.brokers,
    logLevel: logLevel.NOTHING,
    retry: { initialRetryTime: 20, retries: 20 },
  }).producer({ transactionalId: rig.name('writer'), idempotent: true, transactionTimeout: 600_000 })
  t.onTestFinished(() => producer.disconnect())
  await producer.connect()
  const stored = () => rig.readTopic(topic, { readUncommitted: true })
  return {
    origin,
    topic,
    write: (keys) => rig.produce(topic, letters(keys)),
    async begin(keys) {
      const transaction = await producer.transaction()
      await transaction.send({ topic, messages: letters(keys) })
      return transaction
    },
    endsAt: (end) => until(async () => (await rig.endOffsets(topic))[0] === end),
    holdsOnly: (text, field = 'key') =>
      until(async () => joined(await stored(), field) === text, {
        intervalMs: 300,
        timeoutMs: 90_000,
      }),
  }
}

const logs = {
  'ends in a commit marker': {
    async make({ write, begin, endsAt }) {
      await write('a')
      await (await begin('b')).commit()
      await endsAt(3n)
    },
    visible: 'ab',
    end: 3n,
  },
  'ends in an aborted batch': {
    async make({ write, begin, endsAt }) {
      await write('a')
      await (await begin('bc')).abort()
      await endsAt(4n)
    },
    visible: 'a',
    end: 4n,
  },
  'holds nothing but an aborted batch': {
    async make({ begin, endsAt }) {
      await (await begin('a')).abort()
      await endsAt(2n)
    },
    visible: '',
    end: 2n,
  },
  // Kafka never compacts the newest segment, so only an open transaction can put the readable end just behind a gap.
  'has lost its last batches to compaction': {
    config: compacted,
    async make({ topic, write, begin, holdsOnly }) {
      await write('ab')
      await write('c')
      await rig.produce(topic, [{ key: 'b' }])
      await rig.produce(topic, [{ key: 'c' }])
      await sleep(2 * SEGMENT_MS)
      const aborted = await begin('y')
      await holdsOnly('ay', 'value')
      // Tombstones go in a later round of the cleaner, which may take another closed segment.
      await aborted.abort()
      await sleep(2 * SEGMENT_MS)
      await begin('z')
      await holdsOnly('az')
    },
    visible: 'a',
    end: 7n,
  },
  'has been emptied by retention': {
    config: { 'retention.ms': 1 },
    async make({ write, holdsOnly }) {
      await write('abc')
      await holdsOnly('')
    },
    visible: '',
    start: 3n,
    end: 3n,
  },
}

describe.concurrent('every command ends, with the right result, on a log that', { timeout: 180_000 }, () => {
  test.for(Object.keys(logs))('%s', async (name, t) => {
    const { expect } = t
    const { config, make, visible, start = 0n, end } = logs[name]
    const log = await setUp(t, config)
    await make(log)
    const { origin, topic } = log
    const group = rig.name('group')
    async function json(...args) {
      const child = heddle([...args, '--brokers', rig.brokers.join(), '--topic', topic, '--json'], t)
      await child.output()
      return child.jsonLines()
    }

    expect(joined(await json('dlq', 'list'), 'key')).toBe(visible)
    expect(await json('dlq', 'list', '--id', `0:${visible.length}`)).toEqual([])
    expect(await json('dlq', 'replay')).toMatchObject([{ replayed: visible.length, failed: [] }])
    expect(joined(await rig.readTopic(origin), 'value')).toBe(visible)

    await rig.admin.alterConsumerGroupOffsets({
      groupId: group,
      topics: [{ name: topic, partitionOffsets: [{ partition: 0, offset: 0n }] }],
    })
    const lag = () => json('lag', '--group', group)
    expect(await lag()).toMatchObject([{ lag: Number(end - start), partitions: [{ end: `${end}` }] }])
    const lines = await json('run', handlerFile('print'), '--group', group, '--until-end', '--threads', '0')
    expect(joined(lines, 'value')).toBe(visible)
    expect(await lag()).toMatchObject([{ lag: 0, partitions: [{ committed: `${end}` }] }])
  })
})
