import { createReadStream } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { HeddleError } from '@heddle/core/errors'
import type { HistoryEvent } from './events.ts'
import { HISTORY_SUFFIX } from './history-writer.ts'

/** The events of every writer in the directory. A last line that a kill cut short is left out. */
export async function readHistory(directory: string): Promise<HistoryEvent[]> {
  const events: HistoryEvent[] = []
  for (const name of (await readdir(directory)).filter((each) => each.endsWith(HISTORY_SUFFIX)).sort()) {
    let unfinished = ''
    for await (const text of createReadStream(join(directory, name), { encoding: 'utf8', highWaterMark: 2 ** 20 })) {
      const lines = (unfinished + text).split('\n')
      unfinished = lines.pop()!
      for (const line of lines) events.push(parse(line, name))
    }
  }
  return events
}

function parse(line: string, file: string): HistoryEvent {
  try {
    return JSON.parse(line)
  } catch {
    throw new HeddleError('HEDDLE_INVALID_HISTORY', `${file} has a line that is not JSON.`)
  }
}
