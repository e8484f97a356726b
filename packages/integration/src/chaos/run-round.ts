import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '@heddle/core/errors'
import { ClusterClient } from '../cluster-client.ts'
import { type KafkaCluster, startKafka } from '../kafka/cluster.ts'
import { FaultProxy } from '../proxy/fault-proxy.ts'
import type { MemberBuild } from './build-member.ts'
import { addMember, injections, SESSION_MS, type Target } from './faults.ts'
import { readOutputs } from './read-outputs.ts'
import { type Combination, Dice, type FaultKind, type PlannedFault, type Round } from './schedule.ts'
import { Trial, type Verdict } from './trial.ts'

const RECORDS_PER_SECOND = 100

export interface RoundOptions {
  readonly kafka: KafkaCluster
  readonly build: MemberBuild
  /** The time from one fault to the next. */
  readonly gapMs: number
  readonly say: (line: string) => void
}

export interface Outcome {
  readonly combination: Combination
  /** Only those that took place: a poisoned record that at-most-once lost, say, is left out. */
  readonly faults: FaultKind[]
  readonly verdict: Verdict
  readonly stalls: number
  /** Every broken promise in words, stalls and members that failed included. Empty for a pass. */
  readonly problems: string[]
}

/** The data stays in `directory`, if one is given. */
export function startChaosKafka(directory?: string): Promise<KafkaCluster> {
  return startKafka({ nodes: 3, directory, properties: { 'group.consumer.session.timeout.ms': SESSION_MS } })
}

/** A group under attack, and what has come of it so far. */
class Front implements Target {
  readonly combination: Combination
  readonly trial: Trial
  readonly proxy: FaultProxy
  readonly kafka: KafkaCluster
  readonly injected: { kind: FaultKind; tookPlace: () => boolean }[] = []
  readonly problems: string[] = []
  stalls = 0

  constructor({ combination, trial, proxy, kafka }: Target) {
    this.combination = combination
    this.trial = trial
    this.proxy = proxy
    this.kafka = kafka
  }

  readonly note = (error: unknown): void => void this.problems.push(messageOf(error))

  readonly noteStall = (error: unknown): void => {
    this.stalls++
    this.note(error)
  }

  async inject({ kind, seed }: PlannedFault): Promise<void> {
    await injections[kind](this, new Dice(seed)).then(
      (tookPlace = () => true) => this.injected.push({ kind, tookPlace }),
      this.note,
    )
  }

  async stopMembers(): Promise<void> {
    for (const { name, dismissed, child } of this.trial.members) {
      if (!dismissed && !child.running) this.problems.push(`${name} ended by itself: ${child.stderr.trim()}`)
    }
    await Promise.all(this.trial.living.map((member) => member.stop().catch(this.note)))
  }

  /** What went wrong so far, and where to look. */
  get account(): string[] {
    return [...this.problems, `The history and the members' logs are in ${this.trial.directory}`]
  }

  outcome(verdict: Verdict): Outcome {
    this.problems.push(...verdict.problems)
    this.trial.keep = this.problems.length > 0
    const problems = this.trial.keep ? this.account : []
    const faults = this.injected.filter(({ tookPlace }) => tookPlace()).map(({ kind }) => kind)
    return { combination: this.combination, faults, verdict, stalls: this.stalls, problems }
  }
}

async function openFront(
  combination: Combination,
  dice: Dice,
  { kafka, build }: RoundOptions,
  cleanup: AsyncDisposableStack,
): Promise<Front> {
  const proxy = cleanup.use(await FaultProxy.start(kafka.brokers))
  const client = cleanup.use(new ClusterClient(kafka.brokers))
  const classic = {
    'session.timeout.ms': SESSION_MS,
    'partition.assignment.strategy': dice.pick(['cooperative-sticky', 'cooperative-sticky', 'range']),
  }
  const trial = await Trial.start({
    ...combination,
    client,
    build,
    partitions: 6,
    emits: true,
    member: {
      brokers: proxy.brokers,
      timeoutMs: 1000,
      drainTimeoutMs: 5000,
      batch: { maxRecords: 10 },
      kafka: {
        'group.protocol': combination.protocol,
        ...(combination.protocol === 'classic' && classic),
        'metadata.max.age.ms': 2000,
        'transaction.timeout.ms': SESSION_MS,
      },
    },
  })
  cleanup.defer(async () => {
    // Each partition that stays would slow every later restart of a broker.
    const topics = [trial.topic, trial.outputTopic, trial.deadLetterTopic]
    if (!trial.keep) await client.admin.deleteTopics({ topics }).catch(() => {})
  })
  cleanup.use(trial)
  const front = new Front({ combination, trial, proxy, kafka })
  addMember(front, dice)
  addMember(front, dice)
  trial.startLoad(RECORDS_PER_SECOND)
  return front
}

export async function runRound({ number, combinations, waves }: Round, options: RoundOptions): Promise<Outcome[]> {
  const { kafka, gapMs, say } = options
  await using cleanup = new AsyncDisposableStack()
  const fronts: Front[] = []
  const onAll = (action: (front: Front) => Promise<unknown>): Promise<unknown> => Promise.all(fronts.map(action))
  const recover = (): Promise<unknown> => onAll(({ trial, noteStall }) => trial.untilProgress().catch(noteStall))
  try {
    const dice = new Dice(waves[0]![0]!.seed)
    for (const combination of combinations) fronts.push(await openFront(combination, dice, options, cleanup))
    await recover()
    for (const [index, wave] of waves.entries()) {
      say(`Round ${number}, wave ${index + 1} of ${waves.length}`)
      const underWay: Promise<void>[] = []
      for (const fault of wave) {
        underWay.push(fronts[fault.target]!.inject(fault))
        await sleep(gapMs)
      }
      await Promise.all(underWay)
      if (index < waves.length - 1) await recover()
    }
    say(`Round ${number}, drain and check`)
    await onAll(async ({ trial, noteStall }) => {
      await Promise.all(trial.living.map((member) => member.untilJoined().catch(noteStall)))
      await trial.drain().catch(noteStall)
    })
    await onAll((front) => front.stopMembers())
    const topics = fronts.flatMap(({ trial }) => [trial.outputTopic, trial.deadLetterTopic])
    const written = await readOutputs(kafka.brokers, topics)
    return await Promise.all(fronts.map(async (front) => front.outcome(await front.trial.judge({}, written))))
  } catch (error) {
    // Reading back fails on a transaction that stayed open, say, and then the stalls and histories are the evidence.
    for (const { trial } of fronts) trial.keep = true
    throw new Error([messageOf(error), ...fronts.flatMap(({ account }) => account)].join('\n'), { cause: error })
  }
}
