import { createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import handler from './handler.ts'

const processor = createProcessor({
  ...connection,
  topics: [topic],
  handler,
  batch: { maxRecords: 1000, maxWaitMs: 100 },
  retry: { maxAttempts: 2, maxDelayMs: 5000 },
  deadLetter: { topic: `${topic}.dlt` },
})
await processor.run({ signal: stopSignal() })
