import { parseArgs } from 'node:util'
import { messageOf } from '@heddle/core/errors'
import { z } from 'zod'

/** Reads a flag for each field of `flags`, and any of `cases`. Exits on `--help`, and on what it cannot understand. */
export function readCommandLine<Flags extends z.ZodObject>(
  usage: string,
  flags: Flags,
  cases: readonly string[] = [],
): z.output<Flags> & { chosen: readonly string[] } {
  try {
    const texts = Object.fromEntries(Object.keys(flags.shape).map((name) => [name, { type: 'string' } as const]))
    const { values, positionals } = parseArgs({
      options: { ...texts, help: { type: 'boolean', short: 'h' } },
      allowPositionals: cases.length > 0,
    })
    if (values.help) {
      console.log(usage)
      process.exit(0)
    }
    const unknown = positionals.find((name) => !cases.includes(name))
    if (unknown !== undefined) throw new Error(`No case is named ${unknown}.`)
    return { ...flags.parse(values), chosen: positionals.length > 0 ? positionals : cases }
  } catch (error) {
    console.error(`${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}\n\n${usage}`)
    process.exit(2)
  }
}
