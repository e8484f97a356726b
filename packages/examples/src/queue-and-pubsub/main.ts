import { Consumer } from 'heddle'
import { string } from 'heddle/handler'
import { connection, stopSignal, topic } from '../environment.ts'

// The group alone decides the pattern. Processes with the same KAFKA_GROUP share the records, as workers share a
// queue. Each different group gets every record, as subscribers do.
const consumer = new Consumer({ ...connection, value: string() })
stopSignal().addEventListener('abort', () => void consumer.close())

await consumer.subscribe([topic])
// The loop ends on close. A record is committed, automatically, only after the loop has moved past it.
for await (const { partition, value } of consumer) {
  console.log(JSON.stringify({ group: connection.groupId, partition, value }))
}
