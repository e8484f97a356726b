import { availableParallelism } from 'node:os'
import { createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import handler from './handler.ts'

const processor = createProcessor({
  ...connection,
  topics: [topic],
  handler,
  threads: availableParallelism(),
  // With no order to keep, even one partition can use every core.
  ordering: 'none',
})
await processor.run({ signal: stopSignal() })
