import type { Cluster } from '@heddle/core/cluster/cluster'
import { abortable } from '@heddle/core/waits'
import { requireTopic } from '../connection.ts'
import type { ConnectionFlags } from '../options/gather-options.ts'
import { type DeadLetter, type Filters, matches, toDeadLetter } from './dead-letter.ts'
import { Ledger } from './ledger.ts'
import { readTopic } from './read-topic.ts'

export interface DlqFlags extends ConnectionFlags, Filters {
  topic: string
  ledger?: string
  limit?: number
  json?: boolean
}

export interface Selection {
  readonly ledger: Ledger
  /** Those that pass the filters and exist now, partition by partition. */
  readonly letters: AsyncIterable<DeadLetter>
}

export async function selectDeadLetters(cluster: Cluster, flags: DlqFlags, stop?: AbortSignal): Promise<Selection> {
  const topic = await abortable(requireTopic(cluster, flags.topic), stop)
  const ledger = new Ledger(cluster, topic, flags.ledger)
  const replayed = await ledger.read(stop)

  async function* letters(): AsyncGenerator<DeadLetter> {
    for await (const record of readTopic(cluster, topic, stop, flags.since)) {
      const letter = toDeadLetter(record, replayed.has(record.partition, record.offset))
      if (matches(letter, flags)) yield letter
    }
  }
  return { ledger, letters: letters() }
}
