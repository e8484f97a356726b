import { setTimeout as sleep } from 'node:timers/promises'

export interface UntilOptions {
  timeoutMs?: number
  intervalMs?: number
  /** What the failure says was awaited; the condition's source by default. */
  what?: string
}

/** Polls until `condition` gives something truthy, and returns that. An error from it ends the wait. */
export async function until<T>(
  condition: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 20, what = String(condition) }: UntilOptions = {},
): Promise<Exclude<NonNullable<T>, false>> {
  const timeout = new Error(`Waited ${timeoutMs} ms for: ${what}`) // made here, so that its stack names the caller
  const deadline = performance.now() + timeoutMs
  for (;;) {
    const result = await condition()
    if (result) return result as Exclude<NonNullable<T>, false>
    if (performance.now() > deadline) throw timeout
    await sleep(intervalMs)
  }
}
