import { messageOf } from '../errors.ts'
import type { Logger, LogMethod } from '../logger.ts'

/** The user's logger, made safe to call anywhere: a throw from it would cut short the work that was being logged. */
export function adaptLogger(logger: Logger): Logger {
  // winston has methods of the same names, which ignore a message that follows the fields.
  const isWinston = 'transports' in logger
  let warned = false
  const method =
    (level: Exclude<keyof Logger, 'level'>): LogMethod =>
    (fields, message) => {
      try {
        if (isWinston) logger[level]({ ...fields, message })
        else logger[level](fields, message)
      } catch (error) {
        if (!warned) process.emitWarning(`Heddle's log lines are being lost, as the logger threw: ${messageOf(error)}`)
        warned = true
      }
    }
  return {
    // bunyan's is a method.
    get level() {
      return typeof logger.level === 'string' ? logger.level : undefined
    },
    debug: method('debug'),
    info: method('info'),
    warn: method('warn'),
    error: method('error'),
  }
}
