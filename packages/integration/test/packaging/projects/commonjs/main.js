const { createProcessor } = require('heddle')
const handler = require('./handler.js')

const [broker, topic, handlerConfig] = process.argv.slice(2)
createProcessor({ brokers: [broker], groupId: topic, topics: [topic], handler, handlerConfig }).run({ untilEnd: true })
