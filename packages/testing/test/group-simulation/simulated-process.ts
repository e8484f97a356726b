import { clientOptionsShape, resolveClientConfig } from '@heddle/core/config/client-options'
import { Group } from '@heddle/core/group/group'
import { partitionName, type TopicPartition } from '@heddle/core/topic-partition'
import { groupId, timing, type World } from './world.ts'

const quiet = { debug() {}, info() {}, warn() {}, error() {} }
const { kafka: defaults } = resolveClientConfig({
  maxBufferedBytes: clientOptionsShape.maxBufferedBytes.parse(undefined),
  brokers: ['127.0.0.1:1'],
  logger: quiet,
} as Parameters<typeof resolveClientConfig>[0])

export interface Habits {
  /** Assignor names, or 'consumer' for KIP-848. */
  protocol: readonly string[] | 'consumer'
  instanceId: string | null
  assignMs: number
  revokeMs: number
}

type Lease = TopicPartition & { position?: bigint; revoking?: boolean }

/** What all processes together have done with the records. */
export class Ledger {
  readonly handled = new Map<string, bigint>()
  readonly owners = new Map<string, SimulatedProcess>()
  repeats = 0
  overlaps = 0
  losses = 0
}

/** A consumer that handles one record of each of its partitions whenever it is told to work. */
export class SimulatedProcess {
  frozenUntil = 0
  dead = false
  closing = false
  closed = false
  readonly name: string
  readonly instanceId: string | null
  readonly usesConsumerProtocol: boolean
  readonly leases = new Map<string, Lease>()
  readonly group: Group
  readonly #world: World
  readonly #ledger: Ledger

  constructor(name: string, world: World, ledger: Ledger, { protocol, instanceId, assignMs, revokeMs }: Habits) {
    this.name = name
    this.instanceId = instanceId
    this.usesConsumerProtocol = protocol === 'consumer'
    this.#world = world
    this.#ledger = ledger
    const kafka = {
      ...defaults,
      'session.timeout.ms': timing.sessionMs,
      'heartbeat.interval.ms': timing.heartbeatMs,
      'max.poll.interval.ms': timing.rebalanceMs,
      'metadata.max.age.ms': timing.metadataMs,
      'group.instance.id': instanceId ?? undefined,
      ...(protocol === 'consumer'
        ? { 'group.protocol': 'consumer' as const }
        : { 'partition.assignment.strategy': [...protocol] }),
    }
    const clock = {
      now: () => world.timeline.now,
      after: (ms: number, action: () => void) => world.timeline.after(ms, action, this),
    }
    // An infinite pause is a listener that never returns.
    const pause = (ms: number) => ms > 0 && new Promise<void>((resolve) => ms < Infinity && clock.after(ms, resolve))
    const listener = {
      assigned: async (partitions: readonly TopicPartition[], obsolete: AbortSignal) => {
        const leases = partitions.map((partition) => this.#take(partition))
        const committed = await this.group.fetchCommitted(partitions, obsolete, Infinity)
        for (const lease of leases) {
          lease.position = committed.find((one) => partitionName(one) === partitionName(lease))?.offset ?? 0n
        }
        await pause(assignMs)
      },
      revoked: async (partitions: readonly TopicPartition[], deadline: AbortSignal) => {
        const leases = partitions.map((partition) => this.leases.get(partitionName(partition))!)
        // Work that was running finishes, so there is always something new to commit.
        for (const lease of leases) this.#handle(lease)
        for (const lease of leases) lease.revoking = true
        await pause(revokeMs)
        await this.#commit(deadline)
      },
      released: (partitions: readonly TopicPartition[]) => this.#drop(partitions),
      lost: async (partitions: readonly TopicPartition[]) => {
        ledger.losses++
        this.#drop(partitions)
      },
      failed: (error: Error) => world.violation(`${name} failed: ${error.message}`),
    }
    this.group = new Group({ groupId, kafka, log: quiet }, world.connect(this), listener, clock)
    this.group.subscribe(/orders|refunds/)
  }

  get awake() {
    return !this.dead && !this.closed && this.#world.timeline.now >= this.frozenUntil
  }

  work(commit: boolean) {
    for (const lease of this.leases.values()) this.#handle(lease)
    if (commit) void this.#commit()
  }

  async stop() {
    this.closing = true
    await this.group.close()
    this.closed = true
  }

  kill() {
    this.dead = true
    this.#drop([...this.leases.values()])
  }

  #commit(signal?: AbortSignal) {
    const read = () =>
      [...this.leases.values()]
        .filter(({ position }) => position !== undefined)
        .map(({ topic, partition, position }) => ({ topic, partition, offset: position!, leaderEpoch: -1 }))
    return this.group.commit(read, () => {}, signal).catch(() => {})
  }

  #handle(lease: Lease) {
    if (lease.position === undefined || lease.revoking) return
    const name = partitionName(lease)
    const next = this.#ledger.handled.get(name) ?? 0n
    if (lease.position > next) this.#world.violation(`${this.name} skipped records of ${name}`)
    if (lease.position < next) this.#ledger.repeats++
    else this.#ledger.handled.set(name, next + 1n)
    lease.position++
  }

  #take(partition: TopicPartition) {
    const name = partitionName(partition)
    if (this.leases.has(name)) this.#world.violation(`${this.name} was given ${name} twice`)
    if (this.#ledger.owners.has(name)) this.#ledger.overlaps++
    const lease: Lease = { ...partition }
    this.#ledger.owners.set(name, this)
    this.leases.set(name, lease)
    return lease
  }

  #drop(partitions: readonly TopicPartition[]) {
    for (const name of partitions.map(partitionName)) {
      if (!this.leases.delete(name)) this.#world.violation(`${this.name} gave up ${name}, which it did not have`)
      if (this.#ledger.owners.get(name) === this) this.#ledger.owners.delete(name)
    }
  }
}
