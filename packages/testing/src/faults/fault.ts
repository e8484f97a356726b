import { countRules, type WaitOptions, waitFor } from '../broker/wait-for.ts'
import { checkOptions } from '../option-rules.ts'
import type { ApiName, ReplyOf, RequestOf } from '../protocol/apis.ts'

/** One request and, once the broker has served it, its reply. */
export interface Exchange<Name extends ApiName = ApiName> {
  readonly api: Name
  readonly version: number
  readonly nodeId: number
  readonly clientId: string
  readonly request: RequestOf<Name>
  reply?: ReplyOf<Name>
}

/** An exchange while faults can still act on it. */
export interface LiveExchange<Name extends ApiName = ApiName> extends Exchange<Name> {
  forcedError: number
  /** How long the connection stays unread after the reply. */
  muteMs: number
  disconnect(): void
}

export interface RequestFilter<Name extends ApiName> {
  readonly api: Name
  readonly nodeId?: number
  readonly clientId?: string
  /** At the reply stage it sees the reply too. */
  readonly when?: (exchange: Exchange<Name>) => boolean
  /** How many requests to act on. Default 1; `Infinity` lasts until `remove`. */
  readonly times?: number
}

export type Match<Name extends ApiName> = Name | RequestFilter<Name>

/** Before the broker acts on a request, or after it has and before the reply leaves. */
export type Stage = 'request' | 'reply'

export interface Fault<Name extends ApiName = ApiName> {
  /** The exchanges that it has acted on, in order. */
  readonly hits: readonly Exchange<Name>[]
  /** Resolves once it has met `count` requests (default 1). */
  reached(options?: WaitOptions & { count?: number }): Promise<void>
  /** Ends it, and lets go of whatever it holds. */
  remove(): void
}

export type Action<Name extends ApiName> = (exchange: LiveExchange<Name>, removed: AbortSignal) => unknown

export class ArmedFault<Name extends ApiName> implements Fault<Name> {
  readonly hits: Exchange<Name>[] = []
  readonly #filter: RequestFilter<Name>
  readonly #stage: Stage
  readonly #action: Action<Name>
  readonly #closed: AbortSignal
  readonly #removal = new AbortController()

  constructor(filter: RequestFilter<Name>, stage: Stage, action: Action<Name>, closed: AbortSignal) {
    this.#filter = filter
    this.#stage = stage
    this.#action = action
    this.#closed = closed
  }

  async apply(stage: Stage, candidate: LiveExchange): Promise<void> {
    const { api, nodeId = candidate.nodeId, clientId = candidate.clientId, when, times = 1 } = this.#filter
    if (stage !== this.#stage || this.hits.length >= times || this.#removal.signal.aborted) return
    if (api !== candidate.api || nodeId !== candidate.nodeId || clientId !== candidate.clientId) return
    const exchange = candidate as LiveExchange<Name>
    if (when && !when(exchange)) return
    this.hits.push(exchange)
    await this.#action(exchange, this.#removal.signal)
  }

  async reached(options: WaitOptions & { count?: number } = {}): Promise<void> {
    checkOptions(options, countRules, 'reached')
    const { count = 1 } = options
    const obstacle = (): string | undefined =>
      this.hits.length < count
        ? `the fault had met ${this.hits.length} of ${count} ${this.#filter.api} requests`
        : undefined
    return waitFor(obstacle, options, this.#closed)
  }

  remove(): void {
    this.#removal.abort()
  }
}
