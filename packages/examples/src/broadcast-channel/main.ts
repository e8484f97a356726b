import { createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import handler, { CHANNEL, type Report } from './handler.ts'

const totals: Report = new Map()
const channel = new BroadcastChannel(CHANNEL)
channel.onmessage = ({ data }) => {
  for (const [page, views] of data as Report) totals.set(page, (totals.get(page) ?? 0) + views)
  console.log(JSON.stringify(Object.fromEntries(totals)))
}

const processor = createProcessor({ ...connection, topics: [topic], handler, threads: 2 })
await processor.run({ signal: stopSignal() }).finally(() => channel.close())
