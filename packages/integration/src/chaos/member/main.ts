// One processor in a process of its own. SIGTERM stops it cleanly, after which it must exit unaided.
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { HistoryWriter } from '@heddle/testing/history/history-writer'
import { commitEvery, createProcessor, type Processor } from 'heddle'
import { destination, pino } from 'pino'
import type { MemberReport, MemberSettings } from './messages.ts'

const { name, directory, handler, options, commitEveryMs }: MemberSettings = JSON.parse(process.argv[2]!)
const history = new HistoryWriter(directory, { member: name })
const processor = createProcessor({
  ...options,
  handler: new URL(`./${handler}.js`, import.meta.url),
  commit: commitEveryMs === undefined ? undefined : commitEvery({ ms: commitEveryMs }),
  rebalance: history.rebalance,
  logger: pino({ level: 'debug', base: { name } }, destination({ dest: join(directory, `${name}.log`), sync: true })),
})

// Only trouble that the processor owns up to excuses repeats, or losses under at-most-once.
let lastCommitFailed = false
processor.on('commit', () => {
  lastCommitFailed = false
})
processor.on('commitFailed', () => {
  lastCommitFailed = true
})
processor.on('threadRestart', () => history.crashed())
processor.on('rebalance', ({ kind, partitions, repeats }) => {
  if (kind === 'lost' || (kind === 'revoked' && (repeats > 0 || lastCommitFailed)))
    history.rebalance.onPartitionsLost(partitions)
})

function report(processor: Processor): MemberReport {
  const { state, group, totals, lag, bufferedBytes, waitingFor, partitions } = processor.status()
  const { user, system } = process.cpuUsage()
  return {
    ...{ state, group, totals, lag, bufferedBytes, waitingFor },
    partitions: partitions.map(({ partition, finished, lag, waitingFor }) => ({
      partition,
      finished: finished?.toString(),
      lag,
      waitingFor,
    })),
    rssBytes: process.memoryUsage.rss(),
    cpuMs: (user + system) / 1000,
  }
}

const stopping = new AbortController()
process.on('SIGTERM', () => stopping.abort())
processor.on('state', (state) => console.log(state))
createInterface({ input: process.stdin }).on('line', () => console.log(JSON.stringify(report(processor))))
processor
  .run({ signal: stopping.signal })
  .catch((error: Error & { code?: string }) => {
    console.error(`${error.code}: ${error.message}`)
    process.exitCode = 1
  })
  .finally(() => process.stdin.destroy())
