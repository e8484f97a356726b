import type { Cluster } from '@heddle/core/cluster/cluster'
import { invalidOption } from '@heddle/core/config/parse-options'
import { HeddleError, messageOf } from '@heddle/core/errors'
import { abortable } from '@heddle/core/waits'
import { clientConfig, requireTopic, withCluster } from '../connection.ts'
import { gatherOptions } from '../options/gather-options.ts'
import { count, counted, print, toJson } from '../terminal/format.ts'
import type { Cell } from '../terminal/table.ts'
import { Ledger } from './ledger.ts'
import { letterRow, letterTable } from './letter-views.ts'
import { Resender } from './resender.ts'
import { type DlqFlags, selectDeadLetters } from './select.ts'

interface ReplayFlags extends DlqFlags {
  to?: string
  dryRun?: boolean
}

interface Outcome {
  replayed: number
  alreadyReplayed: number
  /** The rows of a dry run. */
  readonly planned: Cell[][]
  readonly failed: { id: string; reason: string }[]
}

export async function replayCommand(flags: ReplayFlags, signal: AbortSignal): Promise<void> {
  const config = clientConfig(await gatherOptions(flags))
  const outcome: Outcome = { replayed: 0, alreadyReplayed: 0, planned: [], failed: [] }
  try {
    await withCluster(config, (cluster) => replay(cluster, flags, outcome, signal), signal)
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) {
      if (outcome.replayed + outcome.failed.length > 0) report(outcome, flags, signal.aborted)
      throw error
    }
  }
  report(outcome, flags, signal.aborted)
  if (outcome.failed.length > 0) throw replayFailure(outcome.failed)
}

/** Fills in `outcome` with what was done, also when it throws. */
async function replay(cluster: Cluster, flags: ReplayFlags, outcome: Outcome, signal: AbortSignal): Promise<void> {
  const topic = await abortable(requireTopic(cluster, flags.topic), signal)
  const { ledger, replayed } = await Ledger.load(cluster, topic, flags.ledger, signal)
  if (flags.to === flags.topic || flags.to === ledger.name) {
    throw invalidOption(
      `--to names ${flags.to}, which the replay itself reads. Name the topic that is to get the records.`,
    )
  }
  if (flags.to !== undefined) await abortable(requireTopic(cluster, flags.to), signal)
  await abortable(ledger.checkRetention(), signal)
  const resender = new Resender(cluster, ledger, flags.to, signal)

  let taken = 0
  try {
    for await (const letter of selectDeadLetters(cluster, topic, replayed, flags, signal)) {
      if (letter.replayed) {
        outcome.alreadyReplayed++
        continue
      }
      const resend = await abortable(resender.prepare(letter), signal).catch((error) => {
        signal.throwIfAborted()
        outcome.failed.push({ id: letter.id, reason: messageOf(error) })
      })
      if (resend === undefined) continue
      if (flags.dryRun) outcome.planned.push(letterRow(letter, false))
      else await resender.add(resend)
      if (++taken === flags.limit) break
    }
    await resender.flush()
  } finally {
    outcome.replayed = flags.dryRun ? taken : resender.resent
  }
}

function report(outcome: Outcome, { dryRun = false, json }: ReplayFlags, interrupted: boolean): void {
  const { replayed, alreadyReplayed, planned, failed } = outcome
  if (json) {
    const ids = dryRun ? planned.map(([id]) => id) : undefined
    print(toJson({ dryRun, replayed, alreadyReplayed, failed, interrupted, ids }))
    return
  }
  if (planned.length > 0) print(`${letterTable(planned, false)}\n`)
  const earlier = alreadyReplayed > 0 ? ` Left out ${count(alreadyReplayed)} replayed before.` : ''
  const rest = interrupted ? ' Interrupted: run it again for the rest.' : ''
  print(`${dryRun ? 'Would replay' : 'Replayed'} ${counted(replayed, 'dead letter')}.${earlier}${rest}`)
}

function replayFailure(failed: Outcome['failed']): HeddleError {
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
