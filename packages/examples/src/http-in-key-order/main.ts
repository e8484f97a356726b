import { createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import handler from './handler.ts'

const processor = createProcessor({
  ...connection,
  topics: [topic],
  handler,
  handlerConfig: { apiUrl: process.env.API_URL ?? 'http://localhost:3000' },
  // One customer's changes go one at a time. A customer whose call is slow or failing holds up no other.
  ordering: 'key',
  concurrency: 100,
  timeoutMs: 10_000,
  retry: { maxAttempts: 8 },
  deadLetter: { topic: `${topic}.dlt` },
})
await processor.run({ signal: stopSignal() })
