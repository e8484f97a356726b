import { directLink } from '../protocol/link.ts'
import type { MainApi, WorkerApi } from '../protocol/messages.ts'
import { Worker, type WorkerOptions } from '../thread/worker.ts'
import { type Thread, utilizationMeter } from './thread.ts'

/** Runs the threads' code on the main thread. */
export function startInline(options: WorkerOptions, main: MainApi): Thread {
  const worker = new Worker(
    options,
    directLink(() => main),
  )
  const ended = Promise.withResolvers<Error>()
  return {
    index: options.thread,
    link: directLink<WorkerApi>(() => worker),
    ended: ended.promise,
    killable: false,
    kill: ended.resolve,
    takeUtilization: utilizationMeter(() => performance.eventLoopUtilization()),
  }
}
