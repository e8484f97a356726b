import { encodeBatch } from '../../../core/test/records/batches.ts'
import type { BatchPlan, Scenario, Script } from './scenario.ts'

export const INPUT = 'in'
export const OUTPUT = 'out'
export const DEAD_LETTERS = 'dead'

export interface InputRecord {
  /** Also its value. */
  readonly name: string
  readonly partition: number
  readonly offset: bigint
  readonly key: string | null
  readonly script: Script
  /** Records that must run in order share it. */
  readonly lane: string
}

export interface InputBatch {
  readonly arrivesAtMs: number
  readonly nextOffset: bigint
  readonly bytes: Uint8Array
}

/** One partition of the topic that is read. */
export class InputLog {
  readonly records: InputRecord[] = []
  readonly batches: InputBatch[] = []
  readonly start: bigint
  end: bigint

  constructor(partition: number, plans: readonly BatchPlan[], { firstOffset, ordering, orderBy }: Scenario) {
    this.start = firstOffset
    this.end = firstOffset
    let arrivesAtMs = 0
    for (const plan of plans) {
      const baseOffset = this.end
      const records = plan.records.map(({ key, script, gapBefore }): InputRecord => {
        const offset = this.end + BigInt(gapBefore)
        const name = `${partition}@${offset - firstOffset}`
        // `orderBy` cannot tell the lane of a record that it cannot see.
        const byKey = orderBy && script === 'undecodable' ? name : `${partition}/${key}`
        const lane = { partition: `${partition}`, key: byKey, none: name }[ordering]
        this.end = offset + 1n
        return { name, partition, offset, key: key === 0 ? null : `key ${key}`, script, lane }
      })
      this.end += BigInt(plan.gapAfter + (records.length === 0 ? 1 : 0))
      arrivesAtMs += plan.arrivesAfterMs
      const written = records.map(({ offset, key, name }) => ({ offset, key, value: name }))
      const options = { baseOffset, lastOffset: this.end - 1n, codec: plan.compressed ? 'lz4' : 'none' } as const
      const bytes = records.length === 0 ? new Uint8Array() : encodeBatch(written, options)
      this.records.push(...records)
      this.batches.push({ arrivesAtMs, nextOffset: this.end, bytes })
    }
  }
}
