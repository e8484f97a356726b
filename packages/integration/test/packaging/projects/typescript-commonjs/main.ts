import { createProcessor } from 'heddle'
import handler from './handler.js'

const [broker, topic, handlerConfig] = process.argv.slice(2)
void createProcessor({ brokers: [broker], groupId: topic, topics: [topic], handler, handlerConfig }).run({
  untilEnd: true,
})
