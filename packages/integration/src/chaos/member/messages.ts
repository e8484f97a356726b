import type { ProcessorOptions, ProcessorStatus } from 'heddle'

/** A member's one argument, as JSON. */
export interface MemberSettings {
  /** New after every restart. */
  readonly name: string
  /** For its log and its history. */
  readonly directory: string
  readonly handler: 'recorded' | 'recorded-batches' | 'counting'
  readonly options: Omit<ProcessorOptions, 'handler'>
  readonly commitEveryMs?: number
}

/** The `handlerConfig` of the recorded handlers. */
export interface RecordedConfig {
  readonly name: string
  readonly directory: string
  /** Each input gives one output here, which names the input's partition and offset. */
  readonly outputTopic?: string
  /** A bug for the checker to find: work that goes on after its handler has returned, or has been aborted. */
  readonly plant?: 'returns-early' | 'ignores-abort'
}

export const misdeeds = {
  throws: ['throw', 'reject'],
  hangs: ['wait-for-signal', 'never-settle', 'spin'],
  crashes: ['exit', 'uncaught'],
  allocates: ['allocate-slowly', 'allocate-at-once'],
} as const

export type Misdeed = (typeof misdeeds)[keyof typeof misdeeds][number]

/** The value of an input record: what its handler is to do. */
export interface Step {
  readonly id: string
  readonly waitMs?: number
  /** Waits until a file of this name is in the directory. */
  readonly gate?: string
  readonly misdeed?: Misdeed
  /** Otherwise only the first attempt misbehaves, in whichever process. */
  readonly always?: boolean
}

/** The file that shows that a step's misdeed took place. */
export const markOf = (id: string): string => `${id}.struck`

/** A member's answer to each line on its stdin. Offsets are text. */
export interface MemberReport extends Pick<ProcessorStatus, 'state' | 'group' | 'totals' | 'lag' | 'bufferedBytes'> {
  readonly waitingFor?: string
  readonly partitions: readonly { partition: number; finished?: string; lag?: number; waitingFor?: string }[]
  readonly rssBytes: number
  readonly cpuMs: number
}
