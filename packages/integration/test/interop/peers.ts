import { fileURLToPath } from 'node:url'
import { Kafka, logLevel } from 'kafkajs'
import type { TestContext } from 'vitest'
import { type Child, rig, startChild, startJava, until } from '../../src/rig.ts'

export type Properties = Record<string, string | number>

/** A group member run by another client. */
export interface Peer {
  partitions(): number[]
  values(): string[]
  stop(): Promise<unknown>
}

export interface PeerOptions {
  test: TestContext
  groupId: string
  topic: string
  properties?: Properties
}

function replay(changes: readonly { gained: boolean; partition: number }[]): number[] {
  const owned = new Set<number>()
  for (const { gained, partition } of changes) owned[gained ? 'add' : 'delete'](partition)
  return [...owned]
}

const spell = (properties: Properties) => Object.entries(properties).map(([name, value]) => `${name}=${value}`)

/** One JVM for all of a file's Java clients, since starting one takes seconds. */
export class JavaClients {
  readonly #jvm: Child

  static async start() {
    const jvm = await startJava(fileURLToPath(new URL('JavaPeers.java', import.meta.url)), [rig.brokers.join()])
    await jvm.waitFor('ready', 100_000)
    return new JavaClients(jvm)
  }

  constructor(jvm: Child) {
    this.#jvm = jvm
  }

  consume({ test, groupId, topic, properties }: PeerOptions): Peer {
    const id = this.#send('consume', topic, { 'group.id': groupId, 'auto.offset.reset': 'earliest', ...properties })
    const stop = async () => {
      this.#jvm.stdin.write(`${id} stop\n`)
      await this.#done(id)
    }
    test.onTestFinished(stop)
    const changes = () => this.#events(id).filter(([event]) => event === 'assigned' || event === 'revoked')
    return {
      partitions: () =>
        replay(changes().map(([event, detail]) => ({ gained: event === 'assigned', partition: Number(detail) }))),
      values: () => this.#events(id).flatMap(([event, detail]) => (event === 'record' ? detail! : [])),
      stop,
    }
  }

  async produce(topic: string, properties: Properties) {
    await this.#done(this.#send('produce', topic, properties))
  }

  async close() {
    await this.#jvm.kill()
  }

  #send(command: string, topic: string, properties: Properties) {
    const id = rig.name('java')
    this.#jvm.stdin.write(`${[id, command, topic, ...spell(properties)].join(' ')}\n`)
    return id
  }

  #events(id: string) {
    const lines = this.#jvm.lines.filter((line) => line.startsWith(id))
    const failure = lines.find((line) => line.startsWith(`${id} failed`))
    if (failure) throw new Error(failure)
    return lines.map((line) => line.split(' ').slice(1))
  }

  #done(id: string) {
    return until(() => this.#events(id).some(([event]) => event === 'done'), { intervalMs: 100 })
  }
}

export const kcatProperties = (properties: Properties) => spell(properties).flatMap((property) => ['-X', property])

export function kcatPeer({ test, groupId, topic, properties }: PeerOptions): Peer {
  const settings = kcatProperties({ 'auto.offset.reset': 'earliest', ...properties })
  const kcat = startChild('kcat', ['-b', rig.brokers.join(), '-u', ...settings, '-G', groupId, topic], { test })
  // "… rebalanced (memberid …): assigned: orders [0], orders [1]", or "… rebalanced: incremental revoke of …".
  const changes = () =>
    kcat.stderr
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.includes(' rebalanced'))
      .flatMap((line) =>
        [...line.matchAll(/\[(\d+)]/g)].map(([, partition]) => ({
          gained: !line.includes('revoke'),
          partition: Number(partition),
        })),
      )
  return { partitions: () => replay(changes()), values: () => kcat.lines, stop: () => kcat.kill('SIGTERM') }
}

export const kafkaJs = () => new Kafka({ brokers: rig.brokers, logLevel: logLevel.NOTHING })

export async function kafkaJsPeer({ test, groupId, topic }: PeerOptions): Promise<Peer> {
  const consumer = kafkaJs().consumer({ groupId })
  const values: string[] = []
  let partitions: number[] = []
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    partitions = payload.memberAssignment[topic] ?? []
  })
  test.onTestFinished(() => consumer.disconnect())
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ eachMessage: async ({ message }) => void values.push(String(message.value)) })
  return { partitions: () => partitions, values: () => values, stop: () => consumer.disconnect() }
}
