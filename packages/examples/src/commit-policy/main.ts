import { setTimeout as sleep } from 'node:timers/promises'
import { createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import { commitAfterBursts } from './commit-after-bursts.ts'

const processor = createProcessor({
  ...connection,
  topics: [topic],
  handler: { handle: () => sleep(10) },
  commit: commitAfterBursts({ quietMs: 1000, maxMs: 30_000 }),
})
processor.on('commit', (offsets) => {
  for (const { partition, offset } of offsets) console.log(JSON.stringify({ partition, committed: `${offset}` }))
})
await processor.run({ signal: stopSignal() })
