import type { Socket } from 'node:net'
import type { TLSSocket } from 'node:tls'
import {
  AuthenticationError,
  type Connection,
  protocolAPIsById,
  ResponseError,
  type SASLOptions,
} from '@platformatic/kafka'
import { apiVersionsV3 } from '@platformatic/kafka/apis'
import type { BrokerAddress } from '../config/broker-address.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { MAX_TIMER_MS } from '../waits.ts'
import { connectionFailure } from './connection-failure.ts'
import { SessionConnection } from './session-connection.ts'

/** One version of one request: the `api` of a Platformatic module, or the result of its `createAPI`. */
export interface Api<Args extends unknown[], Reply> {
  readonly key: number
  readonly version: number
  async(connection: Connection, ...args: Args): Promise<Reply>
}

export function addressName({ host, port }: BrokerAddress): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`
}

// The library's timeouts hold for a whole connection, and would cut a JoinGroup, or a re-authentication that waits
// behind one. They are set out of reach, and each request gets its own.
const NEVER_MS = MAX_TIMER_MS

/** A timeout is counted in this many ticks. However long the thread is blocked, and cannot listen, that uses up one. */
const TICKS = 10

/** A broker refuses an OAuth token with a reply that has no error code, only some bytes of explanation. */
const refuseOAuthChallenge: SASLOptions['authBytesValidator'] = (bytes, done) => {
  if (bytes.length === 0) done(null, bytes)
  else done(new AuthenticationError(`the broker refused the token: ${bytes.toString('utf8', 0, 200)}`))
}

function saslOptions(sasl: SASLOptions): SASLOptions {
  const authBytesValidator = sasl.mechanism === 'OAUTHBEARER' ? refuseOAuthChallenge : undefined
  return { ...sasl, authBytesValidator }
}

/** The library copies each request into a new buffer. Left to the collector, these cause a full collection every 6 MB. */
function freeRequestsOnceWritten(socket: Socket): void {
  const write = socket.write.bind(socket)
  socket.write = (frame: Buffer): boolean => {
    const isOwnCopy = frame.length === frame.buffer.byteLength && frame.readInt32BE() === frame.length - 4
    return write(frame, isOwnCopy ? (error) => error || (frame.buffer as ArrayBuffer).transfer(0) : undefined)
  }
}

/** One socket to one broker. Its first failure ends it, and rejects all that waits on it. */
export class BrokerConnection {
  readonly address: BrokerAddress
  /** Settles once the socket is authenticated and the broker's versions are known. */
  readonly opened: Promise<void>
  failure: HeddleError | undefined
  readonly #config: ClientConfig
  readonly #started: () => boolean
  readonly #connection: SessionConnection
  /** In the order of sending, which is also that of the replies. */
  readonly #waiting = new Set<(error: HeddleError) => void>()
  #versions: apiVersionsV3.ApiVersionsResponse | undefined
  /** The socket's `bytesRead` at the last whole reply. Any more are part of the next. */
  #bytesAnswered = 0
  #throttledUntil = 0

  constructor(address: BrokerAddress, config: ClientConfig, started: () => boolean) {
    const { tls, sasl } = config.connection
    this.address = address
    this.#config = config
    this.#started = started
    this.#connection = new SessionConnection(config.kafka['client.id'], {
      tls,
      sasl: sasl && saslOptions(sasl),
      connectTimeout: NEVER_MS,
      requestTimeout: NEVER_MS,
      connectionsMaxIdle: Math.max(0, config.kafka['connections.max.idle.ms']),
      keepAlive: { initialDelay: 60_000 },
    })
    this.#connection.on('error', (error) => this.#fail(error))
    // Deferred, because the library reports "closed" before it gives pending requests a more exact reason.
    this.#connection.on('close', () => setImmediate(() => this.#fail(new Error('the connection was closed'))))
    this.opened = this.#open()
  }

  get isOpen(): boolean {
    return this.#versions !== undefined && !this.failure && !this.#connection.status.startsWith('clos')
  }

  /** The first of `versions` that this broker speaks. */
  choose<Chosen extends { key: number; version: number }>(versions: readonly Chosen[]): Chosen {
    const key = versions[0]!.key
    const range = this.#versions?.apiKeys.find(({ apiKey }) => apiKey === key)
    const chosen = range && versions.find(({ version }) => version >= range.minVersion && version <= range.maxVersion)
    if (chosen) return chosen
    const offered = range ? `only versions ${range.minVersion} to ${range.maxVersion}` : 'no version'
    throw new HeddleError(
      'HEDDLE_UNSUPPORTED_BROKER',
      `${addressName(this.address)} offers ${offered} of ${protocolAPIsById[key]}, ` +
        `and Heddle needs version ${versions.map(({ version }) => version).join(' or ')}`,
    )
  }

  /** Resolves to the reply even when it holds error codes. */
  send<Args extends unknown[], Reply>(api: Api<Args, Reply>, args: Args, timeoutMs: number): Promise<Reply> {
    // The library would not hold the opening ApiVersions back, and a broker refuses it in the midst of a renewal.
    if (this.#versions) this.#connection.renewIfDue()
    return this.#guard(`${protocolAPIsById[api.key]} got no reply`, timeoutMs, () =>
      api.async(this.#connection, ...args).catch((error: unknown) => {
        if (error instanceof ResponseError) return error.response as Reply
        throw error
      }),
    )
  }

  /** The broker has said that it will read nothing for this long. */
  throttledFor(ms: number): void {
    this.#throttledUntil = performance.now() + ms
  }

  close(reason: HeddleError): void {
    if (this.failure) return
    this.failure = reason
    // Only an error makes the library drop the timers of a connection that is still being set up.
    this.#connection.emit('error', reason)
    this.#connection.socket?.destroy()
    this.#connection.close(() => {})
    for (const reject of this.#waiting) reject(reason)
  }

  async #open(): Promise<void> {
    const setupMs = this.#config.kafka['socket.connection.setup.timeout.ms']
    await this.#guard('connecting did not finish', setupMs, () => {
      const { host, port } = this.address
      return new Promise<void>((resolve, reject) => {
        this.#connection.connect(host, port, (error) => (error ? reject(error) : resolve()))
      })
    })
    freeRequestsOnceWritten(this.#connection.socket)
    const versions = await this.send(apiVersionsV3.api, ['heddle', '1'], setupMs)
    if (versions.errorCode === 0) {
      this.#versions = versions
      return
    }
    const message = `${addressName(this.address)} is too old: Heddle needs Kafka 2.8 or newer`
    this.close(new HeddleError('HEDDLE_UNSUPPORTED_BROKER', message))
    throw this.failure
  }

  /**
   * Fails the connection after `timeoutMs` of silence. That leaves out the time behind earlier requests, a throttle, and
   * a reply that is still coming in on a slow link.
   */
  #guard<T>(lateness: string, timeoutMs: number, work: () => Promise<T>): Promise<T> {
    if (this.failure) return Promise.reject(this.failure)
    const { promise, resolve, reject } = Promise.withResolvers<T>()
    let heard = 0
    let silentTicks = 0
    const tick = (): void => {
      const isDue = this.#waiting.values().next().value === reject && performance.now() >= this.#throttledUntil
      silentTicks = isDue && this.#bytesRead <= Math.max(heard, this.#bytesAnswered) ? silentTicks + 1 : 0
      heard = this.#bytesRead
      if (silentTicks === TICKS) this.#fail(new Error(`${lateness} in ${timeoutMs} ms`))
    }
    const timer = setInterval(tick, Math.ceil(Math.min(timeoutMs, MAX_TIMER_MS) / TICKS))
    this.#waiting.add(reject)
    work().then(resolve, (error: unknown) => this.#fail(error))
    return promise.finally(() => {
      clearInterval(timer)
      this.#bytesAnswered = this.#bytesRead
      this.#waiting.delete(reject)
    })
  }

  get #bytesRead(): number {
    return this.#connection.socket?.bytesRead ?? 0
  }

  #fail(error: unknown): void {
    if (this.failure) return
    const { tls, sasl } = this.#config.connection
    const unverified = (this.#connection.socket as TLSSocket | undefined)?.authorizationError
    this.close(
      connectionFailure(error, {
        address: addressName(this.address),
        mechanism: sasl?.mechanism,
        certificateRefused: Boolean(unverified) && tls?.rejectUnauthorized !== false,
        started: this.#started(),
      }),
    )
  }
}
