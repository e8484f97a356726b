import { Consumer, json } from 'heddle'
import { clientOptions } from './heddle-options.ts'
import { readJob } from './job.ts'
import { Tally, watchTallies } from './tally.ts'
import type { Order } from './work.ts'

const job = readJob()
const tally = new Tally(watchTallies())
const options = { ...clientOptions, ...job.heddleOptions }

if (job.workload === 'count') {
  const consumer = new Consumer(options)
  await consumer.subscribe([job.topic])
  for (;;) for (const { value } of await consumer.poll(1000)) tally.add(value!.length)
} else {
  const consumer = new Consumer({ ...options, value: json<Order>() })
  await consumer.subscribe([job.topic])
  for (;;) for (const { value } of await consumer.poll(1000)) tally.add(value!.amount)
}
