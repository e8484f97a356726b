import type { Cluster } from '../cluster/cluster.ts'
import type { ClientConfig } from '../config/client-options.ts'
import { HeddleError } from '../errors.ts'
import { Group } from './group.ts'
import type { GroupListener } from './group-listener.ts'
import { KafkaCoordinator } from './kafka-coordinator.ts'

/** Does no I/O until the group is used. */
export function openGroup(cluster: Cluster, config: ClientConfig, listener: GroupListener): Group {
  const { groupId, kafka, log } = config
  if (groupId === undefined) throw new HeddleError('HEDDLE_INVALID_OPTION', 'Subscribing and committing need a groupId')
  return new Group({ groupId, kafka, log }, new KafkaCoordinator(cluster, groupId), listener)
}
