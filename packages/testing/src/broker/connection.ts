import { once } from 'node:events'
import type { Socket } from 'node:net'
import { HeddleError } from '@heddle/core/errors'
import type { LiveExchange } from '../faults/fault.ts'
import { type Faults, pause } from '../faults/faults.ts'
import { handlers } from '../handlers/handlers.ts'
import type { ApiName, ReplyOf, RequestOf } from '../protocol/apis.ts'
import { decodeRequest, type Envelope, encodeReply } from '../protocol/envelope.ts'
import { KafkaError } from '../protocol/kafka-errors.ts'
import type { ClusterState } from './cluster-state.ts'
import { RequestFrames } from './request-frames.ts'

/** Reading goes on behind a request that waits, to notice a closed socket, but only so far. */
const MAX_QUEUED_BYTES = 8 * 2 ** 20

export interface NodeContext {
  readonly cluster: ClusterState
  readonly faults: Faults
  readonly nodeId: number
  /** For an error that is not the client's doing: a fault's callback threw, or the broker has a bug. */
  report(error: unknown): void
}

/** Serves one socket, one request at a time and in order, as Kafka does. */
export class Connection {
  readonly #socket: Socket
  readonly #node: NodeContext
  readonly #frames = new RequestFrames()
  readonly #closing = new AbortController()
  #isServing = false
  #isDropped = false

  constructor(socket: Socket, node: NodeContext) {
    this.#socket = socket
    this.#node = node
    socket.on('error', () => socket.destroy())
    socket.on('close', () => this.#closing.abort())
    socket.on('data', (piece: Buffer) => {
      this.#frames.push(piece)
      if (!this.#isServing) void this.#serveQueued()
      else if (this.#frames.size > MAX_QUEUED_BYTES) socket.pause()
    })
  }

  drop(): void {
    this.#isDropped = true
    this.#socket.destroy()
  }

  /** What a client sent before it hung up is still served: it may have produced with acks=0, or left its group. */
  async #serveQueued(): Promise<void> {
    this.#isServing = true
    try {
      for (let frame = this.#frames.next(); frame && !this.#isDropped; frame = this.#frames.next()) {
        await this.#serve(decodeRequest(frame, this.#node.cluster.options.maxVersions))
      }
    } catch (error) {
      if (error instanceof HeddleError && error.code === 'HEDDLE_MALFORMED_REQUEST') this.#node.cluster.warnOnce(error)
      else this.#node.report(error)
      this.drop()
    }
    this.#isServing = false
    this.#socket.resume()
  }

  async #serve<Name extends ApiName>(envelope: Envelope<Name>): Promise<void> {
    const { cluster, faults, nodeId } = this.#node
    const { api, version, clientId, request, tooNew } = envelope
    const { signal } = this.#closing
    const exchange: LiveExchange<Name> = {
      api,
      version,
      nodeId,
      clientId,
      request,
      muteMs: 0,
      forcedError: tooNew ? KafkaError.UNSUPPORTED_VERSION : 0,
      disconnect: () => this.drop(),
    }
    await faults.apply('request', exchange as LiveExchange)
    if (this.#isDropped) return
    exchange.reply = await handlers[api](request, {
      cluster,
      nodeId,
      version,
      clientId,
      signal,
      forcedError: exchange.forcedError,
    })
    // A reply that nobody can receive must not use up a fault.
    if (this.#socket.destroyed) return
    await faults.apply('reply', exchange as LiveExchange)
    if (this.#socket.destroyed) return
    if (api === 'Produce' && (request as RequestOf<'Produce'>).acks === 0) {
      // With no reply to read, a closed connection is all that tells the producer to look for a new leader.
      const { topics } = exchange.reply as ReplyOf<'Produce'>
      if (topics?.some(({ partitions }) => partitions?.some(({ errorCode }) => errorCode))) this.drop()
      return
    }

    const parts = encodeReply(envelope, exchange.reply)
    this.#socket.cork()
    for (const part of parts) this.#socket.write(part)
    this.#socket.uncork()
    if (this.#socket.writableNeedDrain) await once(this.#socket, 'drain', { signal }).catch(() => undefined)
    if (exchange.muteMs > 0) await pause(exchange.muteMs, signal)
  }
}
