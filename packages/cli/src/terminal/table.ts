import { styleText } from 'node:util'
import { printable } from '@heddle/core/config/printable'

export type Cell = string | number | bigint | null | undefined

/** Aligned columns, with numbers to the right and a dash for what is unknown. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const texts = [headings, ...rows].map((row) => row.map((cell) => printable(String(cell ?? '-'))))
  const widths = headings.map((_, column) => texts.reduce((width, row) => Math.max(width, row[column]!.length), 0))
  const numeric = headings.map((_, column) => rows.some((row) => ['number', 'bigint'].includes(typeof row[column])))
  const [head, ...body] = texts.map((row) =>
    row
      .map((text, column) => (numeric[column] ? text.padStart(widths[column]!) : text.padEnd(widths[column]!)))
      .join('  ')
      .trimEnd(),
  )
  return [styleText('bold', head!), ...body].join('\n')
}
