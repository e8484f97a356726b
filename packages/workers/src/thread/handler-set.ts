import { HeddleError, messageOf } from '@heddle/core/errors'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { AnyHandler, HandlerLogger } from '../handler/handler.ts'
import { reportError } from '../protocol/error-report.ts'
import { allOf, type Routes, routeOf } from '../protocol/routes.ts'
import type { WorkerSettings } from '../protocol/settings.ts'
import { LoadedHandler } from './loaded-handler.ts'

/** A thread's handlers, from `setup` to what `defer` registered. */
export class HandlerSet {
  readonly #log: HandlerLogger
  readonly #loaded = new Map<AnyHandler, LoadedHandler>()
  readonly #cleanUps: (() => unknown)[] = []
  #routes: Routes<AnyHandler> = { byTopic: new Map() }

  constructor(log: HandlerLogger) {
    this.#log = log
  }

  /** A handler that serves several topics is set up once. */
  async setUp(routes: Routes<AnyHandler>, thread: number, config: unknown, settings: WorkerSettings): Promise<void> {
    this.#routes = routes
    const log = this.#log
    const defer = (cleanUp: () => unknown): void => void this.#cleanUps.push(cleanUp)
    for (const handler of new Set(allOf(routes))) {
      if (thread === 0 && handler.orderBy !== undefined && settings.ordering === 'none') {
        log.warn({}, "The handler's orderBy has no effect, and its records run in any order. Set ordering to 'key'.")
      }
      try {
        const resources = await handler.setup?.({ config, thread, defer, log })
        this.#loaded.set(handler, new LoadedHandler(handler, resources, log, settings))
      } catch (cause) {
        throw new HeddleError('HEDDLE_SETUP_FAILED', `The handler's setup failed: ${messageOf(cause)}`, { cause })
      }
    }
  }

  of(topic: string): LoadedHandler {
    return this.#loaded.get(routeOf(this.#routes, topic))!
  }

  async revoke(partitions: readonly TopicPartition[]): Promise<void> {
    for (const [{ definition, resources, log }, own] of Map.groupBy(partitions, ({ topic }) => this.of(topic))) {
      await this.#attempt('onRevoked', () => definition.onRevoked?.(own, { resources, log }))
    }
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await this.#attempt('A deferred clean-up', cleanUp)
  }

  async #attempt(subject: string, action: () => unknown): Promise<void> {
    try {
      await action()
    } catch (error) {
      this.#log.error({ error: reportError(error) }, `${subject} failed`)
    }
  }
}
