import { KafkaCode } from '@heddle/core/cluster/kafka-error'
import type { Coordinator, Reply, TopicDescription } from '@heddle/core/group/coordinator'
import { partitionName } from '@heddle/core/topic-partition'
import { GroupCoordinator } from '../../src/coordinator/group-coordinator.ts'
import { ConsumerGroupModel } from './consumer-group-model.ts'
import { Timeline } from './timeline.ts'

export const timing = { sessionMs: 6000, heartbeatMs: 1000, rebalanceMs: 10_000, metadataMs: 2000 }
export const groupId = 'group'

/** A request is lost, its reply is lost, or it is refused with a code. */
export type Mishap = 'request lost' | 'reply lost' | 'silence' | number

export interface Host {
  frozenUntil: number
  dead: boolean
  name: string
  instanceId: string | null
  usesConsumerProtocol: boolean
}

/** The cluster and the network, with a record of every promise that was broken in them. */
export class World {
  readonly timeline = new Timeline()
  readonly topics = new Map([['orders', 4]])
  readonly offsets = new Map<string, bigint>()
  readonly classic = new GroupCoordinator({ after: (ms, action) => this.timeline.after(ms, action) })
  readonly modern = new ConsumerGroupModel(this.timeline, this.topics, timing)
  /** Each befalls the next request. */
  readonly mishaps: Mishap[] = []
  readonly violations: string[] = []
  readonly #latencies: readonly number[]
  #hops = 0

  constructor(latencies: readonly number[]) {
    this.#latencies = latencies
  }

  violation(text: string) {
    this.violations.push(`at ${this.timeline.now} ms: ${text}`)
  }

  connect(host: Host): Coordinator {
    const { instanceId } = host
    const watchers = new Set<(topics: TopicDescription[], refusals: Map<string, number>) => void>()
    const ask = <T extends Reply>(signal: AbortSignal, serve: (reply: (result: T) => void) => void) =>
      this.#exchange(host, signal, serve)
    let commits = 0
    return {
      join: ({ memberId, protocols }, signal) =>
        ask(signal, (reply) => {
          const timeouts = { sessionTimeoutMs: timing.sessionMs, rebalanceTimeoutMs: timing.rebalanceMs }
          const request = { groupId, memberId, instanceId, protocolType: 'consumer', protocols: [...protocols] }
          this.classic.join({ ...request, ...timeouts, clientId: host.name, version: 9 }, (joined) =>
            reply({ ...joined, error: joined.errorCode ?? 0 } as Reply),
          )
        }),
      sync: (request, signal) =>
        ask(signal, (reply) => {
          const assignments = [...request.assignments]
          this.classic.sync({ ...request, assignments, groupId, instanceId, protocolType: 'consumer' }, (synced) =>
            reply({ ...synced, error: synced.errorCode ?? 0 } as Reply),
          )
        }),
      heartbeat: (claim, signal) =>
        ask(signal, (reply) => reply({ error: this.classic.heartbeat({ ...claim, groupId, instanceId }) })),
      leave: (memberId, signal) =>
        ask(signal, (reply) => reply({ error: this.classic.leave({ groupId, memberId, instanceId }) })),
      consumerHeartbeat: (request, signal) => ask(signal, (reply) => reply(this.modern.heartbeat(request))),
      describeGroup: (signal) => ask(signal, (reply) => reply({ ...this.classic.describe(groupId), error: 0 })),
      refreshTopics: async (_names, signal) => {
        const reply = await ask(signal, (reply) => reply({ error: 0 }))
        const topics = [...this.topics].map(([name, partitionCount]) => ({
          name,
          id: name,
          partitionCount,
          internal: false,
        }))
        if (reply.error === 0) for (const watcher of watchers) watcher(topics, new Map())
        return reply
      },
      onTopics: (watcher) => {
        watchers.add(watcher)
        return () => watchers.delete(watcher)
      },
      commit: async (member, offsets, signal) => {
        if (++commits > 1) this.violation(`${host.name} has two commits in flight`)
        const result = await ask(signal, (reply) => {
          const partitions = offsets.map((entry) => {
            const error = host.usesConsumerProtocol
              ? this.modern.checkCommit(member)
              : this.classic.commit(member, { ...entry, metadata: '' })
            if (error === 0) this.#store(host, partitionName(entry), entry.offset)
            return { ...entry, error }
          })
          reply({ error: 0, partitions } as Reply)
        })
        commits--
        return result
      },
      fetchOffsets: (asked, signal) =>
        ask(signal, (reply) => {
          const stored = (name: string) => ({ offset: this.offsets.get(name) ?? -1n, leaderEpoch: -1, error: 0 })
          reply({ error: 0, partitions: asked.map((one) => ({ ...one, ...stored(partitionName(one)) })) } as Reply)
        }),
    }
  }

  #store(host: Host, name: string, offset: bigint) {
    const before = this.offsets.get(name) ?? 0n
    if (offset < before) this.violation(`${host.name} moved ${name} back from ${before} to ${offset}`)
    this.offsets.set(name, offset)
  }

  #exchange<T extends Reply>(host: Host, signal: AbortSignal, serve: (reply: (result: T) => void) => void) {
    const { timeline } = this
    const hop = () => this.#latencies[this.#hops++ % this.#latencies.length]!
    const mishap = this.mishaps.shift()
    const unanswered = { error: KafkaCode.NETWORK_EXCEPTION, detail: 'no reply' }
    return new Promise<Reply>((resolve) => {
      let cancel = () => {}
      const end = (reply: Reply) => {
        cancel()
        signal.removeEventListener('abort', abort)
        resolve(reply)
      }
      const abort = () => end(unanswered)
      const answer = (reply: Reply, ms = hop()) => {
        if (!signal.aborted) cancel = timeline.after(ms, () => end(reply), host)
      }
      signal.addEventListener('abort', abort)
      if (mishap === 'silence') answer(unanswered, 3000)
      else if (mishap === 'request lost') answer(unanswered)
      else if (typeof mishap === 'number') answer({ error: mishap })
      else timeline.after(hop(), () => serve((reply) => answer(mishap === 'reply lost' ? unanswered : reply)))
    })
  }
}
