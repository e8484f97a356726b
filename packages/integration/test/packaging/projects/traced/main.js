import { createProcessor } from 'heddle'
import handler from '../esm/handler.js'

const [broker, topic, handlerConfig] = process.argv.slice(2)
const preload = [new URL('./telemetry.js', import.meta.url)]
await createProcessor({ brokers: [broker], groupId: topic, topics: [topic], handler, handlerConfig, preload }).run({
  untilEnd: true,
})
