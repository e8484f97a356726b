import { setTimeout as sleep } from 'node:timers/promises'
import type { Child } from '@heddle/integration/child'
import { Producer, stringSerializers } from '@platformatic/kafka'
import { now, type Outcome } from '../contestants/job.ts'
import { type Arena, collect, launch, verify } from './arena.ts'
import type { ContestantName } from './contestants.ts'
import { type Figures, percentile } from './report/results.ts'
import type { Scenario } from './scenarios.ts'

const PARTITIONS = 12
/** One record a millisecond, so a record's number is also its time. */
const WARM_UP = 3000

/** Produces 1,000 records a second to a running member, and for `join` starts a second member after the warm-up. */
export async function measureLive(arena: Arena, scenario: Scenario, name: ContestantName): Promise<Figures> {
  const { client, settings } = arena
  const joins = scenario.kind === 'join'
  const records = WARM_UP + (joins ? 10_000 : Math.round(settings.seconds * 2000))
  const topic = await client.createTopic(PARTITIONS)
  const task = {
    topic,
    groupId: client.name('bench'),
    records,
    partitions: Array.from({ length: PARTITIONS }, (_, index) => index),
  }
  const producer = new Producer({ clientId: 'bench', bootstrapBrokers: client.brokers, serializers: stringSerializers })
  /** These show how much of a record's delay is the producer's or the broker's. */
  const ackDelays: number[] = []
  const send = async (id: number): Promise<void> => {
    const sentAt = now()
    const value = JSON.stringify({ id, amount: id, sentAt })
    await producer.send({ acks: 1, messages: [{ topic, partition: id % PARTITIONS, value }] })
    if (id >= WARM_UP) ackDelays.push(now() - sentAt)
  }
  const members: Child[] = []
  try {
    await send(0)
    members.push(await launch(arena, scenario, name, task))
    await members[0]!.waitFor(/^started$/m)
    const failures: unknown[] = []
    const sends: Promise<unknown>[] = []
    for (let id = 1, startedAt = now(); id < records; id++) {
      while (now() < startedAt + id) await sleep(1)
      if (joins && id === WARM_UP) members.push(await launch(arena, scenario, name, task))
      sends.push(send(id).catch((error) => failures.push(error)))
    }
    // The producer can fall behind a broker that has just started.
    await Promise.all(sends)
    await sleep(1000)
    if (failures.length > 0) throw failures[0]
    for (const member of members) member.stdin.end()
    const outcomes = await Promise.all(members.map((member) => collect(member, 10_000)))
    verify(outcomes, records, (records * (records - 1)) / 2)
    return { ...(joins ? pauses(outcomes) : latencies(outcomes)), ackMs: percentile(ackDelays, joins ? 1 : 0.99) }
  } finally {
    await Promise.all([producer.close(), ...members.map((member) => member.kill())])
    await client.deleteTopic(topic)
  }
}

function delays(outcomes: readonly Outcome[], wanted: (partition: number) => boolean): number[] {
  const arrivals = outcomes.flatMap((outcome) => outcome.arrivals!)
  return arrivals.filter(([partition, id]) => id >= WARM_UP && wanted(partition)).map(([, , delayMs]) => delayMs)
}

function latencies(outcomes: readonly Outcome[]): Figures {
  const all = delays(outcomes, () => true)
  return { p50Ms: percentile(all, 0.5), p99Ms: percentile(all, 0.99) }
}

/** A partition paused for as long as its most delayed record waited. */
function pauses(outcomes: readonly Outcome[]): Figures {
  const moved = new Set(outcomes[1]!.arrivals!.map(([partition]) => partition))
  return {
    keptPauseMs: Math.max(...delays(outcomes, (partition) => !moved.has(partition))),
    movedPauseMs: Math.max(...delays(outcomes, (partition) => moved.has(partition))),
  }
}
