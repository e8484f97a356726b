// The handler with no Kafka, on every core: the most that a client which calls JSON.parse on each value could reach.
import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { isMainThread, Worker, workerData } from 'node:worker_threads'
import { readJob } from './job.ts'
import { Tally, watchTallies } from './tally.ts'
import { enrich, parse, peerHandler, wait } from './work.ts'

const job = readJob()
const threads = availableParallelism()

if (isMainThread) {
  const memory = watchTallies()
  for (let thread = 0; thread < threads; thread++) new Worker(import.meta.filename, { workerData: { memory, thread } })
} else {
  const tally = new Tally(workerData.memory)
  const values = readFileSync(job.sampleFile, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => Buffer.from(line))
  let next: number = workerData.thread
  const take = (): Buffer => {
    const value = values[next % values.length]!
    next += threads
    return value
  }
  if (job.workload === 'wait') {
    const lane = async (): Promise<void> => {
      while (next < job.records) {
        const { amount } = parse(take())
        await wait()
        tally.add(amount)
      }
    }
    tally.begin()
    await Promise.all(Array.from({ length: job.inFlight! / threads }, lane))
  } else if (job.workload === 'pipe') {
    const output = Buffer.allocUnsafe(64 * 1024)
    while (next < job.records) {
      const order = enrich(parse(take()))
      output.write(JSON.stringify(order))
      tally.add(order.amount)
    }
  } else {
    const handle = await peerHandler(tally, () => true)
    while (next < job.records) handle({ value: take() }, 0)
  }
}
