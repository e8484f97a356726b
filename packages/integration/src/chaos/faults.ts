import { setTimeout as sleep } from 'node:timers/promises'
import { settlesWithin } from '@heddle/core/waits'
import type { KafkaCluster } from '../kafka/cluster.ts'
import type { Fault, FaultProxy } from '../proxy/fault-proxy.ts'
import { until } from '../until.ts'
import { type Misdeed, misdeeds } from './member/messages.ts'
import type { MemberProcess } from './member-process.ts'
import type { Combination, Dice, FaultKind } from './schedule.ts'
import type { Trial } from './trial.ts'

export const SESSION_MS = 4000
const FEWEST_MEMBERS = 2

export interface Target {
  readonly combination: Combination
  readonly trial: Trial
  readonly proxy: FaultProxy
  readonly kafka: KafkaCluster
}

/** Settles when the fault is over, with a way to tell at the end of the round whether it took place. */
type Injection = (target: Target, dice: Dice) => Promise<(() => boolean) | undefined>

/** One member in three handles batches. */
export function addMember({ trial }: Target, dice: Dice): MemberProcess {
  return trial.join({ handler: dice.pick(['recorded', 'recorded', 'recorded-batches'] as const) })
}

async function withVictim(
  { trial }: Target,
  dice: Dice,
  strike: (victim: MemberProcess) => Promise<void>,
): Promise<undefined> {
  const candidates = (): MemberProcess[] => trial.living.filter(({ joined, frozen }) => joined && !frozen)
  // Another fault may have been waiting for the same member.
  while (candidates().length === 0) await until(() => candidates().length > 0, { timeoutMs: 60_000 })
  await strike(dice.pick(candidates()))
}

/** One record in four misbehaves at every attempt, and so ends as a dead letter. */
function misbehave(choices: readonly Misdeed[]): Injection {
  return async ({ trial }, dice) => {
    const step = { misdeed: dice.pick(choices), always: dice.below(4) === 0 }
    const [id] = await trial.produce([step]).catch(() => [])
    return () => id !== undefined && trial.hasStruck(id)
  }
}

/** The requests that such a group sends all the time. */
function steadyRequests({ delivery, protocol }: Combination): string[] {
  const commits = delivery === 'exactly-once' ? ['TxnOffsetCommit', 'EndTxn'] : ['OffsetCommit', 'OffsetCommit']
  return ['Fetch', 'Produce', protocol === 'classic' ? 'Heartbeat' : 'ConsumerGroupHeartbeat', ...commits]
}

/** Holds on for a first hit, since a group that is frozen or rebalancing may send no such request in that time. */
async function holdFor(ms: number, faults: readonly Fault[]): Promise<() => boolean> {
  await Promise.all([sleep(ms), settlesWithin(15_000, Promise.race(faults.map(({ reached }) => reached)))])
  for (const fault of faults) fault.release()
  return () => faults.some((fault) => fault.hits > 0)
}

/** Ends once the broker is back among the in-sync replicas, so that the next death finds two copies of everything. */
async function killBroker({ kafka }: Target, dice: Dice, nodeId: number): Promise<undefined> {
  await kafka.node(nodeId).kill()
  await sleep(dice.below(3000))
  await kafka.node(nodeId).restart()
  await kafka.node(nodeId).waitUntil(async (admin) => {
    const metadata = await admin.metadata({ topics: await admin.listTopics(), forceUpdate: true })
    const partitions = [...metadata.topics.values()].flatMap((topic) => topic.partitions)
    return partitions.every(({ isr, replicas }) => isr.length === replicas.length)
  })
}

export const injections: Record<FaultKind, Injection> = {
  'member joins': async (target, dice) => void addMember(target, dice),

  'member stops': (target, dice) =>
    withVictim(target, dice, async (victim) => {
      const stopped = victim.stop()
      if (target.trial.living.length < FEWEST_MEMBERS) addMember(target, dice)
      // With its broker gone a member cannot commit, and it is right to say so.
      await stopped.catch((error: Error) => {
        if (!error.message.includes('HEDDLE_UNCLEAN_STOP')) throw error
      })
    }),

  'member killed': (target, dice) =>
    withVictim(target, dice, async (victim) => {
      await victim.kill()
      addMember(target, dice)
    }),

  'member frozen': (target, dice) =>
    withVictim(target, dice, (victim) =>
      victim.freezeUntil(() => sleep(dice.pick([0.3, 0.95, 1.5, 1.8]) * SESSION_MS)),
    ),

  'thread crashes': misbehave(misdeeds.crashes),
  'handler throws': misbehave(misdeeds.throws),
  'handler hangs': misbehave(misdeeds.hangs),

  'connection cut': async ({ proxy, combination }, dice) => {
    if (dice.below(3) === 0) return void proxy.cutConnections()
    const apis = [dice.pick(steadyRequests(combination)), dice.pick(['JoinGroup', 'SyncGroup', 'OffsetFetch'])]
    const selector = { on: dice.pick(['request', 'reply', 'reply'] as const), times: 1 + dice.below(3) }
    return holdFor(
      5000,
      apis.map((api) => proxy.cut(api, selector)),
    )
  },

  'connection delayed': ({ proxy, combination }, dice) => {
    const api = dice.pick(['*', ...steadyRequests(combination)])
    const on = dice.pick(['request', 'reply'] as const)
    return holdFor(3000, [proxy.delay(api, () => dice.below(api === '*' ? 500 : 2500), { on })])
  },

  'partition added': async ({ trial }) => {
    // With a broker down there is nowhere to put the third replica, so Kafka refuses until it is back.
    const { client } = trial.options
    const total = trial.partitions + 1
    const grown = async (): Promise<boolean> => {
      await client.addPartitions(trial.topic, total).catch(() => {})
      return (await client.endOffsets(trial.topic).catch(() => [])).length >= total
    }
    await until(grown, { timeoutMs: 120_000, intervalMs: 500 })
    const added = trial.partitions < total
    trial.partitions = Math.max(trial.partitions, total)
    return () => added
  },

  'leader killed': async (target, dice) => {
    const { trial } = target
    return killBroker(target, dice, dice.pick(await trial.options.client.partitions(trial.topic)).leader)
  },

  'coordinator killed': async (target, dice) => {
    const { trial } = target
    return killBroker(target, dice, await trial.options.client.coordinator(trial.groupId))
  },
}
