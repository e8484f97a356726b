import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { stopSignal } from '../environment.ts'

// Each thread is a member of the group, with its own connections. Threads beyond the partition count sit idle, and one
// that blocks misses its heartbeats. A processor has neither limit.
const threads = [1, 2].map(() => new Worker(new URL('./thread.ts', import.meta.url)))

stopSignal().addEventListener('abort', () => {
  for (const thread of threads) thread.postMessage('stop')
})
await Promise.all(threads.map((thread) => once(thread, 'exit')))
