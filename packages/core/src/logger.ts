export type LogMethod = (fields: object, message?: string) => void

/** The part of pino's interface that Heddle calls, so that any logger of that shape will do. */
export interface Logger {
  /** Threads drop lines below this level before they cross to the main thread. */
  readonly level?: string
  debug: LogMethod
  info: LogMethod
  warn: LogMethod
  error: LogMethod
}
