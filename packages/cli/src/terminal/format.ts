import { printable } from '@heddle/core/config/printable'

export function count(value: number | bigint): string {
  return String(typeof value === 'number' ? Math.round(value) : value).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function counted(value: number | bigint, noun: string): string {
  return `${count(value)} ${noun}${Number(value) === 1 ? '' : 's'}`
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return `${seconds}s`
  const minutes = Math.floor(seconds / 60)
  const both = minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
  return both.replace(/ 0.$/, '')
}

export function bytes(size: number): string {
  if (size < 1024) return `${size} B`
  return size < 2 ** 20 ? `${Math.round(size / 1024)} KiB` : `${Number((size / 2 ** 20).toFixed(1))} MiB`
}

/** One line of JSON, with 64-bit integers as strings, since most readers of JSON would round them. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value, (_, inner) => (typeof inner === 'bigint' ? String(inner) : inner))
  // JSON lets some control characters through. Their escapes mean the same to a parser, and nothing to a terminal.
  return printable(json)
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`)
}
