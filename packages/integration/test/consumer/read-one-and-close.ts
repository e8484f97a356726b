import { Consumer, string } from 'heddle'

const [brokers, topic] = process.argv.slice(2) as [string, string]
const kafka = { 'fetch.max.wait.ms': 120_000 }
const consumer = new Consumer({ brokers: [brokers], groupId: topic, value: string(), kafka })
await consumer.subscribe([topic])
for await (const { value } of consumer) {
  console.log(value)
  await consumer.close()
}
