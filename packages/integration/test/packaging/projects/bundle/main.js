import { createProcessor } from 'heddle'

const [broker, topic, handlerConfig] = process.argv.slice(2)
await createProcessor({
  brokers: [broker],
  groupId: topic,
  topics: [topic],
  handler: new URL('./handler.js', import.meta.url),
  handlerConfig,
}).run({ untilEnd: true })
