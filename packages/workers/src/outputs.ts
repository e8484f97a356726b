import { randomUUID } from 'node:crypto'
import { Cluster } from '@heddle/core/cluster/cluster'
import type { ClientConfig } from '@heddle/core/config/client-options'
import { Producer } from '@heddle/core/produce/producer'
import type { Plan } from './plan.ts'
import type { OutputPurpose } from './protocol/messages.ts'

/**
 * The processor's producers. Each connects when it is first needed, and outlives the consumer's last commit. All exist
 * from the start, so that a write which a thread sends during a stop meets a closed one.
 */
export class Outputs {
  readonly #home: Cluster
  readonly #destination: Cluster
  readonly #producers: Record<OutputPurpose, Producer>
  readonly #newOutputProducer: () => Producer
  readonly #connectsAtStart: boolean

  constructor({ settings: { delivery, groupId }, config, outputConfig }: Plan) {
    const transactionalId =
      delivery === 'exactly-once' ? (config.kafka['transactional.id'] ?? `${groupId}-${randomUUID()}`) : undefined
    this.#home = new Cluster(config)
    this.#destination = outputConfig === config ? this.#home : new Cluster(outputConfig)
    // The next owner makes a failed output again, which must not then follow those of later records.
    const options = { haltOnFailure: delivery === 'at-least-once' }
    this.#newOutputProducer = () => new Producer(this.#destination, patient(outputConfig), transactionalId, options)
    this.#producers = { output: this.#newOutputProducer(), 'dead-letter': new Producer(this.#home, patient(config)) }
    this.#connectsAtStart = transactionalId !== undefined || outputConfig !== config
  }

  get waitingFor(): string | undefined {
    return (
      this.#destination.waitingFor ?? this.#producers.output.waitingFor ?? this.#producers['dead-letter'].waitingFor
    )
  }

  /** Finds an unreachable cluster or a missing right before any record is read. */
  async start(signal: AbortSignal): Promise<void> {
    if (!this.#connectsAtStart) return
    await this.#destination.connect([], signal)
    await this.#producers.output.start(signal)
  }

  producer(purpose: OutputPurpose): Producer {
    return this.#producers[purpose]
  }

  /** Gives up all unacknowledged outputs. */
  replaceProducer(): void {
    void this.#producers.output.close()
    this.#producers.output = this.#newOutputProducer()
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#producers).map((producer) => producer.close()))
    this.#destination.close()
    this.#home.close()
  }
}

/** Unless the user sets a limit, an outage is waited out: the inputs stay uncommitted meanwhile. */
function patient(config: ClientConfig): ClientConfig {
  if (config.givenProperties.has('delivery.timeout.ms')) return config
  return { ...config, kafka: { ...config.kafka, 'delivery.timeout.ms': Infinity } }
}
