import { Consumer, type ConsumerRebalanceListener, type HeddleError, string } from 'heddle'
import { expect, type TestContext } from 'vitest'
import { DEFAULT_KAFKA_VERSION } from '../../src/kafka/java.ts'
import { rig, until } from '../../src/rig.ts'

export const hasConsumerProtocol = rig.kind === 'kafka' && !DEFAULT_KAFKA_VERSION.startsWith('3.')

/** A stall of a busy machine may take half of it. */
export const SESSION_MS = 6000

const quick = { 'session.timeout.ms': SESSION_MS, 'heartbeat.interval.ms': 200, 'metadata.max.age.ms': 300 }

export interface MemberOptions {
  topics?: readonly string[] | RegExp
  brokers?: string[]
  groupId?: string
  /** Added to the quick timings, unless `atDefaults`. */
  kafka?: Record<string, unknown>
  atDefaults?: boolean
  listener?: ConsumerRebalanceListener
}

/** A `Consumer` that polls by itself, and keeps what it is told. */
export class Member {
  readonly clientId = rig.name('member')
  readonly consumer: Consumer<Buffer | null, string | null>
  readonly records: { topic: string; partition: number; offset: bigint; value: string | null }[] = []
  /** Listener calls that had partitions, with those as numbers. */
  readonly events: { kind: 'assigned' | 'revoked' | 'lost'; partitions: number[] }[] = []
  readonly warnings: string[] = []
  failure: HeddleError | undefined
  polling = true
  #stopped = false

  constructor(groupId: string, { brokers = rig.brokers, kafka, atDefaults }: MemberOptions) {
    const warn = (_: object, message = '') => void this.warnings.push(message)
    this.consumer = new Consumer({
      brokers,
      groupId,
      value: string(),
      logger: { debug() {}, info() {}, warn, error: warn },
      kafka: { ...(!atDefaults && quick), 'client.id': this.clientId, ...kafka },
    })
  }

  get status() {
    return this.consumer.groupMetadata()
  }

  partitions() {
    return this.consumer.assignment().map(({ partition }) => partition)
  }

  values() {
    return this.records.map(({ value }) => value!)
  }

  eventsOf(kind: 'assigned' | 'revoked' | 'lost') {
    return this.events.filter((event) => event.kind === kind).map(({ partitions }) => partitions.toSorted())
  }

  async start(topics: readonly string[] | RegExp, listener: ConsumerRebalanceListener = {}) {
    const noting =
      (kind: 'assigned' | 'revoked' | 'lost', then: ConsumerRebalanceListener['onPartitionsLost']): typeof then =>
      (partitions, controls) => {
        if (partitions.length > 0) this.events.push({ kind, partitions: partitions.map(({ partition }) => partition) })
        return then?.(partitions, controls)
      }
    await this.consumer.subscribe(topics, {
      onPartitionsAssigned: noting('assigned', listener.onPartitionsAssigned),
      onPartitionsRevoked: noting('revoked', listener.onPartitionsRevoked),
      onPartitionsLost: noting('lost', listener.onPartitionsLost),
    })
    void this.#poll()
  }

  stop(timeoutMs?: number) {
    this.#stopped = true
    return this.consumer.close({ timeoutMs })
  }

  async #poll() {
    try {
      while (!this.#stopped) {
        if (this.polling) this.records.push(...(await this.consumer.poll(200)))
        else await until(() => this.polling || this.#stopped)
      }
    } catch (error) {
      this.failure = error as HeddleError
    }
  }
}

/** A fresh topic and group, whose members are stopped when the test ends. */
export async function newGroup(test: TestContext, partitionCount: number, common: MemberOptions = {}) {
  const topic = await rig.createTopic(partitionCount)
  const groupId = rig.name('group')
  const members: Member[] = []
  const sent: string[] = []

  const send = async (count: number) => {
    const values = Array.from({ length: count }, (_, i) => `v${sent.length + i}`)
    sent.push(...values)
    await rig.produce(
      topic,
      values.map((value, i) => ({ value, partition: i % partitionCount })),
    )
  }

  return {
    topic,
    groupId,
    sent,
    send,

    async join(own: MemberOptions = {}) {
      const options = { ...common, ...own, kafka: { ...common.kafka, ...own.kafka } }
      const member = new Member(options.groupId ?? groupId, options)
      members.push(member)
      test.onTestFinished(() => member.stop(1000))
      await member.start(options.topics ?? [topic], options.listener)
      return member
    },

    /** Waits until these members are settled, with every partition once among them, as evenly as can be. */
    async shared(sharers: readonly Member[], total = partitionCount) {
      await until(() => {
        for (const { failure } of sharers) if (failure) throw failure
        const shares = sharers.map((member) => member.partitions())
        const sizes = shares.map((share) => share.length)
        const whole = shares.flat().length === total && new Set(shares.flat()).size === total
        return whole && Math.max(...sizes) - Math.min(...sizes) <= 1 && sharers.every(({ status }) => status.settled)
      })
    },

    /** Keeps records coming until the returned function is called, or for a minute. */
    load() {
      let on = true
      const end = performance.now() + 60_000
      const running = (async () => {
        while (on && performance.now() < end) {
          await send(partitionCount)
          await new Promise((resolve) => setTimeout(resolve, 25))
        }
      })()
      const stop = () => {
        on = false
        return running
      }
      test.onTestFinished(stop)
      return stop
    },

    /** Waits for all that was sent to arrive at some member, and returns how many arrived again. */
    async repeats() {
      const seen = () => members.flatMap((member) => member.values())
      await until(() => new Set(seen()).size >= sent.length)
      expect(new Set(seen())).toEqual(new Set(sent))
      return seen().length - sent.length
    },
  }
}
