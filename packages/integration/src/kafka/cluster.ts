import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Admin, FindCoordinatorKeyTypes } from '@platformatic/kafka'
import type { Child } from '../child.ts'
import { freePort } from '../free-port.ts'
import { until } from '../until.ts'
import { DEFAULT_KAFKA_VERSION, kafkaQuickStartFlags, runJava, startJava } from './java.ts'
import {
  type Listener,
  listenerAddress,
  type NodeLayout,
  type Properties,
  serverProperties,
  TEST_PROPERTIES,
} from './server-properties.ts'

export interface KafkaOptions {
  nodes?: number
  version?: string
  /** Broker properties, the same on every node or chosen by node id (1, 2, 3). */
  properties?: Properties | ((nodeId: number) => Properties)
  /** Listeners beside PLAINTEXT, by name. */
  listeners?: Record<string, Listener>
  /** Added to `kafka-storage format`, for example `--add-scram`. */
  formatArgs?: readonly string[]
  jvmArgs?: readonly string[]
  /** Keeps the optimizing compiler and Kafka's own timers and thread counts, for measurements. */
  fullSpeed?: boolean
  /** Keeps the data here, to be found again by the next start. By default it is removed on stop. */
  directory?: string | undefined
}

/** One broker, which is also a controller. */
export class KafkaNode {
  readonly id: number
  readonly #layout: NodeLayout
  readonly #cluster: readonly NodeLayout[]
  readonly #options: KafkaOptions
  #jvm: Child | undefined

  constructor(layout: NodeLayout, cluster: readonly NodeLayout[], options: KafkaOptions) {
    this.id = layout.id
    this.#layout = layout
    this.#cluster = cluster
    this.#options = options
  }

  get address(): string {
    return this.listener('PLAINTEXT')
  }

  get running(): boolean {
    return this.#jvm?.running ?? false
  }

  get pid(): number | undefined {
    return this.#jvm?.pid
  }

  /** Warnings and errors since the last start. */
  get log(): string {
    return this.#jvm?.stderr ?? ''
  }

  listener(name: string): string {
    return listenerAddress(this.#layout.listeners[name]!)
  }

  /** SIGKILL is a crash; SIGTERM hands leadership over first. */
  async kill(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL'): Promise<void> {
    await this.#jvm?.kill(signal)
  }

  /** Kills the node if it runs, starts it on its old data and waits until it serves clients. */
  async restart({ newPort = false }: { newPort?: boolean } = {}): Promise<void> {
    await this.kill()
    if (newPort) for (const listener of Object.values(this.#layout.listeners)) listener.port = await freePort()
    const { version = DEFAULT_KAFKA_VERSION, fullSpeed, jvmArgs = [] } = this.#options
    const tuning = fullSpeed ? ['-Xms1g', '-Xmx1g'] : [...kafkaQuickStartFlags(version), '-Xms128m', '-Xmx1g']
    // A killed broker leaves the codec libraries that it has unpacked.
    const scratch = `-Djava.io.tmpdir=${dirname(this.#layout.logDirectory)}`
    const jvm = await startJava('kafka.Kafka', [await this.#writeProperties()], {
      version,
      jvmArgs: [...tuning, scratch, ...jvmArgs],
    })
    this.#jvm = jvm
    await this.waitUntil(async (admin) => {
      const self = (await admin.metadata({ topics: [], forceUpdate: true })).brokers.get(this.id)
      return `${self?.host}:${self?.port}` === this.address
    })
  }

  async format(clusterId: string): Promise<void> {
    if (existsSync(join(this.#layout.logDirectory, 'meta.properties'))) return
    const { version = DEFAULT_KAFKA_VERSION, formatArgs = [] } = this.#options
    const args = ['format', `--cluster-id=${clusterId}`, '--config', await this.#writeProperties(), ...formatArgs]
    await runJava('kafka.tools.StorageTool', args, { version })
  }

  /** Asks this node again and again, through a fresh client, until the answer is yes. */
  async waitUntil(question: (admin: Admin) => Promise<boolean>): Promise<void> {
    const ask = async (): Promise<boolean> => {
      const admin = new Admin({ clientId: 'launcher', bootstrapBrokers: [this.address], retries: 0 })
      return question(admin)
        .catch(() => false)
        .finally(() => admin.close())
    }
    const ready = await until(async () => !this.running || ask(), { timeoutMs: 120_000, intervalMs: 150 }).catch(
      () => false,
    )
    if (!ready || !this.running) throw this.#jvm!.failure(`did not become ready as node ${this.id}`)
  }

  async #writeProperties(): Promise<string> {
    const { properties, fullSpeed } = this.#options
    const extra = {
      ...(!fullSpeed && TEST_PROPERTIES),
      ...(typeof properties === 'function' ? properties(this.id) : properties),
    }
    const file = `${this.#layout.logDirectory}.properties`
    await writeFile(file, serverProperties(this.#layout, this.#cluster, extra))
    return file
  }
}

export interface KafkaCluster extends AsyncDisposable {
  readonly nodes: readonly KafkaNode[]
  /** The present PLAINTEXT addresses. */
  readonly brokers: string[]
  node(id: number): KafkaNode
  /** The addresses of a listener named in the options. */
  listener(name: string): string[]
  stop(signal?: 'SIGKILL' | 'SIGTERM'): Promise<void>
}

/** Starts Apache Kafka on free loopback ports. Its JVMs end with this process at the latest. */
export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  const directory = options.directory ?? (await mkdtemp(join(tmpdir(), 'heddle-kafka-')))
  await mkdir(directory, { recursive: true })
  const layouts = await Promise.all(
    Array.from({ length: options.nodes ?? 1 }, (_, index) => layOut(index + 1, directory, options.listeners)),
  )
  const nodes = layouts.map((layout) => new KafkaNode(layout, layouts, options))
  const cluster: KafkaCluster = {
    nodes,
    get brokers() {
      return nodes.map((node) => node.address)
    },
    node: (id) => nodes[id - 1]!,
    listener: (name) => nodes.map((node) => node.listener(name)),
    async stop(signal) {
      await Promise.all(nodes.map((node) => node.kill(signal)))
      if (!options.directory) await rm(directory, { recursive: true, force: true })
    },
    [Symbol.asyncDispose]: () => cluster.stop(),
  }
  try {
    const clusterId = randomBytes(16).toString('base64url')
    await Promise.all(nodes.map((node) => node.format(clusterId)))
    await Promise.all(nodes.map((node) => node.restart()))
    await nodes[0]!.waitUntil(hasCoordinators)
  } catch (error) {
    await cluster.stop()
    throw error
  }
  return cluster
}

async function layOut(id: number, directory: string, extra: KafkaOptions['listeners']): Promise<NodeLayout> {
  const listeners: NodeLayout['listeners'] = {}
  const wanted: Record<string, Listener> = { PLAINTEXT: { protocol: 'PLAINTEXT' }, ...extra }
  for (const [name, listener] of Object.entries(wanted)) listeners[name] = { ...listener, port: await freePort() }
  return { id, logDirectory: join(directory, `node-${id}`), controllerPort: await freePort(), listeners }
}

/** The first lookup creates Kafka's internal topics, which no test should have to wait for. */
async function hasCoordinators(admin: Admin): Promise<boolean> {
  const { GROUP, TRANSACTION } = FindCoordinatorKeyTypes
  for (const keyType of [GROUP, TRANSACTION]) await admin.findCoordinator({ keyType, keys: ['a', 'b', 'c'] })
  return true
}
