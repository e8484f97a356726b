import { pino } from 'pino'
import type { HandlerLogger } from '../handler/handler.ts'
import type { Link } from '../protocol/link.ts'
import type { LogLevel, MainApi } from '../protocol/messages.ts'

const nearest: Record<string, LogLevel> = { trace: 'debug', fatal: 'error' }

/** A pino logger whose lines are posted at once to the main thread, so they keep their order and survive a crash. */
export function threadLogger(main: Link<MainApi>, thread: number, level: string): HandlerLogger {
  const write = (line: string): void => {
    const { level: label, msg, ...fields } = JSON.parse(line)
    main.tell('log', nearest[label] ?? label, fields, msg)
  }
  const known = level === 'silent' || level in pino.levels.values
  const formatters = { level: (label: string) => ({ level: label }) }
  return pino({ level: known ? level : 'debug', base: { thread }, timestamp: false, formatters }, { write })
}
