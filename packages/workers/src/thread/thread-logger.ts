import { pino } from 'pino'
import type { HandlerLogger } from '../handler/handler.ts'
import type { Link } from '../protocol/link.ts'
import type { LogLevel, MainApi } from '../protocol/messages.ts'

const nearest: Record<string, LogLevel> = { trace: 'debug', fatal: 'error' }

/** A pino logger whose lines are posted at once to the main thread, so they keep their order and survive a crash. */
export function threadLogger(main: Link<MainApi>, thread: number, level: string): HandlerLogger {
  const write = (line: string): void => {
    // Pino's own level comes first and is read apart, since a field of that name would replace it.
    const comma = line.indexOf(',')
    const { level: label } = JSON.parse(`${line.slice(0, comma)}}`)
    const { level: field, msg, ...fields } = JSON.parse(`{${line.slice(comma + 1)}`)
    // Under its own name it would do the same in the main logger's line.
    if (field !== undefined) fields._level = field
    main.tell('log', nearest[label] ?? label, fields, typeof msg === 'string' ? msg : JSON.stringify(msg))
  }
  const known = level === 'silent' || level in pino.levels.values
  const formatters = { level: (label: string) => ({ level: label }) }
  return pino({ level: known ? level : 'debug', base: { thread }, timestamp: false, formatters }, { write })
}
