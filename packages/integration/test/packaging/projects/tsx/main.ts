import { createProcessor } from 'heddle'
import handler from './handler'

const [broker, topic, handlerConfig] = process.argv.slice(2)
await createProcessor({ brokers: [broker], groupId: topic, topics: [topic], handler, handlerConfig }).run({
  untilEnd: true,
})
