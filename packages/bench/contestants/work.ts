import { readJob } from './job.ts'
import type { Tally } from './tally.ts'

export interface Order {
  id: number
  amount: number
  /** Only in `live` records. */
  sentAt?: number
  processed?: boolean
}

const job = readJob()

/** Loaded only where it is used, so that no contestant pays for it otherwise. */
export const orderSchema = job.workload === 'zod' ? (await import('./order-schema.ts')).orderSchema : undefined

export const HEADER = 'header-7'

/** About 70 µs of xorshift, which never reaches 0; no compiler knows that. Work.java does the same. */
export function crunch(amount: number): number {
  let x = amount | 1
  for (let round = 0; round < 35_000; round++) {
    x ^= x << 13
    x ^= x >>> 17
    x ^= x << 5
  }
  return x === 0 ? 0 : amount
}

export const wait = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 10))

export const parse = (value: Buffer): Order => JSON.parse(value.toString())

export function enrich(order: Order): Order {
  order.processed = true
  return order
}

interface Message {
  value: Buffer | null
}

/** The synchronous workloads, for a peer whose messages have `header` and whose client knows their partition. */
export async function peerHandler<M extends Message>(
  tally: Tally,
  header: (message: M) => unknown,
): Promise<(message: M, partition: number) => void> {
  const handlers: Partial<Record<typeof job.workload, (message: M, partition: number) => void>> = {
    count: ({ value }) => tally.add(value!.length),
    json: ({ value }) => tally.add(parse(value!).amount),
    zod: ({ value }) => tally.add(orderSchema!.parse(parse(value!)).amount),
    headers: (message) => tally.add(header(message) ? parse(message.value!).amount : 0),
    cpu: ({ value }) => tally.add(crunch(parse(value!).amount)),
    live: ({ value }, partition) => {
      const { id, amount, sentAt } = parse(value!)
      tally.arrive(partition, id, sentAt!)
      tally.add(amount)
    },
  }
  const handle = handlers[job.workload]
  if (!handle) throw new Error(`${job.contestant} has no ${job.workload} workload`)
  return job.tracing ? (await import('./tracing.ts')).traced(handle) : handle
}
