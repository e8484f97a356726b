import { HeddleError } from '@heddle/core/errors'
import type { Thread } from '../../../src/pool/thread.ts'
import { PortLink } from '../../../src/protocol/link.ts'
import type { MainApi, ThreadStart, WorkerApi } from '../../../src/protocol/messages.ts'
import { PoolMemory } from '../../../src/protocol/pool-memory.ts'
import { Worker } from '../../../src/thread/worker.ts'
import { Actor } from '../time/timeline.ts'
import { fakeChannel } from './fake-port.ts'
import { currentMember } from './stage.ts'

/** The real `Worker` behind the real links, as an actor that can be blocked and killed. */
export class FakeThread implements Thread {
  readonly #member = currentMember()
  readonly #ended = Promise.withResolvers<Error>()
  readonly actor = new Actor(this.#member.world.timeline, this.#member.main)
  readonly ended = this.#ended.promise
  readonly killable = true
  readonly index: number
  readonly link: PortLink<WorkerApi>
  #cause: Error | undefined

  constructor(start: Omit<ThreadStart, 'port'>, main: MainApi) {
    const member = this.#member
    const [outer, inner] = fakeChannel(member.main, this.actor, () => member.world.linkMs())
    const memory = new PoolMemory(start.settings.threads, start.memory)
    const options = { ...start, memory, handlers: { all: { handler: member.handler } } }
    let worker: Worker | undefined
    const toMain: PortLink<MainApi> = new PortLink(inner, () => (worker ??= new Worker(options, toMain)))
    this.index = start.thread
    this.link = new PortLink(outer, () => main)
    member.threads[start.thread] = this
  }

  takeUtilization() {
    return 0
  }

  /** The thread goes on for a moment, as a real one does. */
  kill(reason: Error) {
    this.#cause ??= reason
    this.#member.main.later(this.#member.world.linkMs(), () => this.die())
  }

  /** The main thread hears of it a moment later. */
  die() {
    if (!this.actor.alive) return
    this.actor.kill()
    this.#cause ??= new HeddleError('HEDDLE_THREAD_DIED', `Thread ${this.index} exited.`)
    this.#member.main.after(this.#member.world.linkMs(), () => {
      this.link.close(this.#cause!)
      this.#ended.resolve(this.#cause!)
    })
  }
}

export function startWorkerThread(start: Omit<ThreadStart, 'port'>, main: MainApi) {
  return new FakeThread(start, main)
}
