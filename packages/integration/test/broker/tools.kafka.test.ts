// These run on the embedded broker. They are among the Kafka tests because they need Java and kcat.
import { startBroker } from 'heddle/testing'
import { afterAll, expect, test } from 'vitest'
import { run } from '../../src/child.ts'
import { runJava, startJava } from '../../src/kafka/java.ts'

const broker = await startBroker({ nodes: 2, topics: { kcat: 3 } })
afterAll(() => broker.close())

const values = Array.from({ length: 50 }, (_, i) => `${String(i).padStart(2, '0')} ${'compressible '.repeat(10)}value`)
const input = `${values.join('\n')}\n`
const sorted = (output) => output.trim().split('\n').sort()
const server = ['--bootstrap-server', broker.brokers[0]]
const tool = (name, args, options) =>
  runJava(`org.apache.kafka.tools.${name}`, [...server, ...args.split(' ')], options)

test.concurrent('kcat produces in every codec, and consumes in a group', async () => {
  const kcat = (args, options) => run('kcat', ['-b', broker.brokers[0], ...args.split(' ')], options)
  const codecs = ['none', 'gzip', 'snappy', 'lz4', 'zstd']
  const produced = broker.faults.watch({ api: 'Produce', clientId: 'rdkafka' })
  for (const codec of codecs) await kcat(`-P -t kcat -X compression.codec=${codec}`, { input })
  const used = produced.hits.map(({ request }) => request.topics[0].partitions[0].records[22] & 7)
  expect(new Set(used)).toEqual(new Set([0, 1, 2, 3, 4]))

  expect(sorted(await kcat('-G kcat -X auto.offset.reset=earliest -e -q kcat'))).toEqual(
    codecs.flatMap(() => values).sort(),
  )
  await broker.caughtUp('kcat', 'kcat')
})

test.concurrent("Java's console tools create, produce, consume in a group and describe it", async () => {
  await tool('TopicCommand', '--create --topic java --partitions 3')
  await tool('ConsoleProducer', '--topic java --compression-codec lz4', { input })
  expect(
    sorted(await tool('consumer.ConsoleConsumer', '--topic java --group java --from-beginning --max-messages 50')),
  ).toEqual(values)
  await broker.caughtUp('java', 'java')
  const [group, topic] = await Promise.all([
    tool('consumer.group.ConsumerGroupCommand', '--describe --group java'),
    tool('TopicCommand', '--describe --topic java'),
  ])
  expect(group).toMatch(/java +java +\d +50 +50 +0 /)
  expect(topic).toMatch(/PartitionCount: 3/)
})

test.concurrent('a Java consumer that asks for the KIP-848 protocol is told that there is none', async () => {
  const args = '--topic kcat --group next --timeout-ms 20000 --consumer-property group.protocol=consumer'.split(' ')
  const { stderr } = await (await startJava('org.apache.kafka.tools.consumer.ConsoleConsumer', [...server, ...args]))
    .exited
  expect(stderr).toMatch(/does not support the new CONSUMER group protocol/)
})
