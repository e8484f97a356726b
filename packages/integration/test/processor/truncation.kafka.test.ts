import { mkdtempDisposable, stat, truncate } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createProcessor, string } from 'heddle'
import { pino } from 'pino'
import { expect, test } from 'vitest'
import { ClusterClient, startKafka, until } from '../../src/rig.ts'
import { range } from './scene.ts'

const keyed = (prefix, count, from) => range(count, from).map((n) => ({ key: `${prefix}${n}`, value: '' }))

test('the next owner handles the records that replaced finished ones, after a crash took the end of the log', {
  timeout: 120_000,
}, async (t) => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'heddle-kafka-'))
  // A killed node cannot register again until its session ends.
  const properties = { 'broker.heartbeat.interval.ms': 500, 'broker.session.timeout.ms': 4000 }
  await using kafka = await startKafka({ directory: directory.path, properties })
  await using before = new ClusterClient(kafka.brokers)
  const topic = await before.createTopic(1)
  const segment = join(directory.path, 'node-1', `${topic}-0`, `${'0'.repeat(20)}.log`)
  await before.produce(topic, keyed('old', 6))
  const { size: survivingBytes } = await stat(segment)
  await before.produce(topic, keyed('old', 4, 6))

  const groupId = 'billing'
  const handled = []
  const create = (stuckKey) => {
    const handle = ({ key }) => {
      if (key === stuckKey) throw new Error('stuck')
      handled.push(key)
    }
    const options = { logger: pino({ level: 'silent' }), brokers: kafka.brokers, groupId, topics: [topic] }
    return createProcessor({ ...options, ordering: 'key', handler: { key: string(), handle } })
  }
  const first = create('old2')
  t.onTestFinished(() => first.stop())
  await first.start()
  await until(() => handled.length === 9)
  await first.stop()

  // As a power cut does to a log that was not yet flushed.
  await kafka.node(1).kill()
  await truncate(segment, survivingBytes)
  await kafka.node(1).restart()
  // Kafka 3.9 brings a lone node back from a crash in the same leader epoch. A clean stop begins a new one.
  await kafka.node(1).kill('SIGTERM')
  await kafka.node(1).restart()
  await using after = new ClusterClient(kafka.brokers)
  const fresh = keyed('new', 6)
  await after.produce(topic, fresh)
  expect(await after.endOffsets(topic)).toEqual([12n])

  await create().run({ untilEnd: true })
  expect(handled.slice(9).sort()).toEqual([...fresh.map(({ key }) => key), 'old2'])
})
