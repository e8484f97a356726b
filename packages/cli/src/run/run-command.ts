import { createLogger } from '@heddle/core/config/default-logger'
import { createProcessor } from '@heddle/workers'
import { moduleUrl } from '@heddle/workers/plan'
import type { ProcessorStatus } from '@heddle/workers/status/processor-status'
import { preload } from '@heddle/workers/thread/load-handler'
import { count, counted, duration, print, toJson } from '../terminal/format.ts'
import { type RunFlags, runOptions } from './run-options.ts'

export async function runCommand(handlerFile: string | undefined, flags: RunFlags, signal: AbortSignal): Promise<void> {
  const options = await runOptions(handlerFile, flags)
  const logger = options.logger ?? createLogger()
  const processor = createProcessor({ ...options, logger })
  // Metrics are reported from this thread, which has no program of the user's to start their telemetry SDK.
  await preload((options.preload ?? []).map(moduleUrl))

  if (flags.statusPort !== undefined) {
    const { serveStatus } = await import('../status/serve-status.ts')
    const { url } = await serveStatus(processor, { port: flags.statusPort, host: flags.statusHost })
    logger.info({ url }, `The status page is at ${url}`)
  }

  const area = process.stderr.isTTY ? (await import('./progress.ts')).showProgress(processor) : undefined
  try {
    await processor.run({ signal, untilEnd: flags.untilEnd })
  } finally {
    area?.stop()
  }
  const status = processor.status()
  const interrupted = flags.untilEnd && signal.aborted
  if (flags.json) print(toJson({ ...status.totals, seconds: status.uptimeMs / 1000, interrupted }))
  else print(`${summary(status)}${interrupted ? ' Interrupted: run it again for the rest.' : ''}`)
}

function summary({ totals, uptimeMs }: ProcessorStatus): string {
  const parts = [
    `Handled ${counted(totals.handled, 'record')} in ${duration(uptimeMs)}`,
    totals.emitted > 0 && `emitted ${count(totals.emitted)}`,
    totals.deadLetters > 0 && `dead-lettered ${count(totals.deadLetters)}`,
    totals.skipped > 0 && `skipped ${count(totals.skipped)}`,
    totals.lost > 0 && `lost ${count(totals.lost)}`,
  ]
  return `${parts.filter(Boolean).join(', ')}.`
}
