import type { PartitionOffset } from '@heddle/core/topic-partition'

/** What the group holds for one assignment of a partition, as far as this member knows. */
export class Ledger {
  offset: bigint | undefined
  metadata: string
  /** A commit was sent and not acknowledged. */
  inDoubt = false

  constructor(stored: PartitionOffset | undefined) {
    this.offset = stored?.offset
    this.metadata = stored?.metadata ?? ''
  }

  differsFrom(offset: bigint, metadata: string): boolean {
    return this.inDoubt || offset !== this.offset || metadata !== this.metadata
  }

  record(offset: bigint, metadata: string): void {
    this.offset = offset
    this.metadata = metadata
    this.inDoubt = false
  }
}
