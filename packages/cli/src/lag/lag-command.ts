import type { Cluster } from '@heddle/core/cluster/cluster'
import { partitionsOf } from '@heddle/core/cluster/cluster-view'
import { KafkaError } from '@heddle/core/cluster/kafka-error'
import { invalidOption } from '@heddle/core/config/parse-options'
import { printable } from '@heddle/core/config/printable'
import { higher } from '@heddle/core/offsets'
import { byName, partitionName, plainPartition, type TopicPartition } from '@heddle/core/topic-partition'
import { clientConfig, logRanges, requireTopic, withCluster } from '../connection.ts'
import { type ConnectionFlags, gatherOptions } from '../options/gather-options.ts'
import { explained } from '../terminal/explained.ts'
import { count, counted, print, toJson } from '../terminal/format.ts'
import { table } from '../terminal/table.ts'
import { describeGroup, type Membership } from './describe-group.ts'

interface LagFlags extends ConnectionFlags {
  topic?: string[]
  json?: boolean
}

interface PartitionLag extends TopicPartition {
  readonly committed: bigint | null
  /** Null, like `lag`, if the partition has no leader or may not be described. */
  readonly end: bigint | null
  readonly lag: number | null
  readonly memberId: string | null
}

interface LagReport extends Membership {
  readonly groupId: string
  readonly lag: number
  readonly partitions: readonly PartitionLag[]
}

export async function lagCommand(flags: LagFlags): Promise<void> {
  const config = clientConfig(await gatherOptions(flags))
  const { groupId } = config
  if (groupId === undefined)
    throw invalidOption('No group is given. Pass --group, or set group.id in the --config file.')
  await withCluster(config, async (cluster) => {
    const report = await measureLag(cluster, groupId, flags.topic)
    print(flags.json ? toJson(report) : describe(report))
    const unknown = report.partitions.filter(isUnknown)
    const [first] = unknown
    if (first === undefined) return
    const refusal = new KafkaError(cluster.view.leaderlessCode(first), `list the offsets of ${partitionName(first)}`)
    throw explained(refusal, `The lag leaves out ${counted(unknown.length, 'partition')}.`)
  })
}

async function measureLag(cluster: Cluster, groupId: string, only: string[] | undefined): Promise<LagReport> {
  const { committed, ...membership } = await describeGroup(cluster, groupId)
  const offsets = new Map(committed.map((each) => [partitionName(each), each.offset]))
  const owned = membership.members.flatMap(({ memberId, partitions }) =>
    partitions.map((each) => ({ ...each, memberId })),
  )
  const owners = new Map(owned.map((each) => [partitionName(each), each.memberId]))

  const names = [...new Set(only ?? [...committed, ...owned].map(({ topic }) => topic))].sort()
  for (const name of only ?? []) await requireTopic(cluster, name)
  const view = await cluster.metadata(names)
  const refused = view.refusals()
  const all = [
    ...names.flatMap((name) => view.topic(name) ?? []).flatMap(partitionsOf),
    ...owned.filter(({ topic }) => refused.has(topic)).map(plainPartition),
  ]
  // Waiting for a leader would withhold the whole report, during the outage in which it is wanted most.
  const led = all.filter((each) => view.leaderOf(each) >= 0)
  const logs = new Map((await logRanges(cluster, led)).map((log) => [partitionName(log), log]))

  const partitions = all.sort(byName).map((each): PartitionLag => {
    const name = partitionName(each)
    const offset = offsets.get(name) ?? null
    const log = logs.get(name)
    // With no offset, or one that retention has passed, all that is readable counts.
    const lag = log ? Math.max(0, Number(log.end - higher(offset ?? 0n, log.start))) : null
    return { ...each, committed: offset, end: log?.end ?? null, lag, memberId: owners.get(name) ?? null }
  })
  return { groupId, ...membership, lag: totalLag(partitions), partitions }
}

function isUnknown({ lag }: PartitionLag): boolean {
  return lag === null
}

function totalLag(partitions: readonly PartitionLag[]): number {
  return partitions.reduce((sum, { lag }) => sum + (lag ?? 0), 0)
}

function describe({ groupId, state, protocol, assignor, members, partitions, lag }: LagReport): string {
  const how = [state, `${protocol} protocol`, assignor].filter(Boolean).join(', ')
  const total = `${partitions.some(isUnknown) ? 'at least ' : ''}${count(lag)}`
  const memberRows = members.map(({ memberId, instanceId, clientId, host, partitions: assigned }) => {
    const own = partitions.filter((partition) => partition.memberId === memberId)
    return [memberId, instanceId, clientId, host, assigned.length, own.some(isUnknown) ? null : totalLag(own)]
  })
  const partitionRows = partitions.map((row) => [
    row.topic,
    row.partition,
    row.committed,
    row.end,
    row.lag,
    row.memberId,
  ])
  return [
    printable(`Group ${groupId} (${how}): ${counted(members.length, 'member')}, lag ${total}`),
    members.length > 0 && table(['MEMBER', 'INSTANCE', 'CLIENT', 'HOST', 'PARTITIONS', 'LAG'], memberRows),
    partitions.length > 0 && table(['TOPIC', 'PARTITION', 'COMMITTED', 'END', 'LAG', 'MEMBER'], partitionRows),
  ]
    .filter(Boolean)
    .join('\n\n')
}
