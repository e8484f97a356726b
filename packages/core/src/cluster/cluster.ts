import { findCoordinatorV3, metadataV9, metadataV10, metadataV11, metadataV12 } from '@platformatic/kafka/apis'
import type { BrokerAddress } from '../config/broker-address.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { abortable, withDeadline } from '../waits.ts'
import { type Api, addressName } from './broker-connection.ts'
import { Channel } from './channel.ts'
import { type BrokerNode, ClusterView } from './cluster-view.ts'
import { isUnavailable, KafkaCode, KafkaError } from './kafka-error.ts'
import { firstSuccess, type RetryOptions, retry } from './retry.ts'

const START_TIMEOUT_MS = 20_000
const OUTAGE_LOG_INTERVAL_MS = 30_000
/** The broker asked first may be the coordinator that has just gone silent, and the session is running out. */
const COORDINATOR_PATIENCE_MS = 500
/** Longer, since a reply may list a whole cluster's partitions. */
const METADATA_PATIENCE_MS = 3000

const metadataVersions: Api<[topics: string[] | null, autoCreate: boolean], metadataV12.MetadataResponse>[] = [
  metadataV12.api,
  metadataV11.api,
  metadataV10.api,
  metadataV9.api,
]

/** The way to a Kafka cluster: its brokers, a view of its topics, and connections by purpose. */
export class Cluster {
  readonly config: ClientConfig
  readonly view = new ClusterView()
  readonly #channels = new Map<string, Channel>()
  readonly #metadataListeners = new Set<() => void>()
  readonly #closing = new AbortController()
  /** The address that `requestAny` tries first: the last one that gave a good answer. */
  #favourite: string | undefined
  #started = false
  #connecting = 0
  #roundTripMs: number | undefined
  #outageLoggedAt: number | undefined

  constructor(config: ClientConfig) {
    this.config = config
  }

  /** Aborts on `close`. */
  get closed(): AbortSignal {
    return this.#closing.signal
  }

  /** The shortest time that any reply has taken: an estimate of the network's delay. */
  get roundTripMs(): number {
    return this.#roundTripMs ?? 0
  }

  /** Set while `connect` waits for the cluster's first answer. */
  get waitingFor(): string | undefined {
    return this.#connecting > 0 && !this.#started ? `a first answer from ${this.#bootstrapList}` : undefined
  }

  /** The first contact, which also loads `topics`. Unlike later calls, it gives up soon if no broker answers. */
  async connect(topics: readonly string[] | 'all' = [], signal?: AbortSignal): Promise<ClusterView> {
    const timeoutMs = Math.min(START_TIMEOUT_MS, this.config.kafka['default.api.timeout.ms'])
    this.#connecting++
    try {
      return await this.metadata(topics, { signal, timeoutMs })
    } catch (error) {
      if (signal?.aborted || !(error instanceof HeddleError) || error.code !== 'HEDDLE_REQUEST_TIMEOUT') throw error
      const last = error.cause instanceof Error ? ` ${error.cause.message}.` : ''
      const hint = /closed|disconnected|ECONNRESET/.test(last) ? ' Check that "tls" and "sasl" match the listener.' : ''
      throw new HeddleError(
        'HEDDLE_BROKER_UNREACHABLE',
        `No broker of ${this.#bootstrapList} answered in ${timeoutMs} ms.${last}${hint}`,
      )
    } finally {
      this.#connecting--
    }
  }

  /** Brings `view` up to date for `topics`, trying until a broker answers. A missing topic is no error here. */
  metadata(topics: readonly string[] | 'all', options?: RetryOptions): Promise<ClusterView> {
    return this.retry('load metadata', (signal) => this.metadataOnce(topics, signal), options)
  }

  /** Like `metadata`, but asks each broker at most once. */
  async metadataOnce(
    topics: readonly string[] | 'all',
    signal?: AbortSignal,
    patienceMs: number = METADATA_PATIENCE_MS,
  ): Promise<ClusterView> {
    const autoCreate = this.config.kafka['allow.auto.create.topics']
    const names = topics === 'all' ? null : [...topics]
    const reply = await this.requestAny(metadataVersions, [names, autoCreate], signal, patienceMs)
    // A broker that is still starting knows no topics either, so its reply must not reach the view.
    if (reply.brokers.length === 0) {
      this.favourNext()
      throw new HeddleError('HEDDLE_BROKER_UNAVAILABLE', 'The cluster lists no brokers yet')
    }
    if (this.view.merge(reply, topics === 'all')) this.favourNext()
    this.#started = true
    for (const listener of this.#metadataListeners) listener()
    return this.view
  }

  /** Calls `listener` after each metadata reply, whoever asked. Returns a function that stops it. */
  onMetadata(listener: () => void): () => void {
    this.#metadataListeners.add(listener)
    return () => this.#metadataListeners.delete(listener)
  }

  /** Asks afresh, until a coordinator is named. The caller keeps the answer until that broker fails or declines. */
  findCoordinator(kind: 'group' | 'transaction', key: string, options?: RetryOptions): Promise<BrokerNode> {
    const action = `find the coordinator of ${kind} "${key}"`
    const find = async (signal: AbortSignal): Promise<BrokerNode> => {
      const keyType = kind === 'group' ? 0 : 1
      const reply = await this.requestAny([findCoordinatorV3.api], [keyType, [key]], signal, COORDINATOR_PATIENCE_MS)
      const { errorCode, errorMessage, nodeId, host, port } = reply.coordinators[0]!
      if (errorCode !== KafkaCode.NONE) {
        this.favourNext()
        throw new KafkaError(errorCode, action, errorMessage)
      }
      const node = { ...this.view.brokers.get(nodeId), nodeId, host, port }
      this.view.brokers.set(nodeId, node)
      return node
    }
    return this.retry(action, find, options)
  }

  /** The connection to a broker for one purpose. A broker serves one request at a time on each. */
  channel(nodeId: number, purpose: string): Channel {
    let lastKnown: BrokerAddress | undefined
    return this.#channel(`${purpose} ${nodeId}`, () => {
      lastKnown = this.view.brokers.get(nodeId) ?? lastKnown
      return lastKnown
    })
  }

  /**
   * A quick request that any broker can answer. Tries each known broker, then the bootstrap list, once. After
   * `patienceMs` without a reply, the next is asked as well.
   */
  async requestAny<Args extends unknown[], Reply>(
    versions: readonly Api<Args, Reply>[],
    args: NoInfer<Args>,
    signal?: AbortSignal,
    patienceMs = Number.POSITIVE_INFINITY,
  ): Promise<Reply> {
    const attempts = this.#candidates().map(([name, address]) => async () => {
      try {
        // The connection is shared, so one caller's abort must not drop it.
        const reply = await abortable(this.#channel(`any ${name}`, () => address).request(versions, args), signal)
        return { name, reply }
      } catch (error) {
        // Also when the caller gave up on it, or a silent broker would be asked first for ever.
        if (name === (this.#favourite ?? name)) this.favourNext()
        throw error
      }
    })
    const isUnanswered = (error: unknown): error is HeddleError => !signal?.aborted && isUnavailable(error)
    try {
      const { name, reply } = await firstSuccess(attempts, isUnanswered, patienceMs)
      this.#favourite = name
      this.#logRecovery()
      return reply
    } catch (error) {
      if (isUnanswered(error)) this.#logOutage(error)
      throw error
    }
  }

  /** Makes `requestAny` start with another broker, as when the last answer was out of date. */
  favourNext(): void {
    this.#favourite = this.#candidates()[1]?.[0]
  }

  /** Repeats `attempt` while it fails with a transient error, until the deadline, the signal or `close`. */
  retry<T>(action: string, attempt: (signal: AbortSignal) => Promise<T>, options: RetryOptions = {}): Promise<T> {
    return withDeadline(Infinity, Error, [options.signal, this.closed], (signal) =>
      retry(this.config, action, attempt, { ...options, signal }),
    )
  }

  /** Ends every socket and timer at once. What is in flight rejects with HEDDLE_INVALID_STATE. */
  close(): void {
    this.#closing.abort(new HeddleError('HEDDLE_INVALID_STATE', 'The connection to the cluster is closed'))
    for (const channel of this.#channels.values()) channel.close(this.closed.reason)
  }

  #channel(key: string, address: () => BrokerAddress | undefined): Channel {
    return this.#channels.getOrInsertComputed(key, () => {
      const channel = new Channel({
        config: this.config,
        address,
        started: () => this.#started,
        answeredIn: (ms) => {
          this.#roundTripMs = Math.min(ms, this.#roundTripMs ?? ms)
        },
      })
      if (this.closed.aborted) channel.close(this.closed.reason)
      return channel
    })
  }

  get #bootstrapList(): string {
    return this.config.brokers.map(addressName).join(', ')
  }

  /** Known brokers, then the bootstrap list, turned so that the favourite comes first. */
  #candidates(): [string, BrokerAddress][] {
    const bootstrap = !this.#started || this.config.kafka['metadata.recovery.strategy'] === 'rebootstrap'
    const addresses = [...this.view.brokers.values(), ...(bootstrap ? this.config.brokers : [])]
    const all = [...new Map(addresses.map((address) => [addressName(address), address]))]
    const favourite = all.findIndex(([name]) => name === this.#favourite)
    return favourite <= 0 ? all : [...all.slice(favourite), ...all.slice(0, favourite)]
  }

  #logOutage(error: HeddleError): void {
    const now = performance.now()
    if (!this.#started || now - (this.#outageLoggedAt ?? -Infinity) < OUTAGE_LOG_INTERVAL_MS) return
    this.#outageLoggedAt = now
    this.config.log.warn({ reason: error.message }, 'No broker answers; trying again until one does')
  }

  #logRecovery(): void {
    if (this.#outageLoggedAt === undefined) return
    this.#outageLoggedAt = undefined
    this.config.log.info({}, 'The cluster answers again')
  }
}
