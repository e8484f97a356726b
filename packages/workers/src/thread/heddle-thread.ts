import { PortLink } from '../protocol/link.ts'
import type { MainApi, ThreadStart } from '../protocol/messages.ts'
import { PoolMemory } from '../protocol/pool-memory.ts'
import { flushTelemetry } from '../protocol/telemetry-sdk.ts'
import { markHeddleThread } from '../protocol/thread-mark.ts'
import { Worker } from './worker.ts'

class ThreadWorker extends Worker {
  override async close(): Promise<void> {
    await super.close()
    await flushTelemetry()
    // A thread's console output travels through the main thread, and is lost if the thread ends first.
    await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))))
  }
}

/** A thread's one piscina task. It never returns: work comes over the port, and the pool ends the thread. */
export default function serve({ port, memory, ...options }: ThreadStart): Promise<never> {
  markHeddleThread()
  const main = new PortLink<MainApi>(port, () => worker)
  const worker: Worker = new ThreadWorker(
    { ...options, memory: new PoolMemory(options.settings.threads, memory) },
    main,
  )
  return new Promise(() => {})
}
