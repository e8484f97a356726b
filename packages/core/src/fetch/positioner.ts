import type { Cluster } from '../cluster/cluster.ts'
import { KafkaCode, KafkaError } from '../cluster/kafka-error.ts'
import type { HeddleError } from '../errors.ts'
import { lower } from '../offsets.ts'
import type { SeekTarget } from '../source/owned-partition.ts'
import { partitionName } from '../topic-partition.ts'
import type { Cursor } from './cursor.ts'
import { askEpochEnds, askOffsets, type OffsetAnswers, type OffsetTarget } from './offset-lookup.ts'
import { mayReset, noOffset, startTarget } from './reset-policy.ts'

/** Each of these ends the cursor's turn, so that the positioner leaves it alone from then on. */
export interface PositionerHost {
  readonly cluster: Cluster
  /** Its fetch offset is valid for this leader. */
  ready(cursor: Cursor, nodeId: number, epoch: number): void
  /** Records already taken are no longer in the log. */
  rewind(cursor: Cursor, target: SeekTarget): void
  setBack(cursors: readonly Cursor[], error: unknown): void
  halt(cursor: Cursor, error: HeddleError): void
}

/** One attempt to give cursors valid fetch offsets at their leader: seeks, resets and the check for truncation. */
export class Positioner {
  readonly #host: PositionerHost
  readonly #leader: number
  /** The turn and the leader epoch that each cursor came with. */
  readonly #cursors = new Map<Cursor, { turn: number; epoch: number }>()

  constructor(host: PositionerHost, leader: number, cursors: readonly Cursor[]) {
    this.#host = host
    this.#leader = leader
    for (const cursor of cursors) {
      this.#cursors.set(cursor, { turn: cursor.turn, epoch: host.cluster.view.partition(cursor)!.leaderEpoch })
    }
  }

  async run(): Promise<void> {
    try {
      this.#passOnReady()
      await this.#checkTruncation()
      await this.#recoverRange()
      await this.#lookUpTargets()
    } catch (error) {
      this.#host.setBack(this.#current(), error)
    }
  }

  /** Those that no seek, revocation or outcome has taken away. */
  #current(): Cursor[] {
    return [...this.#cursors].filter(([cursor, { turn }]) => cursor.turn === turn).map(([cursor]) => cursor)
  }

  #passOnReady(): void {
    for (const cursor of this.#current()) if (!cursor.lookup && !this.#mayBeTruncated(cursor)) this.#ready(cursor)
  }

  #ready(cursor: Cursor): void {
    this.#host.ready(cursor, this.#leader, this.#cursors.get(cursor)!.epoch)
  }

  #mayBeTruncated(cursor: Cursor): boolean {
    const { epoch } = this.#cursors.get(cursor)!
    const lastRead = cursor.epochBefore(cursor.fetchOffset)
    return lastRead >= 0 && lastRead < epoch && cursor.leader?.epoch !== epoch
  }

  async #checkTruncation(): Promise<void> {
    const { cluster } = this.#host
    const asked = this.#current().filter((cursor) => this.#mayBeTruncated(cursor))
    const answers = await askEpochEnds(cluster, this.#leader, asked, (cursor) => cursor.epochBefore(cursor.fetchOffset))
    for (const [cursor, leadersEnd] of this.#accepted(asked, answers)) {
      // A leader that never saw the epochs read last may have records of its own at their offsets.
      const { leaderEpoch } = answers.get(partitionName(cursor))!
      const ourEnd = leaderEpoch < cursor.latestEpoch ? cursor.endOfEpoch(leaderEpoch) : undefined
      const end = lower(ourEnd ?? leadersEnd, leadersEnd)
      if (end < 0n)
        this.#resetBackwards(cursor, 'the log no longer has the leader epoch that it was read in', cursor.position!)
      else if (end >= cursor.position!) {
        if (end < cursor.fetchOffset) cursor.moveTo(cursor.position!)
        if (!cursor.lookup) this.#ready(cursor)
      } else this.#resetBackwards(cursor, `the log was truncated to offset ${end}`, end, end)
    }
  }

  async #recoverRange(): Promise<void> {
    const { log } = this.#host.cluster.config
    const outOfRange = (): Cursor[] => this.#current().filter(({ lookup }) => lookup === 'out-of-range')
    for (const [cursor, first] of await this.#offsets(outOfRange(), () => 'earliest')) {
      if (first <= cursor.fetchOffset) continue
      const { topic, partition, fetchOffset } = cursor
      const why = `offsets ${fetchOffset} to ${first - 1n} were deleted before they were read`
      if (mayReset(this.#host.cluster.config)) {
        const fields = { topic, partition, missingFrom: String(fetchOffset), resumeAt: String(first) }
        log.warn(fields, `${partitionName(cursor)}: ${why}`)
        cursor.skipTo(first)
        this.#ready(cursor)
      } else this.#host.halt(cursor, noOffset(cursor, why))
    }
    let isViewStale = false
    for (const [cursor, end] of await this.#offsets(outOfRange(), () => 'latest')) {
      const waits = this.#awaitsNewerLeader(cursor)
      isViewStale ||= waits
      if (end < cursor.position! && !waits) this.#resetBackwards(cursor, `the log ends at offset ${end}`, end)
      else {
        // The broker was catching up or no longer leads, or only records not yet taken are gone.
        cursor.moveTo(cursor.position!)
        this.#host.setBack([cursor], new KafkaError(KafkaCode.OFFSET_OUT_OF_RANGE, `fetch ${partitionName(cursor)}`))
      }
    }
    if (isViewStale) this.#host.cluster.favourNext()
  }

  /** An offset from a later epoch than the leader's means stale metadata or, if that lasts, another cluster's offset. */
  #awaitsNewerLeader(cursor: Cursor): boolean {
    const { epoch } = this.#cursors.get(cursor)!
    if (epoch < 0 || cursor.epochBefore(cursor.position!) <= epoch) return false
    cursor.resetPutOffAt ??= performance.now()
    return performance.now() - cursor.resetPutOffAt < this.#host.cluster.config.kafka['request.timeout.ms']
  }

  async #lookUpTargets(): Promise<void> {
    for (const [cursor, offset] of await this.#offsets(this.#current(), ({ lookup }) => lookup as OffsetTarget)) {
      cursor.moveTo(offset)
      this.#ready(cursor)
    }
  }

  /** What was fetched from `goneFrom` on is no longer in the log. */
  #resetBackwards(cursor: Cursor, fact: string, goneFrom: bigint, target?: bigint): void {
    const { config } = this.#host.cluster
    const { topic, partition, position } = cursor
    const why = `its position is ${position}, but ${fact}`
    if (!mayReset(config)) {
      cursor.moveTo(position!)
      cursor.truncatedAt = goneFrom
      this.#host.halt(cursor, noOffset(cursor, why))
      return
    }
    const resumeAt = target ?? startTarget(config)!
    config.log.warn({ topic, partition, resumeAt: String(resumeAt) }, `${partitionName(cursor)} is rewound: ${why}`)
    this.#host.rewind(cursor, resumeAt)
  }

  async #offsets(
    asked: readonly Cursor[],
    targetOf: (cursor: Cursor) => OffsetTarget,
  ): Promise<Iterable<[Cursor, bigint]>> {
    const targets = new Map(asked.map((cursor) => [cursor, targetOf(cursor)]))
    const answers = await askOffsets(this.#host.cluster, this.#leader, asked, (cursor) => targets.get(cursor)!)
    for (const [name, { errorCode, offset }] of answers) {
      if (errorCode === KafkaCode.NONE && offset < 0n) answers.delete(name)
    }
    return this.#accepted(asked, answers)
  }

  /** Sets back the cursors that were refused. Lazy, so that each is known to be current at the moment it is used. */
  *#accepted(asked: readonly Cursor[], answers: OffsetAnswers): Iterable<[Cursor, bigint]> {
    for (const cursor of asked) {
      if (cursor.turn !== this.#cursors.get(cursor)!.turn) continue
      const name = partitionName(cursor)
      const { errorCode, offset } = answers.get(name) ?? { errorCode: KafkaCode.OFFSET_NOT_AVAILABLE, offset: -1n }
      if (errorCode === KafkaCode.NONE) yield [cursor, offset]
      else this.#host.setBack([cursor], new KafkaError(errorCode, `look up an offset of ${name}`))
    }
  }
}
