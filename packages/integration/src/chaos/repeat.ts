import { setTimeout as sleep } from 'node:timers/promises'

/** Runs `action` again and again, never two at once. The function that it returns waits for the last run to end. */
export function repeat(everyMs: number, action: () => Promise<unknown>): () => Promise<void> {
  let stopped = false
  const loop = (async () => {
    // A request may fail while a broker is down; the next run makes up for it.
    while (!stopped) await Promise.all([action().catch(() => {}), sleep(everyMs)])
  })()
  return () => {
    stopped = true
    return loop
  }
}
