import type { TopicPartition } from '@heddle/core/topic-partition'

// Times here are positions in the sorted history, so no two are equal.
export const NEVER = Number.POSITIVE_INFINITY

/** One member's hold on one partition, from its assignment to the next. */
export interface Ownership {
  readonly member: string
  readonly since: number
  /** It was lost, or its process or one of its threads died, so finished work may have gone unrecorded. */
  unclean: boolean
  released: boolean
}

export interface Call {
  /** NEVER if its thread or process died first. */
  endedAt: number
  ok: boolean
}

export interface RecordHistory {
  readonly offset: bigint
  key: string | undefined
  digest: number | undefined
  hasOtherDigest: boolean
  produced: boolean
  aborted: boolean
  /** Dead-lettered or skipped. */
  setAside: boolean
  startedAt: number
  /** When a handler first succeeded. */
  handledAt: number
  outputs: number
}

export interface Attempt {
  readonly record: RecordHistory
  readonly ownership: Ownership
  readonly call: Call
  readonly at: number
}

export interface Move {
  readonly offset: bigint
  readonly at: number
}

export interface Output {
  readonly record: RecordHistory
  readonly sink: string
  readonly part: string
}

/** All that happened to one partition. `records` is in offset order, and the rest in order of time. */
export interface PartitionHistory extends TopicPartition {
  records: RecordHistory[]
  readonly attempts: Attempt[]
  readonly commits: Move[]
  readonly seeks: Move[]
  readonly outputs: Output[]
  readonly ownerships: Ownership[]
}
