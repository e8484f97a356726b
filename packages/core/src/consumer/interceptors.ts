import { messageOf } from '../errors.ts'
import type { Logger } from '../logger.ts'
import type { KafkaRecord } from '../records/record.ts'
import type { PartitionOffset } from '../topic-partition.ts'

/** Sees what a `Consumer` returns and commits. As in Java, an error that it throws is logged and changes nothing. */
export interface ConsumerInterceptor<Key = Buffer | null, Value = Buffer | null> {
  /** Just before records are returned. It may return others in their place; those left out count as consumed. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a method that only watches need not return anything
  onConsume?(records: KafkaRecord<Key, Value>[]): KafkaRecord<Key, Value>[] | void
  /** After the broker has stored these offsets. */
  onCommit?(offsets: readonly PartitionOffset[]): void
  close?(): void
}

export class Interceptors<Key, Value> {
  readonly #chain: readonly ConsumerInterceptor<Key, Value>[]
  readonly #log: Logger

  constructor(chain: readonly ConsumerInterceptor<Key, Value>[], log: Logger) {
    this.#chain = chain
    this.#log = log
  }

  onConsume(records: KafkaRecord<Key, Value>[]): KafkaRecord<Key, Value>[] {
    let result = records
    for (const interceptor of this.#chain) {
      const replaced = this.#guard('onConsume', () => interceptor.onConsume?.(result))
      if (Array.isArray(replaced)) result = replaced
    }
    return result
  }

  onCommit(offsets: readonly PartitionOffset[]): void {
    for (const interceptor of this.#chain) this.#guard('onCommit', () => interceptor.onCommit?.(offsets))
  }

  close(): void {
    for (const interceptor of this.#chain) this.#guard('close', () => interceptor.close?.())
  }

  #guard(method: string, call: () => unknown): unknown {
    const report = (error: unknown): void =>
      this.#log.warn({ reason: messageOf(error) }, `An interceptor's ${method} failed`)
    try {
      const result = call()
      if (result instanceof Promise) result.catch(report)
      return result
    } catch (error) {
      return report(error)
    }
  }
}
