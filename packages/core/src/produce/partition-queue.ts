import type { BatchStamp, OutputBatch } from '../records/write/index.ts'
import type { TopicPartition } from '../topic-partition.ts'

/** A broker remembers a producer's last five batches in each partition, and recognizes no older duplicate. */
export const MAX_IN_FLIGHT = 5

/**
 * A broker that holds no state for a producer accepts any sequence, so a second batch could overtake a first that
 * failed. Batches go one at a time unless an acknowledgement this recent shows that the state is there.
 */
const STATE_TRUSTED_MS = 5000

const SEQUENCES = 2 ** 31

export type ProducerIdentity = Pick<BatchStamp, 'producerId' | 'producerEpoch'>

export interface QueuedBatch<Owner> {
  readonly batch: OutputBatch
  readonly owner: Owner
  /** Given when first sent, and kept through retries so that the broker can tell a duplicate. */
  sequence: number | undefined
  state: 'waiting' | 'sent' | 'acknowledged'
}

/** One partition's unacknowledged batches: which may be sent next, and under what sequence. */
export class PartitionQueue<Owner> implements TopicPartition {
  readonly topic: string
  readonly partition: number
  identity: ProducerIdentity
  inFlight = 0
  /** Set by a failure. Nothing is sent until every reply is in and `resume` or `restart` is called. */
  stalled = false
  #entries: QueuedBatch<Owner>[] = []
  #nextSequence: number
  #acknowledgedAt = Number.NEGATIVE_INFINITY
  #broker = -1

  constructor({ topic, partition }: TopicPartition, identity: ProducerIdentity, firstSequence = 0) {
    this.topic = topic
    this.partition = partition
    this.identity = identity
    this.#nextSequence = firstSequence
  }

  get head(): QueuedBatch<Owner> | undefined {
    return this.#entries[0]
  }

  holds(entry: QueuedBatch<Owner>): boolean {
    return this.#entries.includes(entry)
  }

  push(batch: OutputBatch, owner: Owner): void {
    this.#entries.push({ batch, owner, sequence: undefined, state: 'waiting' })
  }

  /** The batch that may go to `broker` now. */
  next(broker: number, now: number): QueuedBatch<Owner> | undefined {
    const window = now - this.#acknowledgedAt < STATE_TRUSTED_MS ? MAX_IN_FLIGHT : 1
    if (this.stalled || this.inFlight >= window || (this.inFlight > 0 && broker !== this.#broker)) return undefined
    return this.#entries.slice(0, window).find(({ state }) => state === 'waiting')
  }

  sent(entry: QueuedBatch<Owner>, broker: number): void {
    if (entry.sequence === undefined) {
      entry.sequence = this.#nextSequence
      this.#nextSequence = sequenceAfter(entry.sequence, entry.batch)
    }
    entry.state = 'sent'
    this.#broker = broker
    this.inFlight++
  }

  /** Every `sent` is followed by one of these, even if its batch has been removed meanwhile. */
  replied(entry: QueuedBatch<Owner>, acknowledged: boolean, now: number): void {
    this.inFlight--
    entry.state = acknowledged ? 'acknowledged' : 'waiting'
    this.#acknowledgedAt = acknowledged && !this.stalled ? now : Number.NEGATIVE_INFINITY
    if (!acknowledged) this.stalled = true
    this.#trim()
  }

  resume(): void {
    this.stalled = false
  }

  /** Starts the sequences again, after the broker said that the first batch does not follow on from what it has. */
  restart(identity: ProducerIdentity): void {
    this.identity = identity
    this.#nextSequence = 0
    this.#entries = this.#entries.filter(({ state }) => state !== 'acknowledged')
    for (const entry of this.#entries) entry.sequence = undefined
    this.resume()
  }

  /** Puts smaller batches in the place of one. They share out its sequences, so those behind keep theirs. */
  split(entry: QueuedBatch<Owner>, parts: readonly OutputBatch[]): void {
    let next = entry.sequence!
    const entries = parts.map((batch): QueuedBatch<Owner> => {
      const sequence = next
      next = sequenceAfter(sequence, batch)
      return { batch, owner: entry.owner, sequence, state: 'waiting' }
    })
    this.#entries.splice(this.#entries.indexOf(entry), 1, ...entries)
  }

  /** Gives up on batches. If that leaves a gap in the sequences, the broker says so, and `restart` follows. */
  remove(matches: (entry: QueuedBatch<Owner>) => boolean): QueuedBatch<Owner>[] {
    const { removed = [], kept = [] } = Object.groupBy(this.#entries, (entry) =>
      entry.state !== 'acknowledged' && matches(entry) ? 'removed' : 'kept',
    )
    this.#entries = kept
    this.#trim()
    return removed
  }

  /** An acknowledged batch behind an unacknowledged one stays, since it takes up a place in the broker's memory. */
  #trim(): void {
    while (this.#entries[0]?.state === 'acknowledged') this.#entries.shift()
  }
}

function sequenceAfter(sequence: number, batch: OutputBatch): number {
  return (sequence + batch.recordCount) % SEQUENCES
}
