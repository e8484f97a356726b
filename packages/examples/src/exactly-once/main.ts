import { commitEvery, createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import handler from './handler.ts'

const processor = createProcessor({
  ...connection,
  topics: [topic],
  handler,
  // Ledger entries, dead letters and offsets are committed together, or not at all.
  delivery: 'exactly-once',
  // A reader with isolation.level=read_committed sees entries only after a commit, so this sets the latency.
  commit: commitEvery({ ms: 100 }),
  deadLetter: { topic: `${topic}.dlt` },
})
await processor.run({ signal: stopSignal() })
