import { randomUUID } from 'node:crypto'
import { Cluster } from '@heddle/core/cluster/cluster'
import type { ClientConfig } from '@heddle/core/config/client-options'
import { Producer } from '@heddle/core/produce/producer'
import type { Plan } from './plan.ts'
import type { OutputPurpose } from './protocol/messages.ts'
import type { WorkerSettings } from './protocol/settings.ts'

interface Destination {
  readonly cluster: Cluster
  readonly producer: Producer
}

/**
 * The processor's producers. Each connects when it is first needed, and outlives the consumer's last commit. All exist
 * from the start, so that a write which a thread sends during a stop meets a closed one.
 */
export class Outputs {
  readonly #destinations: Record<OutputPurpose, Destination>
  readonly #distinct: readonly Destination[]
  readonly #connectsAtStart: boolean

  constructor({ settings, config, outputConfig }: Plan) {
    const home = destinationOf(config, settings)
    const output = outputConfig === config ? home : destinationOf(outputConfig, settings)
    this.#destinations = { output, 'dead-letter': home }
    this.#distinct = [...new Set([output, home])]
    this.#connectsAtStart = settings.delivery === 'exactly-once' || output !== home
  }

  get waitingFor(): string | undefined {
    return this.#distinct.map(({ producer }) => producer.waitingFor).find((reason) => reason !== undefined)
  }

  /** Finds an unreachable cluster or a missing right before any record is read. */
  async start(signal: AbortSignal): Promise<void> {
    if (!this.#connectsAtStart) return
    const { cluster, producer } = this.#destinations.output
    await cluster.connect([], signal)
    await producer.start(signal)
  }

  producer(purpose: OutputPurpose): Producer {
    return this.#destinations[purpose].producer
  }

  async close(): Promise<void> {
    for (const { cluster, producer } of this.#distinct) {
      await producer.close()
      cluster.close()
    }
  }
}

function destinationOf(config: ClientConfig, { delivery, groupId }: WorkerSettings): Destination {
  // Unless the user sets a limit, an outage is waited out: the inputs stay uncommitted meanwhile.
  const patient = config.givenProperties.has('delivery.timeout.ms') ? {} : { 'delivery.timeout.ms': Infinity }
  const transactionalId =
    delivery === 'exactly-once' ? (config.kafka['transactional.id'] ?? `${groupId}-${randomUUID()}`) : undefined
  const cluster = new Cluster(config)
  const producer = new Producer(cluster, { ...config, kafka: { ...config.kafka, ...patient } }, transactionalId)
  return { cluster, producer }
}
