import type { TopicPartition } from '@heddle/core/topic-partition'

interface Timed {
  /** Any clock that all writers share. Events at the same time count in the order given. */
  readonly at: number
}

/** Offsets are decimal text, since JSON has no 64-bit integers. */
interface AtOffset extends Timed, TopicPartition {
  readonly offset: string
}

interface Contents {
  /** The record's lane under key ordering. A record without one is unordered there. */
  readonly key?: string
  /** A checksum of its key and value. */
  readonly digest?: number
}

interface InMember {
  readonly member: string
}

/** One line of a history. It is plain data, so it survives JSON and `postMessage`. */
export type HistoryEvent =
  /** The broker acknowledged the record, or it belongs to an aborted transaction. Either may be logged at any time. */
  | (AtOffset & Contents & { readonly type: 'produced' | 'aborted' })
  /** A handler was entered. `call` is unique in the member; the records of one batch share it. */
  | (AtOffset & Contents & InMember & { readonly type: 'started'; readonly call: string })
  | (Timed & InMember & { readonly type: 'ended'; readonly call: string; readonly ok: boolean })
  /** The record is in the dead-letter topic, or was passed over on purpose. Either may be logged at any time. */
  | (AtOffset & { readonly type: 'dead-lettered' | 'skipped' })
  /** What this input gave was read from the partition named by `sink`. `part` tells several outputs of one input apart. */
  | (AtOffset & { readonly type: 'output'; readonly sink?: string; readonly part?: string })
  /** The broker was seen to hold this offset, or a member was told to seek to it. */
  | (AtOffset & { readonly type: 'committed' | 'sought' })
  /** `lost` is any hand-over without a final commit of all finished work. */
  | (Timed & TopicPartition & InMember & { readonly type: 'assigned' | 'revoked' | 'lost' })
  /** The member's process, or one of its threads, died. */
  | (Timed & InMember & { readonly type: 'crashed' })
