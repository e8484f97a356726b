import { createHash } from 'node:crypto'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { Consumer } from 'heddle'
import kafkajs from 'kafkajs'
import { compressFrameSync, decompressFrameSync } from 'lz4-napi'
import { afterAll, beforeAll, describe, expect, type TestContext, test } from 'vitest'
import { rig, run, runJava, startProxy, until } from '../../src/rig.ts'
import { hasConsumerProtocol, type Member, newGroup } from '../group/members.ts'
import {
  JavaClients,
  kafkaJs,
  kafkaJsPeer,
  kcatPeer,
  kcatProperties,
  type Peer,
  type PeerOptions,
  type Properties,
} from './peers.ts'

let java: JavaClients
beforeAll(async () => {
  java = await JavaClients.start()
})
afterAll(() => java.close())

const clients: Record<string, (options: PeerOptions) => Peer | Promise<Peer>> = {
  Java: (options) => java.consume(options),
  librdkafka: kcatPeer,
  KafkaJS: kafkaJsPeer,
}

interface Mix {
  client: string
  /** The assignor or protocol that both are set to. Both are at their defaults without it. */
  shared?: string
  theirs?: Properties
  ours?: Properties
}

const sharing = (client: string, shared: string, theirName = shared): Mix => ({
  client,
  shared,
  theirs: { 'partition.assignment.strategy': theirName, 'heartbeat.interval.ms': 300 },
  ours: { 'partition.assignment.strategy': shared },
})
const javaClass = (name: string) => `org.apache.kafka.clients.consumer.${name}Assignor`
const kip848 = { 'group.protocol': 'consumer' }

const mixes: Mix[] = [
  ...Object.keys(clients).map((client) => ({ client })),
  sharing('Java', 'range', javaClass('Range')),
  sharing('Java', 'roundrobin', javaClass('RoundRobin')),
  sharing('Java', 'sticky', javaClass('Sticky')),
  sharing('Java', 'cooperative-sticky', javaClass('CooperativeSticky')),
  ...['range', 'roundrobin', 'cooperative-sticky'].map((name) => sharing('librdkafka', name)),
  ...(hasConsumerProtocol ? [{ client: 'Java', shared: 'consumer', theirs: kip848, ours: kip848 }] : []),
]

describe.concurrent.each(mixes.map((mix) => [mix.client, mix.shared ?? 'default settings', mix] as const))(
  'a group with %s, under %s,',
  (_, __, { client, shared, theirs, ours }) => {
    test.for(['first', 'second'])(
      'has one owner per partition and loses nothing when Heddle joins %s',
      async (turn, test) => {
        const group = await newGroup(test, 6, { atDefaults: !shared, kafka: ours })
        const { groupId, topic, sent } = group
        const members: (Member | Peer)[] = []
        const whole = async (owners: typeof members) => {
          const shares = () => owners.map((owner) => owner.partitions())
          await until(
            () => shares().every((share) => share.length === 6 / owners.length) && new Set(shares().flat()).size === 6,
          )
          await group.send(30)
          await until(() => new Set(members.flatMap((member) => member.values())).size >= sent.length)
          expect(shares().flat().sort()).toEqual([0, 1, 2, 3, 4, 5])
        }
        const starts = [() => group.join(), () => clients[client]!({ test, groupId, topic, properties: theirs })]
        for (const start of turn === 'first' ? starts : starts.toReversed()) {
          members.push(await start())
          await group.send(30)
          await whole(members)
        }

        const heddle = members[turn === 'first' ? 0 : 1] as Member
        await until(() => heddle.status.settled)
        expect(heddle.status.leader).toBe(turn === 'first' && shared !== 'consumer')
        if (shared) expect(heddle.status.protocol).toBe(shared)
        await members[0]!.stop()
        await whole([members[1]!])
        const seen = members.flatMap((member) => member.values())
        expect(new Set(seen)).toEqual(new Set(sent))
        // Only a change from a cooperative to an eager assignor may repeat records.
        if (shared || turn === 'second') expect(heddle.eventsOf('lost')).toEqual([])
        if (shared && client === 'Java') expect(seen).toHaveLength(sent.length)
      },
    )
  },
)

test.concurrent('with no assignor in common, start-up fails and names both sides', async (test) => {
  const group = await newGroup(test, 1)
  const peer = await kafkaJsPeer({ test, ...group })
  const member = await group.join({ kafka: { 'partition.assignment.strategy': 'sticky,range' } })
  const { code, message } = await until(() => member.failure)
  expect(code).toBe('HEDDLE_NO_COMMON_ASSIGNOR')
  expect(message).toMatch(/\[sticky, range].*\[RoundRobinAssigner]/)
  expect(peer.partitions()).toEqual([0])
})

test.concurrent('kafka-consumer-groups shows our members, their partitions and no lag', async (test) => {
  const protocols = hasConsumerProtocol ? ['classic', 'consumer'] : ['classic']
  const expected: string[][] = []
  const groupArgs: string[] = []
  for (const protocol of protocols) {
    const group = await newGroup(test, 2, { kafka: { 'group.protocol': protocol, 'auto.commit.interval.ms': 100 } })
    const members = [await group.join(), await group.join()]
    await group.shared(members)
    await group.send(10)
    await rig.caughtUp(group.groupId, group.topic)
    groupArgs.push('--group', group.groupId)
    for (const member of members) {
      const [partition] = member.partitions()
      expected.push([
        group.groupId,
        group.topic,
        `${partition}`,
        '5',
        '5',
        '0',
        member.status.memberId,
        '/127.0.0.1',
        member.clientId,
      ])
    }
  }
  const tool = 'org.apache.kafka.tools.consumer.group.ConsumerGroupCommand'
  const table = await runJava(tool, [
    '--bootstrap-server',
    rig.brokers.join(),
    '--describe',
    '--timeout',
    '30000',
    ...groupArgs,
  ])
  expect(table.split('\n').map((row) => row.trim().split(/\s+/))).toEqual(expect.arrayContaining(expected))
})

const codecs = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const
type Codec = (typeof codecs)[number]

// About 0.9 MB, half of it noise. No byte is a newline or a tab, which kcat reads as separators.
const records = Array.from({ length: 60 }, (_, i) => {
  const noise = createHash('shake256', { outputLength: 250 * i + 1 })
    .update(`${i}`)
    .digest()
  const value = Buffer.concat([
    noise.map((byte) => (byte === 9 || byte === 10 ? 0 : byte)),
    Buffer.alloc(250 * i, 'żółw '),
  ])
  return { key: Buffer.from(`key-ü-${i}`), value }
})
const origin = Buffer.from('elsewhere')

// KafkaJS has only gzip by itself, and takes the other codecs as plug-ins.
const require = createRequire(import.meta.url)
const plugIn = (compress: (bytes: Buffer) => Uint8Array, decompress: (bytes: Buffer) => Uint8Array) => () => ({
  compress: async ({ buffer }: { buffer: Buffer }) => Buffer.from(compress(buffer)),
  decompress: async (buffer: Buffer) => Buffer.from(decompress(buffer)),
})
Object.assign(kafkajs.CompressionCodecs, {
  [kafkajs.CompressionTypes.Snappy]: require('kafkajs-snappy'),
  [kafkajs.CompressionTypes.LZ4]: plugIn(compressFrameSync, decompressFrameSync),
  [kafkajs.CompressionTypes.ZSTD]: plugIn(zstdCompressSync, zstdDecompressSync),
})

const producers: Record<string, (topic: string, codec: Codec, test: TestContext) => Promise<unknown>> = {
  async Java(topic, codec, test) {
    const folder = await mkdtemp(join(tmpdir(), 'heddle-interop-'))
    test.onTestFinished(() => rm(folder, { recursive: true }))
    const file = join(folder, 'records')
    const lines = records.map(({ key, value }) =>
      [key, value, origin].map((bytes) => bytes.toString('base64')).join(' '),
    )
    await writeFile(file, lines.join('\n'))
    await java.produce(topic, { file, 'compression.type': codec, 'batch.size': 1_000_000, 'linger.ms': 5000 })
  },
  librdkafka(topic, codec) {
    const input = Buffer.concat(records.flatMap(({ key, value }) => [key, Buffer.from('\t'), value, Buffer.from('\n')]))
    const settings = kcatProperties({ 'compression.codec': codec, 'linger.ms': 300 })
    return run(
      'kcat',
      ['-P', '-b', rig.brokers.join(), '-t', topic, '-K', '\t', '-H', `origin=${origin}`, ...settings],
      { input },
    )
  },
  async KafkaJS(topic, codec) {
    const producer = kafkaJs().producer()
    await producer.connect()
    const messages = records.map((record) => ({ ...record, headers: { origin } }))
    await producer.send({ topic, messages, compression: codecs.indexOf(codec) }).finally(() => producer.disconnect())
  },
}

test.concurrent.for(Object.keys(producers).flatMap((client) => codecs.map((codec) => [client, codec] as const)))(
  'records that %s wrote with codec %s arrive byte for byte',
  async ([client, codec], test) => {
    const topic = await rig.createTopic(1)
    await producers[client]!(topic, codec, test)
    const proxy = await startProxy({ test })
    let fetchedBytes = 0
    proxy.intercept('Fetch', (frame) => {
      fetchedBytes += frame.length
    })
    await using consumer = new Consumer({ brokers: proxy.brokers })
    await consumer.assign([{ topic, partition: 0 }])
    let count = 0
    for await (const { key, value, headers } of consumer) {
      const expected = records[count]!
      expect(key!.equals(expected.key) && value!.equals(expected.value), `record ${count}`).toBe(true)
      expect([...headers]).toEqual([['origin', origin]])
      if (++count === records.length) break
    }
    const plainBytes = records.reduce((sum, { value }) => sum + value.length, 0)
    expect(fetchedBytes < plainBytes, 'was stored compressed').toBe(codec !== 'none')
  },
)
