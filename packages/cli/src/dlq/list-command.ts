import { clientConfig, withCluster } from '../connection.ts'
import { gatherOptions } from '../options/gather-options.ts'
import { counted, print, toJson } from '../terminal/format.ts'
import type { Cell } from '../terminal/table.ts'
import { letterJson, letterRow, letterTable } from './letter-views.ts'
import { type DlqFlags, selectDeadLetters } from './select.ts'

interface ListFlags extends DlqFlags {
  pending?: boolean
  values?: boolean
}

export async function listCommand(flags: ListFlags): Promise<void> {
  const { values = false } = flags
  const rows: Cell[][] = []
  let shown = 0
  await withCluster(clientConfig(await gatherOptions(flags)), async (cluster) => {
    for await (const letter of (await selectDeadLetters(cluster, flags)).letters) {
      if (flags.pending && letter.replayed) continue
      if (flags.json) print(toJson(letterJson(letter, values)))
      else rows.push(letterRow(letter, values))
      // A reader such as `head` closes the pipe once it has enough.
      if (++shown === flags.limit || process.stdout.errored) break
    }
  })
  if (!flags.json) print(`${shown > 0 ? `${letterTable(rows, values)}\n\n` : ''}${counted(shown, 'dead letter')}`)
}
