import { randomUUID } from 'node:crypto'
import { Cluster } from '@heddle/core/cluster/cluster'
import type { ClientConfig } from '@heddle/core/config/client-options'
import { Producer } from '@heddle/core/produce/producer'
import type { Plan } from './plan.ts'
import type { OutputPurpose } from './protocol/messages.ts'

/** The processor's producers. Each connects when it is first needed, and outlives the consumer's last commit. */
export class Outputs {
  readonly #plan: Plan
  readonly #opened = new Map<ClientConfig, { cluster: Cluster; producer: Producer }>()

  constructor(plan: Plan) {
    this.#plan = plan
  }

  get waitingFor(): string | undefined {
    return [...this.#opened.values()].find(({ producer }) => producer.waitingFor !== undefined)?.producer.waitingFor
  }

  /** Finds an unreachable cluster or a missing right before any record is read. */
  async start(signal: AbortSignal): Promise<void> {
    const { settings, config, outputConfig } = this.#plan
    if (settings.delivery !== 'exactly-once' && outputConfig === config) return
    const { cluster, producer } = this.#open(outputConfig)
    await cluster.connect([], signal)
    await producer.start(signal)
  }

  producer(purpose: OutputPurpose): Producer {
    return this.#open(purpose === 'output' ? this.#plan.outputConfig : this.#plan.config).producer
  }

  async close(): Promise<void> {
    for (const { cluster, producer } of this.#opened.values()) {
      await producer.close()
      await cluster.close()
    }
  }

  #open(config: ClientConfig): { cluster: Cluster; producer: Producer } {
    const existing = this.#opened.get(config)
    if (existing !== undefined) return existing
    const { delivery, groupId } = this.#plan.settings
    // Unless the user sets a limit, an outage is waited out: the inputs stay uncommitted meanwhile.
    const patient = config.givenProperties.has('delivery.timeout.ms') ? {} : { 'delivery.timeout.ms': Infinity }
    const id =
      delivery === 'exactly-once' ? (config.kafka['transactional.id'] ?? `${groupId}-${randomUUID()}`) : undefined
    const cluster = new Cluster(config)
    const opened = {
      cluster,
      producer: new Producer(cluster, { ...config, kafka: { ...config.kafka, ...patient } }, id),
    }
    this.#opened.set(config, opened)
    return opened
  }
}
