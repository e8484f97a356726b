import type { BrokerAddress } from '../config/broker-address.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { type Api, addressName, BrokerConnection } from './broker-connection.ts'
import { Backoff } from './retry.ts'

export interface RequestOptions {
  /** Aborting a request that was sent drops the connection, since all later ones would wait behind it. */
  signal?: AbortSignal | undefined
  /** Defaults to `request.timeout.ms`. */
  timeoutMs?: number
}

export interface ChannelHost {
  readonly config: ClientConfig
  /** Where the broker is now. Asked before each request, since a broker can come back elsewhere. */
  address(): BrokerAddress | undefined
  started(): boolean
  answeredIn(ms: number): void
}

interface QueuedRequest {
  send(connection: BrokerConnection): void
  reject(error: unknown): void
}

/**
 * A connection to one broker for one purpose, opened on demand and again after a failure. Requests go out in the
 * order of the calls, and wait while the broker throttles this client.
 */
export class Channel {
  readonly #host: ChannelHost
  readonly #queue = new Set<QueuedRequest>()
  readonly #reconnectBackoff: Backoff
  #connection: BrokerConnection | undefined
  #opening = false
  #hold: NodeJS.Timeout | undefined
  #closed: HeddleError | undefined

  constructor(host: ChannelHost) {
    this.#host = host
    this.#reconnectBackoff = new Backoff(host.config, 'reconnect')
  }

  /**
   * Makes one attempt, with the first of `versions` that the broker speaks. Resolves to the reply even when it holds
   * error codes. Rejects with HEDDLE_BROKER_UNAVAILABLE if no reply came; any other rejection is final.
   * `args` may be a function, which is called at send time with the chosen version.
   */
  request<Args extends unknown[], Reply>(
    versions: readonly Api<Args, Reply>[],
    args: NoInfer<Args> | ((version: number) => NoInfer<Args>),
    { signal, timeoutMs = this.#host.config.kafka['request.timeout.ms'] }: RequestOptions = {},
  ): Promise<Reply> {
    if (signal?.aborted || this.#closed) return Promise.reject(signal?.reason ?? this.#closed)
    const { promise, resolve, reject } = Promise.withResolvers<Reply>()
    let sentOn: BrokerConnection | undefined
    const request: QueuedRequest = {
      reject,
      send: (connection) => {
        const api = connection.choose(versions)
        const sentAt = performance.now()
        sentOn = connection
        connection.send(api, typeof args === 'function' ? args(api.version) : args, timeoutMs).then((reply) => {
          sentOn = undefined
          this.#host.answeredIn(performance.now() - sentAt)
          this.#obeyThrottle((reply as { throttleTimeMs?: number }).throttleTimeMs)
          resolve(reply)
        }, reject)
      },
    }
    const abort = (): void => {
      reject(signal?.reason)
      this.#queue.delete(request)
      sentOn?.close(new HeddleError('HEDDLE_BROKER_UNAVAILABLE', 'A request on the same connection was abandoned'))
    }
    signal?.addEventListener('abort', abort)
    this.#queue.add(request)
    this.#flush()
    return signal ? promise.finally(() => signal.removeEventListener('abort', abort)) : promise
  }

  /** Ends the socket, and fails the requests on it as unanswered. The next request opens a new one. */
  disconnect(): void {
    this.#connection?.close(new HeddleError('HEDDLE_BROKER_UNAVAILABLE', 'The connection was given up'))
  }

  close(reason: HeddleError): void {
    this.#closed = reason
    clearTimeout(this.#hold)
    this.#connection?.close(reason)
    this.#rejectQueued(reason)
  }

  #flush(): void {
    if (this.#queue.size === 0 || this.#hold || this.#opening) return
    const address = this.#host.address()
    const connection = this.#connection
    if (!address) {
      this.#rejectQueued(new HeddleError('HEDDLE_BROKER_UNAVAILABLE', 'The broker is not in the cluster at present'))
    } else if (!connection?.isOpen || addressName(connection.address) !== addressName(address)) {
      this.#open(address)
    } else {
      for (const request of this.#queue) {
        this.#queue.delete(request)
        try {
          request.send(connection)
        } catch (error) {
          request.reject(error)
        }
      }
    }
  }

  #open(address: BrokerAddress): void {
    this.disconnect()
    this.#opening = true
    this.#connection = new BrokerConnection(address, this.#host.config, this.#host.started)
    this.#connection.opened.then(
      () => {
        this.#opening = false
        this.#reconnectBackoff.reset()
        this.#flush()
      },
      (error: unknown) => {
        this.#opening = false
        this.#holdFor(this.#reconnectBackoff.nextMs())
        this.#rejectQueued(error)
      },
    )
  }

  #obeyThrottle(ms: number | undefined): void {
    if (!ms || ms < 0) return
    this.#host.config.log.debug({ throttleTimeMs: ms }, 'A broker quota throttles this client')
    this.#connection?.throttledFor(ms)
    this.#holdFor(ms)
  }

  #holdFor(ms: number): void {
    if (this.#closed) return
    clearTimeout(this.#hold)
    this.#hold = setTimeout(() => {
      this.#hold = undefined
      this.#flush()
    }, ms)
  }

  #rejectQueued(error: unknown): void {
    for (const request of this.#queue) request.reject(error)
    this.#queue.clear()
  }
}
