import { HeddleError } from '../errors.ts'
import { abortable } from '../waits.ts'
import type { ProducerContext } from './producer-context.ts'
import { TransactionCoordinator } from './transaction-coordinator.ts'
import { TransactionSeries } from './transaction-series.ts'
import { TransactionalId } from './transactional-id.ts'

/** How long `close` tries to abort. Left open, a transaction holds readers back until it times out. */
const CLOSE_TIMEOUT_MS = 1000

/** Starts a series of transactions on first use, and another after each abort. */
export class Transactions {
  readonly #context: ProducerContext
  readonly #coordinator: TransactionCoordinator
  readonly #id: TransactionalId
  #series: TransactionSeries | undefined
  /** The series that an abort is starting. Until that succeeds, callers still meet the ended one. */
  #successor: TransactionSeries | undefined

  constructor(context: ProducerContext, transactionalId: string) {
    this.#context = context
    this.#coordinator = new TransactionCoordinator(context, transactionalId)
    this.#id = new TransactionalId(this.#coordinator, transactionalId === context.config.kafka['transactional.id'])
  }

  get series(): TransactionSeries {
    this.#series ??= this.#begin()
    return this.#series
  }

  async abort(signal?: AbortSignal): Promise<void> {
    if (this.#series === undefined) return
    this.#series.end(new HeddleError('HEDDLE_TRANSACTION_ABORTED', 'The transaction was aborted.'))
    if (this.#successor === undefined) {
      const successor = this.#begin()
      this.#successor = successor
      const finish = (series: TransactionSeries | undefined): void => {
        this.#series = series
        this.#successor = undefined
      }
      successor.started().then(
        () => finish(successor),
        () => finish(this.#series),
      )
    }
    await abortable(this.#successor.started(), signal)
  }

  async close(reason: HeddleError): Promise<void> {
    const open = this.#series?.isOpen
    this.#series?.end(reason)
    this.#successor?.end(reason)
    if (!open) return
    await this.#id.renew({ timeoutMs: CLOSE_TIMEOUT_MS }).catch((error: Error) => {
      this.#context.config.log.warn({ reason: error.message }, 'Could not abort the open transaction while closing')
    })
  }

  #begin(): TransactionSeries {
    const timeoutMs = this.#context.config.kafka['delivery.timeout.ms']
    return new TransactionSeries(this.#context, this.#coordinator, (signal) => this.#id.renew({ signal, timeoutMs }))
  }
}
