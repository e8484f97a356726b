import type { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import { plainPartition } from '@heddle/core/topic-partition'
import { withDeadline } from '@heddle/core/waits'
import type { Assignment } from '../schedule/assignment.ts'

export const PROBE_MS = 5000

interface Sighting {
  /** The end that fetches had last reported. */
  readonly fetched: bigint | undefined
  asked?: bigint
}

/** A partition's end comes with its fetches. This asks for it where they bring none, so that the lag cannot seem to stand still. */
export class EndProbe {
  readonly #source: Pick<ChunkSource, 'cluster' | 'listOffsets'>
  readonly #sightings = new WeakMap<OwnedPartition, Sighting>()

  constructor(source: Pick<ChunkSource, 'cluster' | 'listOffsets'>) {
    this.#source = source
  }

  endOf(owned: OwnedPartition): bigint | undefined {
    return this.#currentSighting(owned)?.asked ?? owned.endOffset
  }

  /** Asks about those whose end has not moved since the last call, and about paused ones, which have no news to wait for. */
  async probe(assignments: Iterable<Assignment>, signal: AbortSignal): Promise<void> {
    const quiet: [OwnedPartition, Sighting][] = []
    for (const { owned, pass } of assignments) {
      const earlier = this.#currentSighting(owned)
      const sighting = earlier ?? { fetched: owned.endOffset }
      this.#sightings.set(owned, sighting)
      if (earlier !== undefined || pass.ceilings.has('pause')) quiet.push([owned, sighting])
    }
    // By cause of halt or else by leader, since one partition that cannot be asked about fails its whole lookup.
    const groups = Map.groupBy(quiet, ([owned]) => owned.error?.code ?? this.#source.cluster.view.leaderOf(owned))
    // Trouble with the cluster is reported by whatever needs it. Here the ends only stay as they were.
    await Promise.allSettled(groups.values().map((group) => this.#ask(group, signal)))
  }

  async #ask(group: readonly [OwnedPartition, Sighting][], signal: AbortSignal): Promise<void> {
    const partitions = group.map(([owned]) => plainPartition(owned))
    const ends = await withDeadline(PROBE_MS, Error, [signal], (deadline) =>
      this.#source.listOffsets(partitions, 'latest', deadline),
    )
    for (const [i, { offset }] of ends.entries()) group[i]![1].asked = offset
  }

  #currentSighting(owned: OwnedPartition): Sighting | undefined {
    const sighting = this.#sightings.get(owned)
    return sighting?.fetched === owned.endOffset ? sighting : undefined
  }
}
