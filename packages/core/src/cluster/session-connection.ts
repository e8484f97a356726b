import { Connection, protocolAPIsByName } from '@platformatic/kafka'

/** The rest of a session is for the last request to reach the broker, which hangs up on a late one. */
const RENEWAL_FRACTION = 0.8

/**
 * A connection whose SASL session is timed by the clock. The library's timer comes too late when the thread was
 * blocked, and fires at once for a token that lives over a month.
 */
export class SessionConnection extends Connection {
  #renewAt = Number.POSITIVE_INFINITY

  /** Call it before each request, which then waits for the renewal. */
  renewIfDue(): void {
    if (performance.now() < this.#renewAt || !this.isConnected()) return
    this.#renewAt = Number.POSITIVE_INFINITY
    this.reauthenticate()
  }

  override send<Reply>(...args: Parameters<typeof Connection.prototype.send<Reply>>): void {
    const [key, , , , , , done] = args
    if (key === protocolAPIsByName.SaslAuthenticate) {
      // The broker's count starts between the request and its reply.
      const sentAt = performance.now()
      args[6] = (error, reply) => {
        const lifetimeMs = Number((reply as { sessionLifetimeMs?: bigint } | undefined)?.sessionLifetimeMs)
        if (lifetimeMs > 0) this.#renewAt = sentAt + lifetimeMs * RENEWAL_FRACTION
        done(error, reply && { ...reply, sessionLifetimeMs: 0n })
      }
    }
    super.send(...args)
  }
}
