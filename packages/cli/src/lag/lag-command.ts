import type { Cluster } from '@heddle/core/cluster/cluster'
import { invalidOption } from '@heddle/core/config/parse-options'
import { printable } from '@heddle/core/config/printable'
import { partitionName, type TopicPartition } from '@heddle/core/topic-partition'
import { clientConfig, logRanges, requireTopic, withCluster } from '../connection.ts'
import { type ConnectionFlags, gatherOptions } from '../options/gather-options.ts'
import { count, counted, print, toJson } from '../terminal/format.ts'
import { table } from '../terminal/table.ts'
import { describeGroup, type Membership } from './describe-group.ts'

interface LagFlags extends ConnectionFlags {
  topic?: string[]
  json?: boolean
}

interface PartitionLag extends TopicPartition {
  readonly committed: bigint | null
  readonly end: bigint
  readonly lag: number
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
  const report = await withCluster(config, (cluster) => measureLag(cluster, groupId, flags.topic))
  print(flags.json ? toJson(report) : describe(report))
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
  const ranges = await logRanges(
    cluster,
    names.flatMap((name) => view.topic(name) ?? []),
  )

  const partitions = ranges.map(({ topic, partition, start, end }): PartitionLag => {
    const name = partitionName({ topic, partition })
    const offset = offsets.get(name) ?? null
    // With no offset, or one that retention has passed, all that is readable counts.
    const from = offset !== null && offset > start ? offset : start
    return {
      topic,
      partition,
      committed: offset,
      end,
      lag: Math.max(0, Number(end - from)),
      memberId: owners.get(name) ?? null,
    }
  })
  return { groupId, ...membership, lag: totalLag(partitions), partitions }
}

function totalLag(partitions: readonly PartitionLag[]): number {
  return partitions.reduce((sum, { lag }) => sum + lag, 0)
}

function describe({ groupId, state, protocol, assignor, members, partitions, lag }: LagReport): string {
  const how = [state, `${protocol} protocol`, assignor].filter(Boolean).join(', ')
  const memberRows = members.map(({ memberId, instanceId, clientId, host, partitions: assigned }) => {
    const own = partitions.filter((partition) => partition.memberId === memberId)
    return [memberId, instanceId, clientId, host, assigned.length, totalLag(own)]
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
    printable(`Group ${groupId} (${how}): ${counted(members.length, 'member')}, lag ${count(lag)}`),
    members.length > 0 && table(['MEMBER', 'INSTANCE', 'CLIENT', 'HOST', 'PARTITIONS', 'LAG'], memberRows),
    partitions.length > 0 && table(['TOPIC', 'PARTITION', 'COMMITTED', 'END', 'LAG', 'MEMBER'], partitionRows),
  ]
    .filter(Boolean)
    .join('\n\n')
}
