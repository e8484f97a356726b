import { isRetriableCode, KafkaCode, KafkaError, kafkaErrorName } from '../cluster/kafka-error.ts'
import { backoffMs } from '../cluster/retry.ts'
import { HeddleError } from '../errors.ts'
import { type Clock, pause } from '../group/clock.ts'
import type { CommittedOffset, Coordinator } from '../group/coordinator.ts'
import type { GroupConfig } from '../group/group-config.ts'
import { partitionName, type TopicPartition } from '../topic-partition.ts'
import { withDeadline } from '../waits.ts'

/**
 * Only an offset of -1 with no error means that nothing is committed: a mistake here would reset the partition.
 * `onTrouble` is told why each attempt fell short, in words for an operator.
 */
export async function fetchCommitted(
  { config, coordinator, clock }: { config: GroupConfig; coordinator: Coordinator; clock: Clock },
  partitions: readonly TopicPartition[],
  timeoutMs: number,
  signals: readonly (AbortSignal | undefined)[],
  onTrouble: (trouble: string) => void,
): Promise<CommittedOffset[]> {
  const action = `read the offsets of group "${config.groupId}"`
  const pending = new Map(partitions.map((partition) => [partitionName(partition), partition]))
  const found: CommittedOffset[] = []
  let trouble = 'the coordinator did not answer'
  const expiry = new AbortController()
  const expire = (): void =>
    expiry.abort(new HeddleError('HEDDLE_REQUEST_TIMEOUT', `Could not ${action} in ${timeoutMs} ms: ${trouble}`))
  const cancelTimer = Number.isFinite(timeoutMs) ? clock.after(timeoutMs, expire) : undefined

  const attempts = async (signal: AbortSignal): Promise<CommittedOffset[]> => {
    for (let failures = 0; pending.size > 0; failures++) {
      if (failures > 0) {
        onTrouble(trouble)
        await pause(clock, backoffMs(config, failures - 1), signal)
      }
      signal.throwIfAborted()
      const reply = await coordinator.fetchOffsets([...pending.values()], signal)
      if (reply.error !== KafkaCode.NONE) {
        if (!isRetriableCode(reply.error)) throw new KafkaError(reply.error, action)
        trouble = reply.detail ?? kafkaErrorName(reply.error)
        continue
      }
      for (const { error, detail: _, ...offset } of reply.partitions!) {
        const name = partitionName(offset)
        if (error === KafkaCode.NONE) {
          if (pending.delete(name) && offset.offset >= 0n) found.push(offset)
        } else if (error === KafkaCode.UNSTABLE_OFFSET_COMMIT) trouble = `an open transaction holds that of ${name}`
        else if (isRetriableCode(error)) trouble = `${name} has ${kafkaErrorName(error)}`
        else throw new KafkaError(error, `${action} for ${name}`)
      }
    }
    return found
  }
  return withDeadline(Number.POSITIVE_INFINITY, Error, [...signals, expiry.signal], attempts).finally(cancelTimer)
}
