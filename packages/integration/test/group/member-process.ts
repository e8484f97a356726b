import { Consumer } from 'heddle'

const [brokers, groupId, topic, protocol] = process.argv.slice(2) as [string, string, string, 'classic' | 'consumer']
const kafka = {
  'group.protocol': protocol,
  'session.timeout.ms': 3000,
  'heartbeat.interval.ms': 200,
  'auto.commit.interval.ms': 20,
}
const consumer = new Consumer({ brokers: brokers.split(','), groupId, kafka })
process.once('SIGTERM', () => void consumer.close({ timeoutMs: 500 }).then(() => console.log('closed')))
console.log('starting')
try {
  await consumer.subscribe([topic], {
    onPartitionsAssigned: () => console.log('assigned'),
    onPartitionsRevoked: () => console.log('revoked'),
    onPartitionsLost: () => console.log('lost'),
  })
  for await (const { value } of consumer) console.log(`record ${value}`)
} catch (error) {
  console.log(`failed ${error}`)
}
