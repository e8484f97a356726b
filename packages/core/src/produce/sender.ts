import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import { Backoff } from '../cluster/retry.ts'
import { HeddleError } from '../errors.ts'
import { type OutputBatch, stampBatch } from '../records/write/index.ts'
import { splitBatch } from '../records/write/split-batch.ts'
import { partitionName } from '../topic-partition.ts'
import { MAX_IN_FLIGHT, PartitionQueue, type ProducerIdentity, type QueuedBatch } from './partition-queue.ts'
import { Patience } from './patience.ts'
import { outcomeOf } from './produce-outcome.ts'
import { type ProduceReply, produceVersions } from './produce-request.ts'
import type { ProducerContext } from './producer-context.ts'
import { nextIdentity } from './producer-id.ts'

const QUOTA_WARNING = "A broker's quota is holding back writes. Raise producer_byte_rate"

/** One call of `send`. */
interface Delivery {
  unsettled: number
  error?: unknown
  finish(): void
}

interface Lane {
  readonly queue: PartitionQueue<Delivery>
  readonly backoff: Backoff
  recovering: boolean
  mustWait: boolean
  mustRestart: boolean
}

interface Shipment {
  readonly lane: Lane
  readonly entry: QueuedBatch<Delivery>
}

/** Moves batches from their partitions' queues to the leaders, under one producer id, until its signal aborts. */
export class Sender {
  readonly #context: ProducerContext
  readonly #identity: ProducerIdentity
  readonly #transactionalId: string | null
  readonly #signal: AbortSignal
  readonly #lanes = new Map<string, Lane>()
  /** The lanes that hold batches, those served longest ago first. */
  readonly #busy = new Set<Lane>()
  readonly #requestsByBroker = new Map<number, number>()
  readonly #patienceByBroker = new Map<number, Patience>()
  readonly #splitTopics = new Set<string>()

  constructor(
    context: ProducerContext,
    identity: ProducerIdentity,
    transactionalId: string | null,
    signal: AbortSignal,
  ) {
    this.#context = context
    this.#identity = identity
    this.#transactionalId = transactionalId
    this.#signal = signal
    signal.addEventListener('abort', () => this.#giveUp(() => true, signal.reason), { once: true })
  }

  /** Settles only when every batch has, so that a caller who sends them again never has one queued twice. */
  async send(batches: readonly OutputBatch[], deadline?: AbortSignal): Promise<void> {
    this.#signal.throwIfAborted()
    deadline?.throwIfAborted()
    if (batches.length === 0) return
    const { promise, resolve } = Promise.withResolvers<void>()
    const delivery: Delivery = { unsettled: batches.length, finish: resolve }
    for (const batch of batches) {
      const lane = this.#laneOf(batch)
      lane.queue.push(batch, delivery)
      this.#busy.add(lane)
    }
    const expire = (): void => this.#giveUp(({ owner }) => owner === delivery, deadline?.reason)
    deadline?.addEventListener('abort', expire, { once: true })
    this.#dispatch()
    await promise
    deadline?.removeEventListener('abort', expire)
    if (delivery.error) throw delivery.error
  }

  #laneOf(batch: OutputBatch): Lane {
    return this.#lanes.getOrInsertComputed(partitionName(batch), () => ({
      queue: new PartitionQueue<Delivery>(batch, this.#identity),
      backoff: new Backoff(this.#context.config),
      recovering: false,
      mustWait: false,
      mustRestart: false,
    }))
  }

  #dispatch(): void {
    for (let requests = this.#plan(); requests.size > 0; requests = this.#plan()) {
      for (const [broker, { shipments, bytes }] of requests) void this.#request(broker, shipments, bytes)
    }
  }

  /** At most one request for each broker that has room for one. */
  #plan(): Map<number, { shipments: Shipment[]; bytes: number }> {
    const { cluster, config } = this.#context
    const requests = new Map<number, { shipments: Shipment[]; bytes: number }>()
    const now = performance.now()
    for (const lane of this.#busy) {
      const { queue } = lane
      if (queue.head === undefined) {
        this.#busy.delete(lane)
        this.#context.retries.clear(lane)
        continue
      }
      const leader = cluster.view.leaderOf(queue)
      if (leader < 0 || queue.stalled) {
        if (queue.inFlight === 0 && !lane.recovering) void this.#recover(lane)
        continue
      }
      const entry = (this.#requestsByBroker.get(leader) ?? 0) < MAX_IN_FLIGHT ? queue.next(leader, now) : undefined
      if (entry === undefined) continue
      const request = requests.get(leader) ?? { shipments: [], bytes: 0 }
      const bytes = request.bytes + entry.batch.bytes.length
      if (request.bytes > 0 && bytes > config.kafka['max.request.size']) continue
      request.shipments.push({ lane, entry })
      request.bytes = bytes
      requests.set(leader, request)
    }
    return requests
  }

  async #request(broker: number, shipments: readonly Shipment[], bytes: number): Promise<void> {
    const transactional = this.#transactionalId !== null
    for (const { lane, entry } of shipments) {
      lane.queue.sent(entry, broker)
      stampBatch(entry.batch.bytes, { ...lane.queue.identity, baseSequence: entry.sequence!, transactional })
      this.#busy.delete(lane)
      this.#busy.add(lane)
    }
    this.#requestsByBroker.set(broker, (this.#requestsByBroker.get(broker) ?? 0) + 1)

    const results = new Map<string, { errorCode: number; errorMessage: string | null | undefined }>()
    let failure: unknown
    try {
      const batches = shipments.map(({ entry }) => entry.batch)
      const reply = await this.#write(broker, batches, bytes)
      for (const { name, partitionResponses } of reply.responses) {
        for (const result of partitionResponses)
          results.set(partitionName({ topic: name, partition: result.index }), result)
      }
    } catch (error) {
      failure = error
    }

    this.#requestsByBroker.set(broker, this.#requestsByBroker.get(broker)! - 1)
    for (const shipment of shipments) {
      const name = partitionName(shipment.entry.batch)
      const { errorCode = KafkaCode.REQUEST_TIMED_OUT, errorMessage } = results.get(name) ?? {}
      const written = errorCode === KafkaCode.NONE || errorCode === KafkaCode.DUPLICATE_SEQUENCE_NUMBER
      this.#settle(
        shipment,
        written ? undefined : (failure ?? new KafkaError(errorCode, `write to ${name}`, errorMessage)),
      )
    }
    this.#dispatch()
  }

  async #write(broker: number, batches: readonly OutputBatch[], bytes: number): Promise<ProduceReply> {
    const { cluster, config } = this.#context
    const timeoutMs = config.kafka['request.timeout.ms']
    const patience = this.#patienceByBroker.getOrInsertComputed(broker, () => new Patience(timeoutMs))
    const reply = await patience.allow(bytes, (allowedMs) =>
      cluster.channel(broker, 'produce').request(produceVersions, [this.#transactionalId, timeoutMs, batches], {
        signal: this.#signal,
        timeoutMs: allowedMs,
      }),
    )
    const { throttleTimeMs } = reply
    if (throttleTimeMs >= timeoutMs)
      config.log.warn({ clientId: config.kafka['client.id'], throttleTimeMs }, QUOTA_WARNING)
    return reply
  }

  #settle({ lane, entry }: Shipment, error: unknown): void {
    const { queue } = lane
    const wanted = queue.holds(entry)
    const first = queue.head === entry
    queue.replied(entry, error === undefined, performance.now())
    if (!wanted) return
    if (error === undefined) {
      if (!queue.stalled) {
        lane.backoff.reset()
        this.#context.retries.clear(lane)
      }
      entry.batch.written?.fill(1)
      settle(entry.owner)
      return
    }
    const outcome = outcomeOf(error, first, this.#transactionalId !== null)
    // Those behind the first fail because it did, which is no reason to back off.
    lane.mustWait ||= first && (outcome === 'retry' || outcome === 'restart')
    if (outcome === 'restart') lane.mustRestart = true
    else if (outcome === 'retry') {
      if (first) this.#context.retries.note(lane, `write to ${partitionName(queue)}`, error as Error)
    } else if (outcome === 'too-large' && entry.batch.recordCount > 1) this.#split(lane, entry)
    else this.#refuse(lane, (other) => other === entry, outcome === 'too-large' ? tooLarge(entry.batch, error) : error)
  }

  #split(lane: Lane, entry: QueuedBatch<Delivery>): void {
    const { topic, bytes } = entry.batch
    if (!this.#splitTopics.has(topic)) {
      this.#splitTopics.add(topic)
      const message = "A batch is larger than its topic's max.message.bytes. Such batches are split, which is slow"
      this.#context.config.log.warn({ topic, bytes: bytes.length }, message)
    }
    const parts = splitBatch(entry.batch)
    entry.owner.unsettled += parts.length - 1
    lane.queue.split(entry, parts)
  }

  /** Runs once a lane has no leader, or has stalled and all its replies are in. */
  async #recover(lane: Lane): Promise<void> {
    const { cluster, topics, retries } = this.#context
    const { queue } = lane
    lane.recovering = true
    try {
      const leaderless = cluster.view.partition(queue)?.leader === -1
      if (leaderless) {
        retries.note(lane, `write to ${partitionName(queue)}`, new Error('The partition has no leader'))
      }
      if (leaderless || lane.mustWait) await lane.backoff.wait(this.#signal)
      lane.mustWait = false
      await topics.locate(queue)
      if (lane.mustRestart) queue.restart(await nextIdentity(this.#context, queue.identity, this.#signal))
      lane.mustRestart = false
      queue.resume()
    } catch (error) {
      this.#refuse(lane, () => true, error)
    }
    lane.recovering = false
    this.#dispatch()
  }

  #refuse(lane: Lane, matches: (entry: QueuedBatch<Delivery>) => boolean, error: unknown): void {
    for (const { owner } of lane.queue.remove(matches)) {
      owner.error ??= error
      // Nothing more of a transaction can count, and its other partitions might be slow to settle.
      if (this.#transactionalId !== null) owner.finish()
      settle(owner)
      this.#context.onFailure(error)
    }
  }

  #giveUp(matches: (entry: QueuedBatch<Delivery>) => boolean, error: unknown): void {
    for (const lane of this.#busy) this.#refuse(lane, matches, error)
    this.#dispatch()
  }
}

function settle(delivery: Delivery): void {
  if (--delivery.unsettled === 0) delivery.finish()
}

function tooLarge({ topic, bytes }: OutputBatch, cause: unknown): HeddleError {
  const message = `Topic ${topic} refused a record of ${bytes.length} bytes, which is more than its max.message.bytes.`
  return new HeddleError('HEDDLE_OUTPUT_TOO_LARGE', message, { cause })
}
