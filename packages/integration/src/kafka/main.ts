import { once } from 'node:events'
import { parseArgs } from 'node:util'
import { startKafka } from './cluster.ts'
import { DEFAULT_KAFKA_VERSION, missingKafkaTools } from './java.ts'

const { values } = parseArgs({
  options: { nodes: { type: 'string', default: '1' }, version: { type: 'string', default: DEFAULT_KAFKA_VERSION } },
})
const missing = await missingKafkaTools()
if (missing.length > 0 || !/^[1-9]$/.test(values.nodes)) {
  console.error(
    missing.length > 0 ? `Apache Kafka needs ${missing.join(' and ')}.` : '--nodes takes a number from 1 to 9.',
  )
  process.exit(1)
}

const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
console.error(`Starting Apache Kafka ${values.version}; Ctrl-C stops it and removes its data.`)
const kafka = await startKafka({ nodes: Number(values.nodes), version: values.version })
console.log(`export HEDDLE_TEST_KAFKA=${kafka.brokers.join()}`)
await interrupted
await kafka.stop()
