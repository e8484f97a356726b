import { PortLink } from '../protocol/link.ts'
import type { MainApi, ThreadStart } from '../protocol/messages.ts'
import { PoolMemory } from '../protocol/pool-memory.ts'
import { flushTelemetry } from '../protocol/telemetry-sdk.ts'
import { markHeddleThread } from '../protocol/thread-mark.ts'
import { Worker } from './worker.ts'

class ThreadWorker extends Worker {
  override async close(): Promise<void> {
    await super.close()
    await Promise.allSettled([flushTelemetry(), flushTelemetryLogs()])
    // A thread's console output travels through the main thread, and is lost if the thread ends first.
    await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))))
  }
}

interface LogsProvider {
  forceFlush?(): Promise<void>
}

/** The bundled API predates logs, so their provider is read from where API 1.10, or `api-logs` before it, keeps it. */
async function flushTelemetryLogs(): Promise<void> {
  const registered = (key: string): unknown => Reflect.get(globalThis, Symbol.for(key))
  const api = registered('opentelemetry.js.api.1') as { logs?: LogsProvider } | undefined
  const apiLogs = registered('io.opentelemetry.js.api.logs') as ((version: 1) => LogsProvider) | undefined
  await (api?.logs ?? apiLogs?.(1))?.forceFlush?.()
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
