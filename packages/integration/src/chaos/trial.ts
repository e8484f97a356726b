import { existsSync } from 'node:fs'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { settlesWithin } from '@heddle/core/waits'
import { checkHistory, type Guarantees, type HistoryReport, HistoryWriter, readHistory } from '@heddle/testing'
import type { ClusterClient } from '../cluster-client.ts'
import { until } from '../until.ts'
import type { MemberBuild } from './build-member.ts'
import { type MemberSettings, markOf, type RecordedConfig, type Step } from './member/messages.ts'
import { MemberProcess } from './member-process.ts'
import { type Output, readOutputs } from './read-outputs.ts'
import { repeat } from './repeat.ts'

const LOAD_TICK_MS = 100
const KEYS_PER_PARTITION = 5
const AT_MOST_ONCE_WINDOW = 10

export interface TrialOptions extends Pick<Guarantees, 'ordering' | 'delivery'> {
  readonly client: ClusterClient
  readonly build: MemberBuild
  readonly partitions: number
  /** Whether handlers emit an output for each input. */
  readonly emits?: boolean
  readonly member?: MemberOptions
}

export type MemberOptions = Partial<MemberSettings['options']> &
  Partial<Pick<MemberSettings, 'handler' | 'commitEveryMs'>> &
  Pick<RecordedConfig, 'plant'>

export type PlacedStep = Omit<Step, 'id'> & { readonly key?: string; readonly partition?: number }

export interface Verdict extends HistoryReport {
  /** Read by the Java client with `read_committed`. */
  readonly outputs: number
  readonly deadLetters: Output['origin'][]
  /** Dead letters of records that never ran, or that never misbehaved and were owed a retry. The checker passes them. */
  readonly wronglyBlamed: number
  /** The violations and the wrong blame, in words. `ok` means that there are none. */
  readonly problems: string[]
}

/** A topic, a group of member processes that consume it, and the history of what they did. */
export class Trial implements AsyncDisposable {
  readonly options: TrialOptions
  readonly directory: string
  readonly topic: string
  readonly outputTopic: string
  readonly deadLetterTopic: string
  readonly groupId: string
  /** All that were ever started. */
  readonly members: MemberProcess[] = []
  partitions: number
  /** As last seen, by partition. */
  committed: bigint[] = []
  /** Keeps the history and the members' logs after the end. */
  keep = false
  readonly #history: HistoryWriter
  #stopLoad = async (): Promise<void> => {}
  #stopWatching = async (): Promise<void> => {}
  #records = 0

  static async start(options: TrialOptions): Promise<Trial> {
    const trial = new Trial(options, await mkdtemp(join(tmpdir(), 'heddle-trial-')))
    const { client, partitions } = options
    await Promise.all([
      client.createTopic(partitions, {}, trial.topic),
      client.createTopic(3, {}, trial.outputTopic),
      client.createTopic(1, {}, trial.deadLetterTopic),
    ])
    trial.#stopWatching = repeat(200, () => trial.#watchCommits())
    return trial
  }

  private constructor(options: TrialOptions, directory: string) {
    this.options = options
    this.directory = directory
    this.partitions = options.partitions
    this.topic = this.groupId = options.client.name('trial')
    this.outputTopic = `${this.topic}.out`
    this.deadLetterTopic = `${this.topic}.dlt`
    this.#history = new HistoryWriter(directory, { buffered: true })
  }

  get living(): MemberProcess[] {
    return this.members.filter((member) => member.child.running && !member.dismissed)
  }

  join(overrides: MemberOptions = {}): MemberProcess {
    const { client, build, ordering, delivery, emits, member: common } = this.options
    const { handler = 'recorded', commitEveryMs, plant, ...options } = { ...common, ...overrides }
    const [name, directory] = [`member-${this.members.length + 1}`, this.directory]
    const handlerConfig: RecordedConfig = {
      name,
      directory,
      plant,
      outputTopic: emits ? this.outputTopic : undefined,
    }
    const member = new MemberProcess(build, {
      ...{ name, directory, handler, commitEveryMs },
      options: {
        ...{ brokers: client.brokers, groupId: this.groupId, topics: [this.topic], ordering, delivery, handlerConfig },
        threads: 2,
        deadLetter: { topic: this.deadLetterTopic },
        atMostOnceWindow: AT_MOST_ONCE_WINDOW,
        ...options,
        retry: { maxAttempts: 3, initialDelayMs: 20, ...options.retry },
        kafka: {
          'client.id': name,
          ...(common?.kafka?.['group.protocol'] !== 'consumer' && { 'heartbeat.interval.ms': 200 }),
          ...common?.kafka,
          ...overrides.kafka,
        },
      },
    })
    void member.child.exited.then(({ signal }) => signal && this.#history.crashed(name))
    this.members.push(member)
    return member
  }

  /** Returns the ids of the steps. Those that name no place are spread over all partitions and a few keys of each. */
  async produce(steps: readonly PlacedStep[]): Promise<string[]> {
    const ids: string[] = []
    const records = steps.map(({ key, partition, ...step }) => {
      const number = this.#records++
      const lane = number % (this.partitions * KEYS_PER_PARTITION)
      ids.push(`r${number}`)
      const value = JSON.stringify({ id: ids.at(-1), ...step })
      return { key: key ?? `k${lane}`, partition: partition ?? lane % this.partitions, value }
    })
    await this.options.client.produce(this.topic, records)
    return ids
  }

  /** Handlers wait for up to `maxWaitMs`, so that a fault finds work in flight, and keys overtake each other. */
  startLoad(perSecond: number, maxWaitMs = 20): void {
    const length = (perSecond * LOAD_TICK_MS) / 1000
    const step = (_: unknown, index: number): PlacedStep => ({ waitMs: ((this.#records + index) * 7919) % maxWaitMs })
    this.#stopLoad = repeat(LOAD_TICK_MS, () => this.produce(Array.from({ length }, step)))
  }

  hasStruck(id: string): boolean {
    return existsSync(join(this.directory, markOf(id)))
  }

  open(gate: string): Promise<void> {
    return writeFile(join(this.directory, gate), '')
  }

  /** Under load, waits until the commit of every partition has passed all that was committed before the call. */
  async untilProgress(timeoutMs = 45_000): Promise<void> {
    const before = this.committed
    await this.#untilEach((partition) => (this.committed[partition] ?? -1n) > (before[partition] ?? 0n), timeoutMs)
  }

  /** Ends the load, and waits until the living members have finished and committed all of it. */
  async drain(timeoutMs = 45_000): Promise<void> {
    await this.#stopLoad()
    const ends = await this.options.client.endOffsets(this.topic)
    const finished = new Map<number, bigint>()
    const isDone = (partition: number): boolean =>
      [this.committed[partition], finished.get(partition)].every(
        (offset = -1n) => ends[partition] === 0n || offset >= ends[partition]!,
      )
    // At most once, commits reach the end before the handlers do.
    await this.#untilEach(isDone, timeoutMs, async () => {
      for (const member of this.living) {
        for (const each of (await member.report())?.partitions ?? []) {
          finished.set(each.partition, BigInt(each.finished ?? -1))
        }
      }
    })
  }

  /** Stops the members, reads every topic back and checks the history. */
  async judge(guarantees: Partial<Guarantees> = {}, read?: readonly Output[]): Promise<Verdict> {
    const { client, ordering, delivery, emits = false } = this.options
    const { topic } = this
    await Promise.all(this.living.map((member) => member.stop()))
    await this.#stopWatching()
    await this.#watchCommits()
    const guilty = new Set<string>()
    const nameOf = (place: { partition: number; offset: bigint | string }): string =>
      `${place.partition} ${place.offset}`
    for (const record of await client.readTopic(topic)) {
      this.#history.produced({ topic, ...record })
      if (record.value!.includes('misdeed')) guilty.add(nameOf(record))
    }
    const written = read ?? (await this.#readWritten())
    const outputs = written.filter((each) => each.topic === this.outputTopic)
    const letters = written.filter((each) => each.topic === this.deadLetterTopic)
    for (const { origin } of letters) this.#history.deadLettered({ topic, ...origin })
    // A dead letter counts as its input's one output.
    for (const each of [...outputs, ...letters]) {
      this.#history.output({ topic, ...each.origin }, { sink: `${each.topic}-${each.partition}` })
    }
    this.#history.flush()
    const events = await readHistory(this.directory)
    const report = checkHistory(events, {
      ordering,
      delivery,
      expectsOutputs: emits && delivery !== 'at-most-once',
      maxLostPerCrash: AT_MOST_ONCE_WINDOW,
      ...guarantees,
    })
    const deadLetters = letters.map(({ origin }) => origin)
    const started = new Set(events.filter((event) => event.type === 'started').map(nameOf))
    // At most once, a failure that is no fault of the record is not retried either.
    const hadCause = (name: string): boolean => started.has(name) && (guilty.has(name) || delivery === 'at-most-once')
    const wronglyBlamed = deadLetters.filter((origin) => !hadCause(nameOf(origin))).length
    const problems = report.violations.map(({ check, message }) => `${check}: ${message}`)
    if (wronglyBlamed > 0) problems.push(`${wronglyBlamed} records were dead-lettered without cause.`)
    return { ...report, ok: problems.length === 0, outputs: outputs.length, deadLetters, wronglyBlamed, problems }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A broker's death can hang the client's last request.
    const loopsEnded = settlesWithin(30_000, Promise.all([this.#stopLoad(), this.#stopWatching()]))
    await Promise.all([loopsEnded, ...this.members.map((member) => member.kill())])
    this.#history.close()
    if (!this.keep) await rm(this.directory, { recursive: true, force: true })
  }

  async #readWritten(): Promise<Output[]> {
    const { client } = this.options
    const topics = [this.outputTopic, this.deadLetterTopic]
    const ends = await Array.fromAsync(topics, (topic) => client.endOffsets(topic))
    // Empty topics are not worth a JVM.
    return ends.flat().every((end) => end === 0n) ? [] : readOutputs(client.brokers, topics)
  }

  async #watchCommits(): Promise<void> {
    const { topic } = this
    const offsets = await this.options.client.committed(this.groupId, topic)
    // A partition that is answered with an error reads as -1.
    this.committed = offsets.map((offset, partition) => {
      const before = this.committed[partition] ?? -1n
      if (offset >= 0n && offset !== before) this.#history.committed({ topic, partition, offset })
      return offset < 0n ? before : offset
    })
  }

  async #untilEach(isDone: (partition: number) => boolean, timeoutMs: number, look?: () => unknown): Promise<void> {
    const behind = (): number[] => [...Array(this.partitions).keys()].filter((partition) => !isDone(partition))
    const allDone = async (): Promise<boolean> => {
      await look?.()
      return behind().length === 0
    }
    await until(allDone, { timeoutMs, intervalMs: 100 }).catch(async () => {
      const reports = await Promise.all(
        this.living.map(async (member) => `${member.name}: ${JSON.stringify(await member.report())}`),
      )
      const stall = `Partitions ${behind()} stalled for ${timeoutMs} ms, with commits at ${this.committed}.`
      throw new Error([stall, ...reports].join('\n'))
    })
  }
}
