import type { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import type { PartitionOffset } from '@heddle/core/topic-partition'
import { encodeOffsetMap } from '../progress/offset-map.ts'
import type { OffsetRange } from '../progress/offset-range.ts'
import { State } from '../protocol/chunk-states.ts'
import type { Pass } from '../schedule/pass.ts'
import type { Committer, ResumePoint } from './committer.ts'

/** Kafka's default for `offset.metadata.max.bytes`. A broker with less says so, and the limit falls. */
const METADATA_CHARS = 4096

export interface CommitEntry {
  readonly pass: Pass
  readonly owned: OwnedPartition
  readonly offset: bigint
  readonly metadata: string
  /** Done records from here on are not recorded. */
  readonly cutAt: bigint | undefined
}

export type CommitTarget = Pick<ChunkSource, 'commit'>

/** At least once: commits the lowest unfinished offset, with a map of what is finished beyond it. */
export class OffsetCommitter implements Committer {
  /** Records in this state or a later one are not run again. */
  protected readonly doneState: number = State.finished
  readonly #source: CommitTarget
  readonly #passes: () => Iterable<Pass>
  #metadataChars = METADATA_CHARS

  constructor(source: CommitTarget, passes: () => Iterable<Pass>) {
    this.#source = source
    this.#passes = passes
  }

  async commit(signal?: AbortSignal): Promise<PartitionOffset[]> {
    let sent: CommitEntry[] = []
    const read = (): CommitEntry[] => {
      sent = [...this.#passes()].flatMap((pass) => this.#changeOf(pass) ?? [])
      // Until it is answered, the group may hold either the old entry or this one.
      for (const { pass } of sent) pass.ledger.inDoubt = true
      return sent
    }
    try {
      await this.#source.commit(read, signal)
    } catch (error) {
      const longest = sent.reduce((most, { metadata }) => Math.max(most, metadata.length), 0)
      if ((error as { code?: string }).code !== 'HEDDLE_COMMIT_METADATA_TOO_LARGE' || longest === 0) throw error
      this.#metadataChars = longest >> 1
      return this.commit(signal)
    }
    for (const entry of sent) this.acknowledged(entry)
    return sent.map(({ owned: { topic, partition }, offset, metadata }) => ({ topic, partition, offset, metadata }))
  }

  canRecord(pass: Pass): boolean {
    return this.entryAt(pass, Math.min(this.doneState, State.handled))?.cutAt === undefined
  }

  hasForfeited(): boolean {
    return false
  }

  async resumePoint(pass: Pass): Promise<ResumePoint> {
    const offset = pass.lowest(this.doneState)
    return { offset, skip: [...skippable(pass, this.doneState, offset)] }
  }

  protected entryFor(pass: Pass): CommitEntry | undefined {
    return this.entryAt(pass, State.finished)
  }

  protected acknowledged({ pass, offset, metadata }: CommitEntry): void {
    pass.ledger.record(offset, metadata)
  }

  protected entryAt(pass: Pass, state: number, offset = pass.lowest(state)): CommitEntry | undefined {
    if (offset === undefined) return undefined
    const ranges = skippable(pass, state, offset)
    const map = encodeOffsetMap(offset, { ranges, epoch: pass.progress.epoch }, this.#metadataChars)
    return { pass, owned: pass.owned, offset, ...map }
  }

  #changeOf(pass: Pass): CommitEntry | undefined {
    const entry = this.entryFor(pass)
    return entry !== undefined && pass.ledger.differsFrom(entry.offset, entry.metadata) ? entry : undefined
  }
}

function skippable({ progress }: Pass, state: number, from: bigint | undefined): Iterable<OffsetRange> {
  return state === State.finished && from !== undefined ? progress.skippableFrom(from) : progress.doneRanges(state)
}
