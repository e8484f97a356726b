import { setTimeout as sleep } from 'node:timers/promises'
import { createProcessor } from 'heddle'
import handler from './heddle-handler.ts'
import { processorOptions } from './heddle-options.ts'
import { readJob } from './job.ts'
import { watchTallies } from './tally.ts'

/** The handler never sees its outputs acknowledged, so the clock runs until the last input is committed. */
async function untilCommitted(): Promise<void> {
  while (processor.status().partitions.some(({ committed, end }) => committed === undefined || committed < end!)) {
    await processor.commitSync()
    await sleep(1)
  }
}

const handlerConfig = watchTallies(readJob().workload === 'pipe' ? untilCommitted : undefined)
const processor = createProcessor({ ...processorOptions, handler, handlerConfig })
await processor.run()
