import { constants } from 'node:os'

/** Aborts on the first SIGINT or SIGTERM. A second one ends the process at once, with the shell's usual code. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController()
  let firstAt = 0
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      // Under npm or npx, one Ctrl-C arrives twice: from the terminal, and passed on by the parent.
      if (controller.signal.aborted && performance.now() - firstAt > 250) process.exit(128 + constants.signals[name])
      firstAt ||= performance.now()
      controller.abort()
    })
  }
  return controller.signal
}
