import { onTestFinished } from 'vitest'
import { startBroker } from '../src/index.ts'
import { WireClient } from './wire-client.ts'

/** A broker with topic `t` of one partition, led by node 1, and a client of that node. All close with the test. */
export async function setUp(options = {}) {
  const broker = await startBroker({ topics: { t: 1 }, ...options })
  onTestFinished(() => broker.close())
  const open = (nodeId = 1, clientId = undefined) => new WireClient(broker.brokers[nodeId - 1], clientId)
  return { broker, open, client: open() }
}
