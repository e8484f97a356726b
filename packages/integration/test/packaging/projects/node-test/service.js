import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createProcessor, json } from 'heddle'
import { startBroker } from 'heddle/testing'
import handler from '../esm/handler.js'

test('the service doubles each amount', async (t) => {
  const broker = await startBroker({ topics: { orders: 2, doubled: 1 } })
  t.after(() => broker.close())
  broker.produce('orders', [{ value: { amount: 21 } }])
  const options = { brokers: broker.brokers, groupId: 'billing', topics: ['orders'], handlerConfig: 'doubled' }
  await createProcessor({ ...options, handler }).run({ untilEnd: true })
  const [record] = await broker.read('doubled', { value: json() })
  assert.equal(record.value.doubled, 42)
})
