import { defineHandler, json } from 'heddle/handler'
import { readJob } from './job.ts'
import { Tally } from './tally.ts'
import { crunch, enrich, HEADER, type Order, orderSchema, wait } from './work.ts'

const job = readJob()
const url = import.meta.url

let tally: Tally
function setup({ config }: { config: SharedArrayBuffer }): void {
  tally = new Tally(config)
}

const order = { setup, value: json<Order>() }

const handlers = {
  count: () => defineHandler(url, { setup, handle: async ({ value }) => tally.add(value!.length) }),
  json: () => defineHandler(url, { ...order, handle: async ({ value }) => tally.add(value!.amount) }),
  zod: () =>
    defineHandler(url, { setup, value: json(orderSchema!), handle: async ({ value }) => tally.add(value.amount) }),
  headers: () =>
    defineHandler(url, {
      ...order,
      handle: async ({ value, headers }) => tally.add(headers.get(HEADER) ? value!.amount : 0),
    }),
  cpu: () => defineHandler(url, { ...order, handle: async ({ value }) => tally.add(crunch(value!.amount)) }),
  wait: () =>
    defineHandler(url, {
      ...order,
      async handle({ value }) {
        tally.begin()
        await wait()
        tally.add(value!.amount)
      },
    }),
  pipe: () =>
    defineHandler(url, {
      ...order,
      async handle({ key, value }, { emit }) {
        emit({ topic: job.outputTopic, key, value: enrich(value!) })
        tally.add(value!.amount)
      },
    }),
  live: () =>
    defineHandler(url, {
      ...order,
      async handle({ partition, value }) {
        tally.arrive(partition, value!.id, value!.sentAt!)
        tally.add(value!.amount)
      },
    }),
  batch: () =>
    defineHandler(url, {
      ...order,
      async handleBatch(records) {
        for (const { value } of records) tally.add(value!.amount)
      },
    }),
}

export default handlers[job.contestant === 'heddle-batch' ? 'batch' : job.workload]()
