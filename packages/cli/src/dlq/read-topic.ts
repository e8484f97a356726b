import { EventEmitter, once } from 'node:events'
import type { Cluster } from '@heddle/core/cluster/cluster'
import type { TopicMetadata } from '@heddle/core/cluster/cluster-view'
import { HeddleError } from '@heddle/core/errors'
import type { Chunk } from '@heddle/core/records/chunk'
import { ChunkReader } from '@heddle/core/records/chunk-reader'
import type { KafkaRecord } from '@heddle/core/records/record'
import { rawRecord } from '@heddle/core/records/record-decoder'
import { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import { partitionName } from '@heddle/core/topic-partition'
import { abortable } from '@heddle/core/waits'
import { logRanges } from '../connection.ts'

/**
 * What the topic holds now, outside any group. It reads one partition after another, so that a dry run and the run
 * after it agree on which records come first. Once `stop` aborts, it throws that signal's reason.
 * Each partition begins at its first record as late as `since`; older ones may still follow that.
 */
export async function* readTopic(
  cluster: Cluster,
  topic: TopicMetadata,
  stop?: AbortSignal,
  since?: Date,
): AsyncGenerator<KafkaRecord> {
  const { config } = cluster
  const limits = { checkCrcs: config.kafka['check.crcs'], maxInflatedBatchBytes: config.maxInflatedBatchBytes }
  const changes = new EventEmitter()
  let failure: HeddleError | undefined

  async function nextChunk(owned: OwnedPartition, end: bigint): Promise<Chunk | undefined> {
    const timeoutMs = config.kafka['default.api.timeout.ms']
    const signal = AbortSignal.timeout(timeoutMs)
    while (owned.position === undefined || owned.position < end) {
      const chunk = owned.take()
      if (chunk) return chunk
      if (failure ?? owned.error) throw failure ?? owned.error
      await once(changes, 'change', { signal }).catch(() => {
        const why = owned.waitingFor === undefined ? '' : `, waiting for ${owned.waitingFor}`
        throw new HeddleError(
          'HEDDLE_REQUEST_TIMEOUT',
          `Could not read ${partitionName(owned)} in ${timeoutMs} ms${why}`,
        )
      })
    }
    return undefined
  }

  const ranges = await abortable(logRanges(cluster, [topic]), stop)
  const nothing = async (): Promise<void> => {}
  // A long fetch at the end of one partition would hold up the first fetch of the next.
  const kafka = { ...config.kafka, 'fetch.max.wait.ms': 20 }
  const source = new ChunkSource(
    { ...config, kafka, groupId: undefined, startFrom: since ?? 'earliest' },
    {
      assigned: nothing,
      revoked: nothing,
      lost: nothing,
      rewound: nothing,
      changed: () => changes.emit('change'),
      failed(error) {
        failure = error
        changes.emit('change')
      },
    },
  )
  try {
    for (const { start, end, ...partition } of ranges) {
      if (start >= end) continue
      await abortable(source.assign([partition]), stop)
      const owned = source.partitions[0]!
      const next = (): Promise<Chunk | undefined> => abortable(nextChunk(owned, end), stop)
      for (let chunk = await next(); chunk; chunk = await next()) {
        const reader = new ChunkReader(chunk, limits)
        for (let segment = reader.next(); segment; segment = reader.next()) {
          for (let i = 0; i < segment.count && segment.offset(i) < end; i++) yield rawRecord(segment, i)
        }
        owned.release(chunk)
      }
    }
  } finally {
    await source.close()
  }
}
