import { InvalidArgumentError } from 'commander'

// Parsers for commander. Each throws what commander turns into a message that names the flag.

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.')
  return Number(text)
}

export function positiveNumber(text: string): number {
  if (!/^0*[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.')
  return Number(text)
}

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected a port from 0 to 65535.')
  return Number(text)
}

/** Commander would keep the last of several, and a replay would then pass over the others without a word. */
export function once(text: string, earlier: unknown): string {
  if (earlier !== undefined) throw new InvalidArgumentError('This flag may be given only once.')
  return text
}

/** An unset shell variable gives an empty text, which every error contains. */
export function onceNotEmpty(text: string, earlier: unknown): string {
  if (text === '') throw new InvalidArgumentError('It may not be empty.')
  return once(text, earlier)
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text]
}

/** A flag that may be repeated, or hold several values with commas between them. */
export function list(text: string, earlier: string[] = []): string[] {
  const items = text.split(',').map((item) => item.trim())
  if (items.includes('')) throw new InvalidArgumentError('Expected a name, or several with commas between them.')
  return [...earlier, ...items]
}

export function pattern(text: string): RegExp {
  try {
    return new RegExp(text)
  } catch (error) {
    throw new InvalidArgumentError(`${(error as SyntaxError).message}.`)
  }
}

const unitMs: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const isoTime = /^(\d{4}-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/

/** An age such as `90m`, a UTC date, or a time with its zone. One without a zone would differ from machine to machine. */
function readMoment(text: string): Date | undefined {
  const [, amount, unit] = /^(\d{1,6})([smhd])$/.exec(text) ?? []
  if (unit !== undefined) return new Date(Date.now() - Number(amount) * unitMs[unit]!)
  const day = isoTime.exec(text)?.[1]
  // `Date` would roll 30 February over into March.
  if (day !== undefined && !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day))
    return new Date(text)
  return undefined
}

const momentForms = 'an age (30s, 90m, 2h, 7d), a date (2026-03-01) or a time (2026-03-01T12:00Z)'

export function moment(text: string): Date {
  const date = readMoment(text)
  if (date === undefined) throw new InvalidArgumentError(`Expected ${momentForms}.`)
  return date
}

export function startPoint(text: string): 'earliest' | 'latest' | Date {
  const start = text === 'earliest' || text === 'latest' ? text : readMoment(text)
  if (start === undefined) throw new InvalidArgumentError(`Expected earliest, latest, ${momentForms}.`)
  return start
}

export type TopicLayout = [name: string, partitions: number]

export function topicLayout(text: string, earlier: TopicLayout[] = []): TopicLayout[] {
  const [, name, partitions = '1'] = /^([\w.-]+)(?::([1-9]\d*))?$/.exec(text) ?? []
  if (name === undefined) throw new InvalidArgumentError('Expected a name, or name:partitions.')
  return [...earlier, [name, Number(partitions)]]
}

export interface OffsetRange {
  partition: number
  first: bigint
  last: bigint
}

/** `3:120` or `3:120-140`: a partition, then an offset or an inclusive range of them. */
export function offsetRanges(text: string, earlier: OffsetRange[] = []): OffsetRange[] {
  const ranges = list(text).map((item) => {
    const [, partition, first, last = first] = /^(\d+):(\d+)(?:-(\d+))?$/.exec(item) ?? []
    if (first === undefined || last === undefined || BigInt(last) < BigInt(first)) {
      throw new InvalidArgumentError('Expected partition:offset or partition:first-last.')
    }
    return { partition: Number(partition), first: BigInt(first), last: BigInt(last) }
  })
  return [...earlier, ...ranges]
}
