import { commitAfterEachChunk, commitEvery, commitManually } from '../../src/commit/commit-policy.ts'
import type { AnyHandler } from '../../src/handler/handler.ts'
import type { ProcessorOptions, TuningOptions } from '../../src/options.ts'
import { createProcessor, type Processor } from '../../src/processor.ts'
import type { FakeSource } from './fakes/fake-source.ts'
import type { FakeThread } from './fakes/fake-thread.ts'
import { DEAD_LETTERS, INPUT } from './input.ts'
import { MAX_ATTEMPTS } from './scenario.ts'
import { scriptedHandler, TIMEOUT_MS } from './scripted-handler.ts'
import { Actor } from './time/timeline.ts'
import type { World } from './world.ts'

/** A lower limit has this long to reach every thread, a blocked one included. */
const TUNING_MS = 300

const policies = {
  'every 20 ms': commitEvery({ ms: 20 }),
  'every record': commitEvery({ records: 1, ms: 100 }),
  'each chunk, sync': commitAfterEachChunk({ mode: 'sync' }),
  manually: commitManually(),
}

/** One process, with the real processor in it. */
export class Member {
  readonly world: World
  readonly seat: number
  readonly name: string
  readonly main: Actor
  readonly handler: AnyHandler
  readonly threads: FakeThread[] = []
  readonly paused = new Set<number>()
  source!: FakeSource
  processor: Processor | undefined
  state: 'running' | 'stopping' | 'ended' = 'running'
  /** Until then no output or dead letter can leave it, outside transactions. */
  cutOffUntil = 0
  readonly #limits: { concurrency: number; until: number }[]

  constructor(world: World, seat: number, untilEnd = false) {
    this.world = world
    this.seat = seat
    this.name = `member ${world.members.length}`
    this.main = new Actor(world.timeline)
    this.handler = scriptedHandler(this)
    this.#limits = [{ concurrency: world.scenario.concurrency, until: Infinity }]
    if (untilEnd) this.state = 'stopping'
    this.main.after(0, () => this.#run(untilEnd))
  }

  get allowedConcurrency() {
    const { now } = this.world.timeline
    return Math.max(...this.#limits.filter(({ until }) => until >= now).map(({ concurrency }) => concurrency))
  }

  /** Does it on the process's main thread. */
  tell(action: (processor: Processor) => void) {
    this.main.later(0, () => this.state !== 'ended' && action(this.processor!))
  }

  tune(changes: TuningOptions & { concurrency: number }) {
    this.tell((processor) => {
      this.#limits.at(-1)!.until = this.world.timeline.now + TUNING_MS
      this.#limits.push({ concurrency: changes.concurrency, until: Infinity })
      processor.tune(changes)
    })
  }

  stop() {
    if (this.state === 'running') this.state = 'stopping'
    // `run` reports a failure too.
    this.tell((processor) => processor.stop().catch(() => {}))
  }

  crash() {
    this.main.kill()
    this.state = 'ended'
    this.world.cluster.after(20, () => this.source && this.world.group.remove(this.source))
  }

  async #run(untilEnd: boolean) {
    const { history, scenario } = this.world
    this.processor = createProcessor(this.#options())
    await this.processor.run({ untilEnd }).catch((error) => {
      const excusable = scenario.harsh && error.code === 'HEDDLE_UNCLEAN_STOP'
      history.check(excusable, 'the processor does not fail', error.message)
    })
    history.check(this.state === 'stopping', 'the processor runs until it is stopped')
    this.state = 'ended'
  }

  #options(): ProcessorOptions {
    const { scenario, history } = this.world
    const { threads, ordering, delivery, concurrency, maxBufferedBytes, atMostOnceWindow, drainTimeoutMs } = scenario
    const log = (_fields: object, message?: string) => history.note(`${this.name}: ${message}`)
    return {
      ...{ threads, ordering, delivery, concurrency, maxBufferedBytes, atMostOnceWindow, drainTimeoutMs },
      brokers: ['localhost:9092'],
      groupId: 'simulated',
      topics: [INPUT],
      // The fake threads take the handler from the member, and load no file.
      handler: threads === 0 ? this.handler : import.meta.url,
      commit: policies[scenario.commit],
      batch: { maxRecords: scenario.maxRecords, maxBytes: scenario.maxBatchBytes, maxWaitMs: 5 },
      retry: { maxAttempts: MAX_ATTEMPTS, initialDelayMs: 8, maxDelayMs: 40 },
      deadLetter: scenario.givesUpBy === 'dead letter' ? { topic: DEAD_LETTERS } : undefined,
      timeoutMs: TIMEOUT_MS,
      logger: { debug: log, info: log, warn: log, error: log },
    }
  }
}
