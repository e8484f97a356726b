import { constants } from 'node:os'

/**
 * Aborts on SIGINT, SIGTERM or SIGHUP, and when the reader of stdout has gone.
 * A SIGINT or SIGTERM that follows another ends the process at once, with the shell's usual code.
 */
export function stopSignal(): AbortSignal {
  const controller = new AbortController()
  let firstAt = 0
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      // Under npm or npx, one Ctrl-C arrives twice: from the terminal, and passed on by the parent.
      if (firstAt > 0 && performance.now() - firstAt > 250) process.exit(128 + constants.signals[name])
      firstAt ||= performance.now()
      controller.abort()
    })
  }
  process.on('SIGHUP', () => controller.abort())
  process.stdout.on('error', () => controller.abort())
  return controller.signal
}

/** Runs a job that has an end. Stopped before it, the command exits 130, so that `… && next` does not go on. */
export async function runToEnd(job: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const signal = stopSignal()
  await job(signal)
  if (signal.aborted) process.exitCode = 128 + constants.signals.SIGINT
}
