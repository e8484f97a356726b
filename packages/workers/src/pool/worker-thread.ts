import { MessageChannel, type ResourceLimits } from 'node:worker_threads'
import { HeddleError, messageOf } from '@heddle/core/errors'
import { Piscina } from 'piscina'
import { PortLink } from '../protocol/link.ts'
import type { MainApi, ThreadStart, WorkerApi } from '../protocol/messages.ts'
import { type Thread, utilizationMeter } from './thread.ts'

/** Beside this file once built, and with this file's extension. */
function threadFile(): string {
  const here = import.meta.url
  return new URL(here.endsWith('.ts') ? '../thread/heddle-thread.ts' : './heddle-thread.js', here).href
}

/** A pool of one, because `piscina.run` cannot name a thread and key order must. */
export function startWorkerThread(
  start: Omit<ThreadStart, 'port'>,
  main: MainApi,
  resourceLimits: ResourceLimits,
): Thread {
  const pool = new Piscina({
    filename: threadFile(),
    minThreads: 1,
    maxThreads: 1,
    // The default blocks an idle thread's event loop, and with it the user's timers and keep-alives.
    atomics: 'disabled',
    recordTiming: false,
    resourceLimits,
  })
  const worker = pool.threads[0]!
  const { port1, port2 } = new MessageChannel()
  const link = new PortLink<WorkerApi>(port1, () => main)
  let cause: Error | undefined
  const kill = (reason: Error): void => {
    cause ??= reason
    // Also ends the replacement that piscina starts by itself.
    pool.destroy().catch(() => {})
  }
  const died = (why: string, options?: ErrorOptions): Error =>
    new HeddleError('HEDDLE_THREAD_DIED', `Thread ${start.thread} ${why}`, options)
  worker.prependOnceListener('error', (error) => {
    const reason = died(`died of an uncaught error: ${messageOf(error)}`, { cause: error })
    kill(Object.assign(reason, { stack: (error as Error | undefined)?.stack ?? reason.stack }))
  })
  // Piscina fails the task before the thread has exited, so only the thread's own event will do.
  const ended = new Promise<Error>((resolve) => {
    worker.prependOnceListener('exit', (code) => {
      kill(died(`exited with code ${code}.`))
      link.close(cause!)
      resolve(cause!)
    })
  })
  pool.on('error', () => {})
  pool.run({ ...start, port: port2 }, { transferList: [port2] as never }).catch((error: unknown) => {
    kill(died(`could not run: ${messageOf(error)}`, { cause: error }))
  })
  const takeUtilization = utilizationMeter(() => worker.performance.eventLoopUtilization())
  return { index: start.thread, link, ended, killable: true, kill, takeUtilization }
}
