import { systemClock } from '../coordinator/clock.ts'
import { GroupCoordinator } from '../coordinator/group-coordinator.ts'
import type { PartitionLog } from '../log/partition-log.ts'
import { type Topic, Topics } from '../log/topics.ts'
import { KafkaError } from '../protocol/kafka-errors.ts'
import type { BrokerOptions } from './broker-options.ts'

export const HOST = '127.0.0.1'

export interface Node {
  readonly nodeId: number
  readonly rack: string | null
  port: number
  isUp: boolean
}

/** All that the nodes share. Every node is an in-sync replica of every partition. */
export class ClusterState {
  readonly options: BrokerOptions
  readonly nodes: readonly Node[]
  readonly topics = new Topics((partition) => this.liveNodeFrom(partition))
  readonly groups: GroupCoordinator
  nextProducerId = 1n
  readonly #movedGroups = new Map<string, { nodeId: number; loading: boolean }>()
  readonly #warnings = new Set<string>()

  constructor(options: BrokerOptions) {
    this.options = options
    this.nodes = Array.from({ length: options.nodes ?? 1 }, (_, i) => ({
      nodeId: i + 1,
      rack: options.racks?.[i] ?? null,
      port: options.port ? options.port + i : 0,
      isUp: true,
    }))
    this.groups = new GroupCoordinator(options.clock ?? systemClock, options)
  }

  get liveNodes(): Node[] {
    return this.nodes.filter((node) => node.isUp)
  }

  get logs(): PartitionLog[] {
    return this.topics.all.flatMap((topic) => topic.partitions)
  }

  /** The first running node from that place in the list, going round; -1 if there is none. */
  liveNodeFrom(index: number): number {
    const start = index % this.nodes.length
    return [...this.nodes.slice(start), ...this.nodes].find((node) => node.isUp)?.nodeId ?? -1
  }

  coordinatorOf(groupId: string): number {
    const moved = this.#movedGroups.get(groupId)
    return this.liveNodeFrom(moved ? moved.nodeId - 1 : Math.abs(javaHashCode(groupId)))
  }

  /** The error, if any, with which this node answers a request about the group. */
  checkCoordinator(groupId: string, nodeId: number): number {
    if (this.coordinatorOf(groupId) !== nodeId) return KafkaError.NOT_COORDINATOR
    return this.#movedGroups.get(groupId)?.loading ? KafkaError.COORDINATOR_LOAD_IN_PROGRESS : 0
  }

  moveCoordinator(groupId: string, nodeId: number, loadingMs: number): void {
    const moved = { nodeId, loading: loadingMs > 0 }
    this.#movedGroups.set(groupId, moved)
    this.#handOver(groupId)
    if (!moved.loading) return
    const clock = this.options.clock ?? systemClock
    clock.after(loadingMs, () => {
      moved.loading = false
      this.#loadIfServed(groupId)
    })
  }

  /** Leaders and coordinators leave a node that stops. Coordinators, but not leaders, come back with it. */
  setUp(node: Node, isUp: boolean): void {
    const before = this.groups.groupIds.map((groupId) => [groupId, this.coordinatorOf(groupId)] as const)
    node.isUp = isUp
    for (const [groupId, nodeId] of before) if (this.coordinatorOf(groupId) !== nodeId) this.#handOver(groupId)
    for (const log of this.logs) {
      if (log.leader === (isUp ? -1 : node.nodeId)) log.elect(this.liveNodeFrom(node.nodeId - 1))
    }
  }

  deleteTopic(topic: Topic): void {
    this.topics.delete(topic)
    this.groups.forgetTopic(topic.name)
  }

  unsupported(feature: string): string {
    const message = `Heddle's embedded broker does not support ${feature}. Test that on Apache Kafka.`
    this.warnOnce({ code: 'HEDDLE_NOT_EMBEDDED', message })
    return message
  }

  /** Few clients show why a broker refused, so the reason also goes out as a process warning. */
  warnOnce({ code, message }: { code: string; message: string }): void {
    if (!this.#warnings.has(message)) process.emitWarning(message, { code })
    this.#warnings.add(message)
  }

  #handOver(groupId: string): void {
    this.groups.unload(groupId)
    this.#loadIfServed(groupId)
  }

  #loadIfServed(groupId: string): void {
    if (this.coordinatorOf(groupId) !== -1 && !this.#movedGroups.get(groupId)?.loading) this.groups.load(groupId)
  }
}

function javaHashCode(text: string): number {
  let hash = 0
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0
  return hash
}
