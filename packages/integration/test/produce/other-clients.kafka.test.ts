import { randomBytes } from 'node:crypto'
import { codecNames } from '@heddle/core/records/batch-layout'
import { expect, test } from 'vitest'
import { Child, rig, runJava } from '../../src/rig.ts'
import { batches, numbers, startProducer } from './harness.ts'

const bootstrap = ['--bootstrap-server', rig.brokers.join()]

test.concurrent('librdkafka reads binary keys and values in every codec, byte for byte', async (t) => {
  const topic = await rig.createTopic()
  const producer = startProducer(t)
  const records = numbers(400).map((_, i) => ({
    key: i % 5 === 0 ? null : randomBytes(i % 5 === 1 ? 0 : 9),
    value: i % 7 === 0 ? null : Buffer.concat([randomBytes(i), Buffer.alloc(i * 3, i)]),
    timestamp: 1_700_000_000_000 + (i % 2 ? -i : i) * 10_000_000,
  }))
  for (const codec of codecNames) {
    const written = batches(topic, records, { codec })
    expect(written.map(({ bytes }) => bytes[22])).toEqual([codecNames.indexOf(codec)])
    await producer.send(written)
  }
  const format = '%T %K %k %S %s\n'
  const kcat = new Child('kcat', [
    '-C',
    '-b',
    rig.brokers.join(),
    '-t',
    topic,
    '-eq',
    '-X',
    'check.crcs=true',
    '-f',
    format,
  ])
  await kcat.output()
  const field = (bytes: Buffer | null) => `${bytes?.length ?? -1} ${bytes?.toString('latin1') ?? ''}`
  const expected = records.map(({ key, value, timestamp }) => `${timestamp} ${field(key)} ${field(value)}\n`).join('')
  expect(kcat.stdoutBytes.toString('latin1') === expected.repeat(codecNames.length)).toBe(true)
})

test.concurrent("Java's consumer reads text and headers in every codec", async (t) => {
  const topic = await rig.createTopic()
  const producer = startProducer(t)
  const headers = [
    ['a', 'ü'],
    ['a', null],
    ['b', ''],
  ] as const
  const records = numbers(500).map((key, i) => ({ key, value: '€🙂x'.repeat(i % 90), headers }))
  for (const codec of codecNames) await producer.send(batches(topic, records, { codec }))
  const printed = await runJava(
    'org.apache.kafka.tools.consumer.ConsoleConsumer',
    [...bootstrap, '--topic', topic, '--partition', '0', '--offset', '0', '--max-messages', '2500'].concat([
      '--property',
      'print.key=true',
      '--property',
      'print.headers=true',
    ]),
  )
  const expected = records.map(({ key, value }) => `a:ü,a:null,b:\t${key}\t${value}`)
  expect(printed.split('\n').filter((line) => line.includes('\t'))).toEqual(codecNames.flatMap(() => expected))
})

test.concurrent("keys go to the partitions that Java's producer picks", async (t) => {
  const [ours, theirs] = await Promise.all([rig.createTopic(7), rig.createTopic(7)])
  const keys = ['', ...numbers(300).map((n, i) => `${'é€k'.slice(i % 4)}${n}`.repeat(1 + (i % 5)))]
  await runJava(
    'org.apache.kafka.tools.ConsoleProducer',
    [...bootstrap, '--topic', theirs, '--property', 'parse.key=true'],
    {
      input: keys.map((key) => `${key}\tv\n`).join(''),
    },
  )
  await startProducer(t).send(
    batches(
      ours,
      keys.map((key) => ({ key, value: 'v' })),
      { partitions: 7 },
    ),
  )
  const placesIn = async (topic: string) =>
    (await rig.readTopic(topic)).map(({ partition, key }) => `${partition} ${key}`)
  const places = await placesIn(ours)
  expect(places).toHaveLength(keys.length)
  expect(places).toEqual(await placesIn(theirs))
})
