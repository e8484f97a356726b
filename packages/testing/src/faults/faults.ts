import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_TIMER_MS } from '@heddle/core/waits'
import {
  anything,
  checkArgument,
  checkOptions,
  duration,
  invalidOption,
  type Rule,
  text,
  whole,
} from '../option-rules.ts'
import { type ApiName, apiNames, type ReplyOf } from '../protocol/apis.ts'
import { KafkaError, type KafkaErrorName } from '../protocol/kafka-errors.ts'
import {
  type Action,
  ArmedFault,
  type Exchange,
  type Fault,
  type LiveExchange,
  type Match,
  type RequestFilter,
  type Stage,
} from './fault.ts'

const filterRules: Record<keyof RequestFilter<ApiName>, Rule> = {
  api: anything,
  nodeId: whole(1),
  clientId: text,
  when: ['a function', (value) => typeof value === 'function'],
  times: ['a whole number, or Infinity', (value) => value === Infinity || whole(0)[1](value)],
}

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(Math.min(ms, MAX_TIMER_MS), undefined, { signal }).catch(() => undefined)
}

function filterOf<Name extends ApiName>(match: Match<Name>): RequestFilter<Name> {
  return typeof match === 'string' ? { api: match } : match
}

/** Faults for single requests. Each acts on the next request that matches, unless given `times`. */
export class Faults {
  #armed: Pick<ArmedFault<ApiName>, 'apply' | 'remove'>[] = []
  readonly #closed: AbortSignal

  constructor(closed: AbortSignal) {
    this.#closed = closed
  }

  /** Later requests on the same connection wait behind it, as they do in Kafka. */
  delay<Name extends ApiName>(match: Match<Name>, ms: number, stage: Stage = 'reply'): Fault<Name> {
    checkArgument(ms, duration, "A delay's 'ms'")
    // It runs its course even if the client hangs up: a request that lands after its sender gave up is a case to test.
    return this.#arm(match, stage, (_, removed) => pause(ms, removed))
  }

  /** Keeps the reply, or the request, until the fault is removed. */
  hold<Name extends ApiName>(match: Match<Name>, stage: Stage = 'reply'): Fault<Name> {
    return this.delay(match, Infinity, stage)
  }

  /** Answers with the error, for every partition or group asked about, and does nothing else. */
  fail<Name extends ApiName>(match: Match<Name>, error: KafkaErrorName | number): Fault<Name> {
    const code = typeof error === 'number' ? error : KafkaError[error]
    if (!Number.isInteger(code) || Math.abs(code) > 0x7fff)
      throw invalidOption(`${error} is not a Kafka error that the broker knows. Give its number.`)
    return this.#arm(match, 'request', (exchange) => {
      exchange.forcedError = code
    })
  }

  /** Closes the connection. At the reply stage the request has had its effect, and the client cannot know. */
  drop<Name extends ApiName>(match: Match<Name>, stage: Stage = 'reply'): Fault<Name> {
    return this.#arm(match, stage, (exchange) => exchange.disconnect())
  }

  /** `change` edits the reply in place. Fetched record bytes are a copy, so the log is safe. It is awaited. */
  alter<Name extends ApiName>(
    match: Match<Name>,
    change: (reply: ReplyOf<Name>, exchange: Exchange<Name>) => unknown,
  ): Fault<Name> {
    return this.#arm(match, 'reply', (exchange) => change(exchange.reply!, exchange))
  }

  /** `change` edits the request in place, before the broker acts on it. It is awaited. */
  alterRequest<Name extends ApiName>(
    match: Match<Name>,
    change: (request: Exchange<Name>['request'], exchange: Exchange<Name>) => unknown,
  ): Fault<Name> {
    return this.#arm(match, 'request', (exchange) => change(exchange.request, exchange))
  }

  /** Replies with this throttle time, and then ignores the connection for as long. */
  throttle<Name extends ApiName>(match: Match<Name>, ms: number): Fault<Name> {
    checkArgument(ms, whole(0), "A throttle's 'ms'")
    return this.#arm(match, 'reply', (exchange) => {
      Object.assign(exchange.reply!, { throttleTimeMs: ms })
      exchange.muteMs = ms
    })
  }

  /** Answers from what `broker.metadata()` returned earlier, as a node that lags behind would. */
  staleMetadata(snapshot: ReplyOf<'Metadata'>, filter: Omit<RequestFilter<'Metadata'>, 'api'> = {}): Fault<'Metadata'> {
    return this.alter({ ...filter, api: 'Metadata' }, (reply) => {
      const topics = reply.topics?.map(
        ({ name }) =>
          snapshot.topics?.find((topic) => topic.name === name) ?? {
            name,
            errorCode: KafkaError.UNKNOWN_TOPIC_OR_PARTITION,
          },
      )
      Object.assign(reply, snapshot, { topics })
    })
  }

  /** Changes nothing, and keeps every matching exchange in `hits`, in order of arrival. */
  watch<Name extends ApiName>(match: Match<Name>): Fault<Name> {
    return this.#arm({ times: Number.POSITIVE_INFINITY, ...filterOf(match) }, 'request', () => undefined)
  }

  /** Removes every fault. */
  clear(): void {
    for (const fault of this.#armed) fault.remove()
    this.#armed = []
  }

  /** @internal */
  async apply(stage: Stage, exchange: LiveExchange): Promise<void> {
    for (const fault of this.#armed) await fault.apply(stage, exchange)
  }

  #arm<Name extends ApiName>(match: Match<Name>, stage: Stage, action: Action<Name>): Fault<Name> {
    const filter = filterOf(match)
    checkOptions(filter, filterRules, 'A fault')
    if (!apiNames.includes(filter.api))
      throw invalidOption(`The broker has no request '${filter.api}'. It has ${apiNames.join(', ')}.`)
    if (stage !== 'request' && stage !== 'reply') throw invalidOption("A fault's stage is 'request' or 'reply'.")
    const fault = new ArmedFault(filter, stage, action, this.#closed)
    this.#armed = [...this.#armed, fault]
    return fault
  }
}
