import { once } from 'node:events'
import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { HistoryWriter } from '@heddle/testing/history/history-writer'
import type { KafkaRecord, OutputRecord, SetupContext } from 'heddle/handler'
import { block } from '../../stalls.ts'
import { type Misdeed, markOf, type RecordedConfig, type Step } from './messages.ts'

export type StepRecord = KafkaRecord<Buffer | null, Step | null>

const never = (): Promise<never> => new Promise(() => {})

const commit: Record<Misdeed, (signal: AbortSignal) => unknown> = {
  throw: () => {
    throw new Error('Planned failure')
  },
  reject: () => sleep(20).then(() => Promise.reject(undefined)),
  'wait-for-signal': (signal) => signal.aborted || once(signal, 'abort'),
  'never-settle': never,
  // Blocks the thread as a loop would, without taking a core from the brokers.
  spin: () => block(Infinity),
  exit: () => process.exit(1),
  uncaught: () => {
    setImmediate(() => {
      throw new Error('Planned crash')
    })
    return never()
  },
  'allocate-slowly': () => {
    for (const kept = []; ;) kept.push(new Array(10_000).fill(kept.length))
  },
  'allocate-at-once': () => {
    for (const kept = []; ;) kept.push(new Array(30_000_000).fill(0.5))
  },
}

/** Does what records say, in one thread, and writes each call to the history. */
export class Performer {
  readonly #config: RecordedConfig
  readonly #history: HistoryWriter

  constructor({ config, defer }: SetupContext<RecordedConfig>) {
    this.#config = config
    this.#history = new HistoryWriter(config.directory, { member: config.name })
    defer(() => this.#history.close())
  }

  async perform(
    records: readonly StepRecord[],
    given: AbortSignal,
    emit: (output: OutputRecord, source: StepRecord) => void,
  ): Promise<void> {
    const { outputTopic: topic, plant } = this.#config
    const signal = plant === 'ignores-abort' ? new AbortController().signal : given
    const work = this.#history.handle(records, async () => {
      for (const record of records) {
        await this.#obey(record.value!, signal)
        if (topic) emit({ topic, key: record.key, value: `${record.partition} ${record.offset}` }, record)
      }
      // The processor counts an aborted call as failed, however it ends.
      signal.throwIfAborted()
    })
    if (plant !== 'returns-early') await work
  }

  async #obey({ id, waitMs, gate, misdeed, always }: Step, signal: AbortSignal): Promise<void> {
    const { directory } = this.#config
    if (waitMs) await sleep(waitMs)
    while (gate && !existsSync(join(directory, gate))) await sleep(20, undefined, { signal })
    const mark = join(directory, markOf(id))
    if (!misdeed || (!always && existsSync(mark))) return
    appendFileSync(mark, '')
    await commit[misdeed](signal)
  }
}
