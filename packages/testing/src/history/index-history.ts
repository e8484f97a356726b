import { HeddleError } from '@heddle/core/errors'
import type { TopicPartition } from '@heddle/core/topic-partition'
import type { HistoryEvent } from './events.ts'
import { type Call, NEVER, type Ownership, type PartitionHistory, type RecordHistory } from './partition-history.ts'

type EventAtOffset = Extract<HistoryEvent, { offset: string }>

const invalid = (problem: string): HeddleError =>
  new HeddleError('HEDDLE_INVALID_HISTORY', `An event of the history ${problem}.`)

function offsetOf({ offset }: EventAtOffset): bigint {
  if (typeof offset !== 'string' || !/^(0|[1-9]\d*)$/.test(offset))
    throw invalid('has an offset that is not decimal text')
  return BigInt(offset)
}

class PartitionIndex {
  readonly history: PartitionHistory
  readonly owners = new Map<string, Ownership>()
  readonly #records = new Map<string, RecordHistory>()

  constructor({ topic, partition }: TopicPartition) {
    this.history = { topic, partition, records: [], attempts: [], commits: [], seeks: [], outputs: [], ownerships: [] }
  }

  record(event: EventAtOffset & { key?: string; digest?: number }): RecordHistory {
    let record = this.#records.get(event.offset)
    if (!record) {
      record = {
        offset: offsetOf(event),
        key: undefined,
        digest: undefined,
        hasOtherDigest: false,
        produced: false,
        aborted: false,
        setAside: false,
        startedAt: NEVER,
        handledAt: NEVER,
        outputs: 0,
      }
      this.#records.set(event.offset, record)
      this.history.records.push(record)
    }
    record.key ??= event.key
    record.digest ??= event.digest
    if (event.digest !== undefined && event.digest !== record.digest) record.hasOtherDigest = true
    return record
  }

  assign(member: string, since: number): Ownership {
    const ownership = { member, since, unclean: false, released: false }
    this.owners.set(member, ownership)
    this.history.ownerships.push(ownership)
    return ownership
  }

  owner(member: string, at: number): Ownership {
    return this.owners.get(member) ?? this.assign(member, at)
  }

  finish(): PartitionHistory {
    for (const { record, call, ownership } of this.history.attempts) {
      if (call.ok) record.handledAt = Math.min(record.handledAt, call.endedAt)
      if (call.endedAt === NEVER) ownership.unclean = true
    }
    this.history.records.sort((a, b) => (a.offset < b.offset ? -1 : 1))
    return this.history
  }
}

class HistoryIndex {
  readonly partitions: PartitionIndex[] = []
  readonly #topics = new Map<string, PartitionIndex[]>()
  readonly #running = new Map<string, Call>()

  add(event: HistoryEvent, at: number): void {
    if (event.type === 'ended') {
      const name = `${event.member} ${event.call}`
      Object.assign(this.#running.get(name) ?? {}, { endedAt: at, ok: event.ok })
      this.#running.delete(name)
    } else if (event.type === 'crashed') {
      for (const { owners } of this.partitions) {
        const ownership = owners.get(event.member)
        if (ownership && !ownership.released) ownership.unclean = true
      }
    } else {
      this.#addTo(this.#partition(event), event, at)
    }
  }

  #addTo(index: PartitionIndex, event: Extract<HistoryEvent, TopicPartition>, at: number): void {
    const { attempts, commits, seeks, outputs } = index.history
    switch (event.type) {
      case 'produced':
      case 'aborted':
        index.record(event)[event.type] = true
        break
      case 'started': {
        const name = `${event.member} ${event.call}`
        const call = this.#running.get(name) ?? { endedAt: NEVER, ok: false }
        this.#running.set(name, call)
        const record = index.record(event)
        record.startedAt = Math.min(record.startedAt, at)
        attempts.push({ record, ownership: index.owner(event.member, at), call, at })
        break
      }
      case 'dead-lettered':
      case 'skipped':
        index.record(event).setAside = true
        break
      case 'output': {
        const record = index.record(event)
        record.outputs++
        outputs.push({ record, sink: event.sink ?? '', part: event.part ?? '' })
        break
      }
      case 'committed':
        commits.push({ offset: offsetOf(event), at })
        break
      case 'sought':
        seeks.push({ offset: offsetOf(event), at })
        break
      case 'assigned':
        index.assign(event.member, at)
        break
      case 'revoked':
      case 'lost': {
        const ownership = index.owner(event.member, at)
        ownership.released = true
        ownership.unclean ||= event.type === 'lost'
        break
      }
      default:
        throw invalid('is of no known type')
    }
  }

  #partition(place: TopicPartition): PartitionIndex {
    let partitions = this.#topics.get(place.topic)
    if (!partitions) {
      partitions = []
      this.#topics.set(place.topic, partitions)
    }
    let index = partitions[place.partition]
    if (!index) {
      if (typeof place.topic !== 'string' || !Number.isInteger(place.partition)) throw invalid('names no partition')
      index = partitions[place.partition] = new PartitionIndex(place)
      this.partitions.push(index)
    }
    return index
  }
}

/** Sorts the events by time, and turns them into what each check reads. */
export function indexHistory(events: Iterable<HistoryEvent>): PartitionHistory[] {
  const sorted = [...events]
  if (!sorted.every((event) => Number.isFinite(event?.at))) throw invalid('has no time')
  sorted.sort((a, b) => a.at - b.at)
  const index = new HistoryIndex()
  for (let at = 0; at < sorted.length; at++) index.add(sorted[at]!, at)
  return index.partitions.map((partition) => partition.finish())
}
