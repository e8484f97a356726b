import { hash } from 'node:crypto'
import { json, string } from '@heddle/core/records/deserializers'
import { HistoryWriter } from '@heddle/testing/history/history-writer'
import { defineHandler } from '@heddle/workers/handler/define-handler'
import type { SetupContext } from '@heddle/workers/handler/handler'
import type { Order } from './order.ts'

export interface DemoHandlerConfig {
  historyFolder: string
  member: string
}

/** Prices an order and fingerprints its invoice. */
function invoice({ id, customer, lines }: Order): string {
  const cents = lines.reduce((sum, line) => sum + line.quantity * line.cents, 0)
  return hash('sha256', `${id} ${customer} ${cents}`)
}

export default defineHandler(import.meta.url, {
  key: string(),
  value: json<Order>(),
  setup({ config, defer }: SetupContext<DemoHandlerConfig>) {
    const history = new HistoryWriter(config.historyFolder, { member: config.member, buffered: true })
    defer(() => history.close())
    return history
  },
  handle(record, { resources: history }) {
    history.handle(record, () => invoice(record.value!))
  },
})
