import { once } from 'node:events'
import { startBroker } from '@heddle/testing'
import { print, toJson } from './terminal/format.ts'

export interface BrokerFlags {
  port: number
  nodes: number
  topic?: [name: string, partitions: number][]
  json?: boolean
}

export async function brokerCommand(
  { port, nodes, topic = [], json }: BrokerFlags,
  signal: AbortSignal,
): Promise<void> {
  const stopped = once(signal, 'abort')
  const broker = await startBroker({ port, nodes, topics: Object.fromEntries(topic) })
  const { brokers } = broker
  print(json ? toJson({ brokers }) : `Embedded broker on ${brokers.join(',')}. Its data lasts until Ctrl-C.`)
  await stopped
  await broker.close()
}
