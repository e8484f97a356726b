// A busy machine can freeze a process, a thread or the broker for 3 s.

/** For a timeout that must expire in a test, but only where the test makes it. */
export const OUTLASTS_STALL_MS = 5000

/** The same for `timeoutMs`, since a silent thread is given twice that. */
export const HANDLER_TIMEOUT_MS = 2000

/** Freezes this thread. */
export function block(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)
}
