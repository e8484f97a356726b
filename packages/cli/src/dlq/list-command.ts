import { clientConfig, requireTopic, withCluster } from '../connection.ts'
import { gatherOptions } from '../options/gather-options.ts'
import { lacksPermission } from '../terminal/explained.ts'
import { counted, print, toJson } from '../terminal/format.ts'
import type { Cell } from '../terminal/table.ts'
import { Ledger } from './ledger.ts'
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
    const topic = await requireTopic(cluster, flags.topic)
    const known = await Ledger.load(cluster, topic, flags.ledger).catch((error): undefined => {
      // Kafka refuses a ledger that does not exist too, so one who may only read dead letters could never list them.
      if (flags.pending || !lacksPermission(error)) throw error
      cluster.config.log.warn({}, `Cannot show which dead letters were replayed. ${error.message}`)
    })
    for await (const letter of selectDeadLetters(cluster, topic, known?.replayed, flags)) {
      if (flags.pending && letter.replayed) continue
      if (flags.json) print(toJson(letterJson(letter, values)))
      else rows.push(letterRow(letter, values))
      // A reader such as `head` closes the pipe once it has enough.
      if (++shown === flags.limit || process.stdout.errored) break
    }
  })
  if (!flags.json) print(`${shown > 0 ? `${letterTable(rows, values)}\n\n` : ''}${counted(shown, 'dead letter')}`)
}
