import type { Cluster } from '@heddle/core/cluster/cluster'
import { HeddleError, messageOf } from '@heddle/core/errors'
import { clientConfig, requireTopic, withCluster } from '../connection.ts'
import { gatherOptions } from '../options/gather-options.ts'
import { count, counted, print, toJson } from '../terminal/format.ts'
import type { Cell } from '../terminal/table.ts'
import { letterRow, letterTable } from './letter-views.ts'
import { Resender } from './resender.ts'
import { type DlqFlags, selectDeadLetters } from './select.ts'

interface ReplayFlags extends DlqFlags {
  to?: string
  dryRun?: boolean
}

export async function replayCommand(flags: ReplayFlags, signal: AbortSignal): Promise<void> {
  await withCluster(clientConfig(await gatherOptions(flags)), (cluster) => replay(cluster, flags, signal))
}

async function replay(cluster: Cluster, flags: ReplayFlags, signal: AbortSignal): Promise<void> {
  const { dryRun = false } = flags
  if (flags.to !== undefined) await requireTopic(cluster, flags.to)
  const { ledger, letters } = await selectDeadLetters(cluster, flags)
  const resender = new Resender(cluster, ledger, flags.to)

  const planned: Cell[][] = []
  const failed: { id: string; reason: string }[] = []
  let taken = 0
  let alreadyReplayed = 0
  try {
    for await (const letter of letters) {
      if (signal.aborted || taken === flags.limit) break
      if (letter.replayed) {
        alreadyReplayed++
        continue
      }
      const resend = await resender
        .prepare(letter)
        .catch((error) => void failed.push({ id: letter.id, reason: messageOf(error) }))
      if (resend === undefined) continue
      taken++
      if (dryRun) planned.push(letterRow(letter, false))
      else await resender.add(resend)
    }
    await resender.flush()
  } finally {
    const replayed = dryRun ? taken : resender.resent
    if (flags.json) {
      const ids = dryRun ? planned.map(([id]) => id) : undefined
      print(toJson({ dryRun, replayed, alreadyReplayed, failed, interrupted: signal.aborted, ids }))
    } else {
      if (planned.length > 0) print(`${letterTable(planned, false)}\n`)
      const earlier = alreadyReplayed > 0 ? ` Left out ${count(alreadyReplayed)} replayed before.` : ''
      const rest = signal.aborted ? ' Interrupted: run it again for the rest.' : ''
      print(`${dryRun ? 'Would replay' : 'Replayed'} ${counted(replayed, 'dead letter')}.${earlier}${rest}`)
    }
  }
  if (failed.length > 0) throw replayFailure(failed)
}

function replayFailure(failed: readonly { id: string; reason: string }[]): HeddleError {
  const reasons = [...Map.groupBy(failed, ({ reason }) => reason)]
    .slice(0, 10)
    .map(
      ([reason, [first, ...more]]) =>
        `  ${first!.id}${more.length > 0 ? ` and ${count(more.length)} more` : ''}: ${reason}`,
    )
  return new HeddleError(
    'HEDDLE_REPLAY_FAILED',
    [`${counted(failed.length, 'dead letter')} cannot be replayed.`, ...reasons].join('\n'),
  )
}
