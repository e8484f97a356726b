export function partition(number, fields = {}) {
  return {
    topic: 'orders',
    partition: number,
    activity: 'working',
    committed: 90n,
    finished: 100n,
    end: 150n,
    lag: 50,
    bufferedBytes: 4096,
    ...fields,
  }
}

export function blocked(number, message, offset = 100n) {
  const error = { name: 'TypeError', code: 'E_TOTAL', message, stack: `TypeError: ${message}\n    at handle` }
  return partition(number, {
    activity: 'blocked',
    blocking: { offset, attempts: 5, since: Date.now() - 90_000, error },
  })
}

/** A processor whose status and health are whatever the test puts in `now` and `well`. */
export function fakeProcessor(status = {}, health = {}) {
  const counters = 'emitted retries deadLetters skipped lost commits commitFailures rebalances threadRestarts'
  return {
    now: {
      state: 'running',
      groupId: 'billing',
      group: { state: 'stable', generation: 3, memberId: 'm-1', protocol: 'cooperative-sticky' },
      ordering: 'partition',
      delivery: 'at-least-once',
      concurrency: 100,
      uptimeMs: 5000,
      totals: { handled: 1000, ...Object.fromEntries(counters.split(' ').map((name) => [name, 0])) },
      lag: 50,
      bufferedBytes: 4096,
      maxBufferedBytes: 2 ** 26,
      handlerTime: { buckets: [{ upToSeconds: 0.01, count: 7 }], count: 10, sumSeconds: 0.5 },
      partitions: [partition(0)],
      threads: [{ thread: 0, state: 'running', inFlight: 2, utilization: 0.42, handled: 1000, restarts: 0 }],
      rebalances: [
        { at: Date.now(), kind: 'assigned', generation: 3, partitions: [partition(0)], durationMs: 4, repeats: 0 },
      ],
      ...status,
    },
    well: { live: true, ready: true, activity: 'working', problems: [], ...health },
    status() {
      return this.now
    },
    health() {
      return this.well
    },
  }
}
