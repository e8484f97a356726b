import { createAPI, type Reader } from '@platformatic/kafka'
import { fetchV12, fetchV13 } from '@platformatic/kafka/apis'
import type { Channel } from '../cluster/channel.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { ByteBudget } from './byte-budget.ts'
import type { Cursor, Ticket } from './cursor.ts'
import { FETCH_BY_ID_VERSION, type FetchReply, freeReply, type PartitionReply, parseFetchReply } from './fetch-reply.ts'
import { FetchSession, type PartitionAsk } from './fetch-session.ts'
import { type FetchSizes, fetchSizes } from './fetch-sizes.ts'
import { ReplyLimit } from './reply-limit.ts'

const SHORTEST_SIDE_WAIT_MS = 5
const LONGEST_SIDE_WAIT_MS = 100

/** A fetch costs both sides as much as a thousand records, so this share of the partitions with a backlog go in one. */
const GATHER_SHARE = 1 / 3
const MAX_GATHER_MS = 25

const QUOTA_WARNING =
  "A broker's quota keeps withholding records. Raise request_percentage or consumer_byte_rate: " +
  'by default, a batch of over ten seconds of that rate never passes'

const parse = (_id: number, _key: number, version: number, reader: Reader): FetchReply =>
  parseFetchReply(reader.buffer.buffers, version)
const fetchByName = createAPI<fetchV13.FetchRequest, FetchReply>(1, 12, fetchV12.createRequest, parse)
const fetchById = createAPI<fetchV13.FetchRequest, FetchReply>(1, 13, fetchV13.createRequest, parse)

const sessionErrors = new Set<number>([
  KafkaCode.FETCH_SESSION_ID_NOT_FOUND,
  KafkaCode.INVALID_FETCH_SESSION_EPOCH,
  KafkaCode.FETCH_SESSION_TOPIC_ID_ERROR,
])

export interface FetchHost {
  readonly cluster: Cluster
  readonly budget: ByteBudget
  /** How many brokers are being fetched from. */
  readonly brokerCount: number
  /** Applies one partition's part of a reply, and returns the size of its largest batch. */
  receive(cursor: Cursor, reply: PartitionReply, isFirstWithData: boolean): number
  /** The fetch failed as a whole. */
  unanswered(cursors: readonly Cursor[], error: unknown): void
  /** A reply has been applied, and the next fetch is on its way. */
  handOver(): void
}

/** A connection, with at most one fetch in flight. */
interface Lane {
  readonly channel: Channel
  readonly session: FetchSession
  ticket: Ticket
  /** What its fetch in flight should bring. Partitions that are at their end count for nothing. */
  expectedBytes: number
  /** Until when the broker may hold that fetch, by `performance.now()`. */
  dueAt: number
  /** The sum of the throttle times since a reply was last let through. */
  throttledMs: number
}

/**
 * Fetches from one broker. The main lane asks for all that can be fetched, and may be held for `fetch.max.wait.ms`.
 * Partitions that become fetchable meanwhile go on a side lane that waits only briefly. So idle partitions never hold
 * up a busy neighbour, and a partition that stays full causes no rapid polling.
 */
export class BrokerFetcher {
  /** In the order of asking: one that got data moves to the end. */
  readonly cursors = new Set<Cursor>()
  readonly #host: FetchHost
  readonly #main: Lane
  readonly #side: Lane
  readonly #limit = new ReplyLimit()
  #sideWaitMs = SHORTEST_SIDE_WAIT_MS
  #batchBytes = 0
  #gathering: NodeJS.Timeout | 'over' | undefined

  constructor(nodeId: number, host: FetchHost) {
    const lane = (purpose: string): Lane => ({
      channel: host.cluster.channel(nodeId, purpose),
      session: new FetchSession(),
      ticket: { open: false },
      expectedBytes: 0,
      dueAt: 0,
      throttledMs: 0,
    })
    this.#host = host
    this.#main = lane('fetch')
    this.#side = lane('side fetch')
  }

  /** Sends a fetch if a lane is free and some partition wants data. */
  fetch(): void {
    const lane = this.#main.ticket.open ? this.#side : this.#main
    const { budget, cluster, brokerCount } = this.#host
    const room = budget.room / brokerCount - this.#main.expectedBytes - this.#side.expectedBytes
    if (lane.ticket.open || room <= 0 || this.cursors.size === 0) return
    // The side lane always has a fetch in flight, so its idle partitions would otherwise be polled there for ever.
    const takesOver = lane === this.#main && this.#sideWaitMs === LONGEST_SIDE_WAIT_MS
    let behind = 0
    let hungry = 0
    const free: Cursor[] = []
    for (const cursor of this.cursors) {
      if (cursor.paused || !cursor.started) continue
      if (cursor.isBehind) behind++
      if (cursor.isBehind && cursor.bufferedBytes === 0) hungry++
      const isFree = !cursor.ticket?.open || (takesOver && !cursor.isBehind)
      if (isFree && budget.admits(cursor.queue)) free.push(cursor)
    }
    if (free.length === 0) return
    const sizes = fetchSizes(cluster.config, {
      room: Math.min(room, this.#limit.bytes),
      brokers: brokerCount,
      behind,
      roundTripMs: cluster.roundTripMs,
      batchBytes: this.#batchBytes,
    })
    // Nobody gets a second batch out of the room that others need for their first.
    const isScarce = hungry * this.#batchBytes > budget.room / brokerCount
    const wanting = free.filter(({ queue }) =>
      isScarce ? queue.bufferedBytes === 0 : queue.waitingBytes < sizes.partitionBytes / 2,
    )
    if (wanting.length > 0 && !this.#waitsForMore(wanting, behind)) this.#send(lane, wanting, sizes)
  }

  /** Partitions that still have work wait for company, for half as long as their last fetch has lasted them. */
  #waitsForMore(wanting: readonly Cursor[], behind: number): boolean {
    const canWait = wanting.every((cursor) => cursor.isBehind && cursor.bufferedBytes > 0)
    if (canWait && wanting.length < behind * GATHER_SHARE && this.#gathering !== 'over') {
      const lastedMs = performance.now() - wanting.at(-1)!.fetchedAt
      this.#gathering ??= setTimeout(() => this.#endGathering(), Math.min(lastedMs / 2, MAX_GATHER_MS)).unref()
      return true
    }
    clearTimeout(this.#gathering)
    this.#gathering = undefined
    return false
  }

  #endGathering(): void {
    this.#gathering = 'over'
    this.fetch()
  }

  #send(lane: Lane, cursors: readonly Cursor[], sizes: FetchSizes): void {
    const { kafka } = this.#host.cluster.config
    const ticket = { open: true }
    lane.ticket = ticket
    let haveIds = true
    let needsNews = false
    const asks = cursors.map((cursor) => {
      cursor.ticket = ticket
      haveIds &&= cursor.identity?.id !== undefined
      const last = lane.session.lastAsk(cursor)
      if (cursor.endOffset === undefined || cursor.trouble !== undefined) {
        needsNews = true
        // Within a session, the broker is silent about a partition that it thinks has not changed.
        if (last) lane.session.reset()
      }
      return ask(cursor, last, sizes)
    })
    const backlogBytes = asks.reduce((sum, { cursor, maxBytes }) => sum + (cursor.isBehind ? maxBytes : 0), 0)
    lane.expectedBytes = Math.min(backlogBytes, sizes.replyBytes)
    const minBytes = kafka['fetch.min.bytes']
    const isBrief = lane === this.#side && minBytes <= 1
    const waitMs = needsNews ? 0 : Math.min(kafka['fetch.max.wait.ms'], isBrief ? this.#sideWaitMs : Infinity)
    const isolation = kafka['isolation.level'] === 'read_committed' ? 1 : 0
    // A minimum that the reply may not reach would hold every fetch for the whole wait.
    const enoughBytes = Math.min(minBytes, sizes.replyBytes)
    const args = (version: number): fetchV13.FetchRequest => {
      lane.dueAt = performance.now() + waitMs
      const { id, epoch, topics, forgotten } = lane.session.request(asks, version >= FETCH_BY_ID_VERSION)
      return [
        waitMs,
        enoughBytes,
        sizes.replyBytes,
        isolation,
        id,
        epoch,
        topics,
        forgotten,
        kafka['client.rack'] ?? '',
      ]
    }
    const timeoutMs = waitMs + kafka['request.timeout.ms']
    lane.channel
      .request(haveIds ? [fetchById, fetchByName] : [fetchByName], args, { timeoutMs })
      .then((reply) => this.#apply(lane, reply))
      .catch((error: unknown) => {
        lane.session.reset()
        this.#host.unanswered(
          cursors.filter((cursor) => cursor.ticket === ticket),
          error,
        )
      })
      .then(() => {
        ticket.open = false
        lane.expectedBytes = 0
        this.fetch()
        this.#host.handOver()
      })
  }

  #apply(lane: Lane, reply: FetchReply): void {
    if (sessionErrors.has(reply.errorCode) && lane.session.isIncremental) {
      lane.session.reset()
      return
    }
    if (reply.errorCode !== KafkaCode.NONE) throw new KafkaError(reply.errorCode, 'fetch')
    if (reply.throttleTimeMs > 0 && reply.partitions.length === 0) {
      this.#withheld(lane, reply.throttleTimeMs)
      return
    }
    lane.session.answered(reply.sessionId)
    lane.throttledMs = 0

    const now = performance.now()
    let bytes = 0
    let largestBatch = 0
    for (const partition of reply.partitions) {
      const cursor = lane.session.cursorOf(partition)
      if (cursor?.ticket === lane.ticket) {
        cursor.ticket = undefined
        cursor.fetchedAt = now
        cursor.isThrottled = false
        if (partition.recordBytes > 0 && this.cursors.delete(cursor)) this.cursors.add(cursor)
        largestBatch = Math.max(largestBatch, this.#host.receive(cursor, partition, bytes === 0))
      }
      bytes += partition.recordBytes
    }
    freeReply(reply)
    if (bytes > 0) {
      this.#batchBytes = Math.max(largestBatch, this.#batchBytes * 0.75)
      this.#limit.received(bytes, now - lane.dueAt)
    }
    if (lane === this.#side) {
      this.#sideWaitMs = bytes > 0 ? SHORTEST_SIDE_WAIT_MS : Math.min(this.#sideWaitMs * 2, LONGEST_SIDE_WAIT_MS)
    }
  }

  #withheld(lane: Lane, throttleMs: number): void {
    const { kafka, log } = this.#host.cluster.config
    // The broker has not counted the request.
    lane.session.reset()
    for (const cursor of this.cursors) if (cursor.ticket === lane.ticket) cursor.isThrottled = true
    const patienceMs = kafka['request.timeout.ms'] - lane.throttledMs
    lane.throttledMs += throttleMs
    this.#limit.withheld(throttleMs, lane.throttledMs)
    if (patienceMs > 0 && throttleMs >= patienceMs) log.warn({ clientId: kafka['client.id'] }, QUOTA_WARNING)
  }
}

/** Keeps the last ask where it will do, since an unchanged partition costs nothing in a fetch session. */
function ask(cursor: Cursor, last: PartitionAsk | undefined, sizes: FetchSizes): PartitionAsk {
  const leaderEpoch = cursor.leader!.epoch
  const isCurrent = last !== undefined && last.offset === cursor.fetchOffset && last.leaderEpoch === leaderEpoch
  if (isCurrent && !cursor.isBehind) return last
  const room = Math.min(sizes.partitionBytes, cursor.share - cursor.bufferedBytes)
  const maxBytes = Math.max(room, sizes.leastPartitionBytes)
  if (isCurrent && last.maxBytes > maxBytes * 0.9 && last.maxBytes < maxBytes * 2) return last
  return { cursor, offset: cursor.fetchOffset, leaderEpoch, maxBytes }
}
