import { styleText } from 'node:util'
import { type DestinationStream, destination, levels, pino } from 'pino'
import type { Logger } from '../logger.ts'
import { invalidOption } from './parse-options.ts'
import { printable } from './printable.ts'

/** Logs to stderr: readable lines on a terminal, JSON elsewhere. Writes are synchronous, so nothing is lost at exit. */
export function createLogger(defaultLevel = 'info'): Logger {
  const level = process.env.HEDDLE_LOG_LEVEL?.toLowerCase() || defaultLevel
  const known = [...Object.keys(levels.values), 'silent']
  if (!known.includes(level)) throw invalidOption(`HEDDLE_LOG_LEVEL must be one of ${known.join(', ')}.`)

  const stream: DestinationStream = process.stderr.isTTY
    ? { write: (json) => process.stderr.write(readableLine(json)) }
    : stderrLines()
  return pino({ name: 'heddle', level, serializers: { err: errorFields, error: errorFields } }, stream)
}

/** Drops a line that cannot be written, as to a full disk. pino's stream would throw, and keep it in memory. */
function stderrLines(): DestinationStream {
  let stream: DestinationStream | undefined
  return {
    write(line) {
      try {
        stream ??= destination({ dest: 2, sync: true })
        stream.write(line)
      } catch {
        stream = undefined
      }
    },
  }
}

// pino's own serializer copies every field, and a protocol error carries the reply, records included.
function errorFields(error: unknown): unknown {
  if (!(error instanceof Error)) return error
  return { type: error.name, code: (error as { code?: unknown }).code, message: error.message, stack: error.stack }
}

const levelColours = { warn: 'yellow', error: 'red', fatal: 'red', info: 'green' } as const

/** One of pino's JSON lines as one line for a person: time, level, message, then the fields. */
export function readableLine(json: string): string {
  const { time, level, msg = '', pid, hostname, name, ...fields } = JSON.parse(json, keepLongIntegers)
  const label = levels.labels[level] ?? String(level)
  const paint = (colour: Parameters<typeof styleText>[0], text: string): string =>
    styleText(colour, text, { stream: process.stderr })
  const details = Object.entries(fields).map(([key, value]) => `${key}=${readableValue(value)}`)
  const parts = [
    paint('dim', new Date(time).toTimeString().slice(0, 8)),
    paint(levelColours[label as keyof typeof levelColours] ?? 'dim', label.padEnd(5)),
    printable(String(msg)),
    ...(details.length > 0 ? [paint('dim', printable(details.join(' ')))] : []),
  ]
  return `${parts.join(' ')}\n`
}

function readableValue(value: unknown): string {
  if (typeof value === 'string' && !/\s/.test(value)) return value
  return JSON.stringify(value, (key, inner) => (key === 'stack' ? undefined : inner))
}

// An offset past 2^53 would be rounded as a number.
function keepLongIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source : value
}
