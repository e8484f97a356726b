import { parentPort, threadId } from 'node:worker_threads'
import { Consumer } from 'heddle'
import { string } from 'heddle/handler'
import { connection, topic } from '../environment.ts'

let running = true
parentPort!.once('message', () => {
  running = false
})

const consumer = new Consumer({
  ...connection,
  value: string(),
  kafka: { ...connection.kafka, 'enable.auto.commit': false },
})
try {
  await consumer.subscribe([topic])
  while (running) {
    const records = await consumer.poll(200)
    for (const { partition, value } of records) console.log(JSON.stringify({ thread: threadId, partition, value }))
    if (records.length > 0) await consumer.commitSync()
  }
} finally {
  await consumer.close()
}
