import { Group } from './group.ts'
import { History } from './history.ts'
import { InputLog } from './input.ts'
import { Member } from './member.ts'
import type { Mishap, Scenario } from './scenario.ts'
import { Actor, Timeline, Wire } from './time/timeline.ts'

const commitMishaps = ['commit retried', 'commit reply lost', 'commit fails', 'commit fails but is stored'] as const

/** All that one run consists of. */
export class World {
  readonly scenario: Scenario
  readonly timeline: Timeline
  readonly cluster: Actor
  readonly logs: InputLog[]
  readonly history: History
  readonly group: Group
  /** Also those that have ended. */
  readonly members: Member[] = []
  /** A kind that is already waiting is not added again. */
  readonly mishaps = new Set<Mishap>()
  readonly #startedAt: number

  constructor(scenario: Scenario) {
    this.scenario = scenario
    this.timeline = new Timeline(scenario.seed)
    this.#startedAt = this.timeline.now
    this.cluster = new Actor(this.timeline)
    this.logs = scenario.partitions.map((plans, partition) => new InputLog(partition, plans, scenario))
    this.history = new History(this)
    this.group = new Group(this)
  }

  get elapsedMs() {
    return this.timeline.now - this.#startedAt
  }

  get running() {
    return this.members.filter((member) => member.state === 'running')
  }

  /** The running member in that seat. Starts one if there is none. */
  seated(seat: number) {
    const member = this.running.find((each) => each.seat === seat) ?? new Member(this, seat)
    if (!this.members.includes(member)) this.members.push(member)
    return member
  }

  networkMs() {
    return this.timeline.pick(this.scenario.networkMs)
  }

  linkMs() {
    return this.timeline.pick(this.scenario.linkMs)
  }

  befalls(mishap: Mishap) {
    return this.mishaps.delete(mishap)
  }

  async commitMishap() {
    if (this.befalls('slow commit')) await this.timeline.current.sleep(120)
    return commitMishaps.find((mishap) => this.befalls(mishap))
  }

  /** Runs `serve` in the cluster, even if the caller has died by then, and brings the outcome back. */
  request<T>(serve: () => T, wire = new Wire(this.cluster, () => this.networkMs())) {
    const caller = this.timeline.current
    const { promise, resolve, reject } = Promise.withResolvers<T>()
    const reply = (settle: () => void) => {
      caller.later(this.networkMs(), settle)
    }
    wire.send(() => {
      try {
        const result = serve()
        reply(() => resolve(result))
      } catch (error) {
        reply(() => reject(error))
      }
    })
    return promise
  }
}
