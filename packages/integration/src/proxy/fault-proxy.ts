import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { protocolAPIsById, protocolAPIsByName } from '@platformatic/kafka'
import { readFrames, rewritePorts, writeFrame } from './frames.ts'

export interface ProxiedRequest {
  /** Kafka's name for it: 'Fetch', 'OffsetCommit', … */
  api: string
  version: number
  clientId: string
  /** The port of the real broker. */
  brokerPort: number
  /** Numbers the client's connections. */
  connection: number
  /** The whole request, from its header on. */
  frame: Buffer
}

/** Pass the frame on as it is (nothing), pass on another, swallow it, or close its connection. */
// biome-ignore lint/suspicious/noConfusingVoidType: an interceptor may return nothing
export type Verdict = void | Buffer | 'drop' | 'cut'

/** Gets a request or its reply, header included. Later frames on that connection wait for it, as they would on a network. */
export type Interceptor = (frame: Buffer, request: ProxiedRequest) => Verdict | Promise<Verdict>

export interface Selector {
  /** By default the reply, so the broker has already acted. */
  on?: 'request' | 'reply'
  /** How many frames to act on; all by default. */
  times?: number
  when?: (request: ProxiedRequest) => boolean
}

export interface Fault {
  /** Settles when the first frame meets this fault. */
  readonly reached: Promise<ProxiedRequest>
  readonly hits: number
  /** Ends the fault and lets held frames go. */
  release(): void
}

interface Rule extends Required<Selector> {
  api: string
  intercept: Interceptor
}

const NAMES_BROKERS = new Set(['Metadata', 'FindCoordinator', 'DescribeCluster'])

/** Stands in front of every plaintext loopback broker of a cluster, and rewrites the addresses that they advertise. */
export class FaultProxy implements AsyncDisposable {
  /** The addresses to give to the client under test. */
  readonly brokers: string[] = []
  /** Added to every frame, in each direction. */
  latencyMs = 0
  /** While set, new connections are closed at once. */
  refusing = false
  readonly #servers = new Map<number, Promise<Server>>()
  readonly #links = new Set<{ client: Socket; apis: Set<string> }>()
  readonly #rules = new Set<Rule>()
  #connections = 0

  static async start(brokers: readonly string[], { latencyMs = 0 }: { latencyMs?: number } = {}): Promise<FaultProxy> {
    const proxy = new FaultProxy()
    proxy.latencyMs = latencyMs
    for (const broker of brokers)
      proxy.brokers.push(`127.0.0.1:${await proxy.#frontPort(Number(broker.split(':')[1]))}`)
    return proxy
  }

  /** The general form of every fault. `api` is a request's name, or '*' for all. */
  intercept(api: string, intercept: Interceptor, selector: Selector = {}): Fault {
    return this.#add(api, selector, intercept)
  }

  delay(api: string, ms: number | (() => number), selector?: Selector): Fault {
    return this.intercept(api, () => sleep(typeof ms === 'number' ? ms : ms(), undefined, { ref: false }), selector)
  }

  drop(api: string, selector?: Selector): Fault {
    return this.intercept(api, () => 'drop', selector)
  }

  /** Closes the connection in place of passing the frame on. */
  cut(api: string, selector?: Selector): Fault {
    return this.intercept(api, () => 'cut', selector)
  }

  /** Keeps frames back until `release()`. */
  hold(api: string, selector: Selector = {}): Fault {
    const { promise, resolve } = Promise.withResolvers<void>()
    return this.#add(api, selector, () => promise, resolve)
  }

  /** Returns a list that grows with each such request from now on. */
  record(api: string): ProxiedRequest[] {
    const requests: ProxiedRequest[] = []
    this.intercept(api, (_, request) => void requests.push(request), { on: 'request' })
    return requests
  }

  /** Resets every connection now, or those that have carried `api`. */
  cutConnections(api?: string): void {
    for (const { client, apis } of this.#links) if (!api || apis.has(api)) client.resetAndDestroy()
  }

  async close(): Promise<void> {
    this.refusing = true
    const servers = await Promise.all(this.#servers.values())
    this.cutConnections()
    await Promise.all(servers.map((server) => server[Symbol.asyncDispose]()))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #add(api: string, selector: Selector, intercept: Interceptor, onRelease?: () => void): Fault {
    if (api !== '*' && !(api in protocolAPIsByName)) throw new Error(`Kafka has no request named ${api}`)
    const { on = 'reply', times = Number.POSITIVE_INFINITY, when = () => true } = selector
    const reached = Promise.withResolvers<ProxiedRequest>()
    const rule: Rule = {
      api,
      on,
      times,
      when,
      intercept: (frame, request) => {
        if (++fault.hits >= times) this.#rules.delete(rule)
        reached.resolve(request)
        return intercept(frame, request)
      },
    }
    const release = (): void => {
      this.#rules.delete(rule)
      onRelease?.()
    }
    const fault = { reached: reached.promise, hits: 0, release }
    this.#rules.add(rule)
    return fault
  }

  /** Brokers are fronted as they are first named, which covers one that comes back on a new port. */
  async #frontPort(brokerPort: number): Promise<number> {
    if (!this.#servers.has(brokerPort)) {
      const server = createServer({ noDelay: true }, (client) => this.#link(client, brokerPort)).listen(0, '127.0.0.1')
      this.#servers.set(
        brokerPort,
        once(server, 'listening').then(() => server),
      )
    }
    return ((await this.#servers.get(brokerPort)!).address() as AddressInfo).port
  }

  #link(client: Socket, brokerPort: number): void {
    if (this.refusing) {
      client.destroy()
      return
    }
    const broker = connect({ port: brokerPort, host: '127.0.0.1', noDelay: true })
    const link = { client, apis: new Set<string>() }
    const connection = ++this.#connections
    const awaitingReply = new Map<number, ProxiedRequest>()
    const toBroker = this.#relay('request', broker, client)
    const toClient = this.#relay('reply', client, broker)
    this.#links.add(link)
    // 'close' follows every error, and is all that the other side needs to know.
    client
      .on('error', () => {})
      .on('close', () => {
        this.#links.delete(link)
        broker.destroy()
      })
    broker.on('error', () => {}).on('close', () => client.destroy())
    readFrames(client, (frame) => {
      const api = protocolAPIsById[frame.readInt16BE(0)] ?? 'Unknown'
      const clientId = frame.toString('utf8', 10, 10 + frame.readInt16BE(8))
      const request = { api, version: frame.readInt16BE(2), clientId, brokerPort, connection, frame }
      link.apis.add(api)
      awaitingReply.set(frame.readInt32BE(4), request)
      toBroker(frame, request)
    })
    readFrames(broker, (frame) => {
      const correlationId = frame.readInt32BE(0)
      toClient(frame, awaitingReply.get(correlationId)!)
      awaitingReply.delete(correlationId)
    })
  }

  /** One direction of one connection: frames leave in the order in which they came. */
  #relay(on: Rule['on'], target: Socket, origin: Socket): (frame: Buffer, request: ProxiedRequest) => void {
    let previous = Promise.resolve()
    const pass = async (original: Buffer, request: ProxiedRequest): Promise<void> => {
      let frame = original
      if (target.destroyed) return
      if (on === 'reply' && NAMES_BROKERS.has(request.api)) await rewritePorts(frame, (port) => this.#frontPort(port))
      for (const rule of this.#rules) {
        if (rule.on !== on || (rule.api !== '*' && rule.api !== request.api) || !rule.when(request)) continue
        const verdict = await rule.intercept(frame, request)
        if (verdict === 'cut') origin.destroy()
        if (verdict === 'cut' || verdict === 'drop') return
        if (Buffer.isBuffer(verdict)) frame = verdict
      }
      if (!target.destroyed) writeFrame(target, frame)
    }
    return (frame, request) => {
      const arrived = this.latencyMs > 0 ? sleep(this.latencyMs) : undefined
      previous = Promise.all([previous, arrived]).then(() => pass(frame, request))
    }
  }
}
