import { EventEmitter, once } from 'node:events'
import type { Cluster } from '@heddle/core/cluster/cluster'
import { HeddleError } from '@heddle/core/errors'
import type { Chunk } from '@heddle/core/records/chunk'
import { ChunkReader } from '@heddle/core/records/chunk-reader'
import type { KafkaRecord } from '@heddle/core/records/record'
import { rawRecord } from '@heddle/core/records/record-decoder'
import { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import { partitionName } from '@heddle/core/topic-partition'
import { abortable } from '@heddle/core/waits'
import type { LogRange } from '../connection.ts'

/**
 * The records in `ranges`, outside any group. It reads one range after another, so that a dry run and the run after it
 * agree on which records come first. Once `stop` aborts, it throws that signal's reason.
 */
export async function* readRanges(
  cluster: Cluster,
  ranges: readonly LogRange[],
  stop?: AbortSignal,
): AsyncGenerator<KafkaRecord> {
  const { config } = cluster
  const limits = { checkCrcs: config.kafka['check.crcs'], maxInflatedBatchBytes: config.maxInflatedBatchBytes }
  const changes = new EventEmitter()
  let failure: HeddleError | undefined
  const unread = new Map(ranges.filter(({ start, end }) => start < end).map((range) => [partitionName(range), range]))
  if (unread.size === 0) return

  async function nextChunk(owned: OwnedPartition, end: bigint): Promise<Chunk | undefined> {
    const timeoutMs = config.kafka['default.api.timeout.ms']
    const signal = AbortSignal.timeout(timeoutMs)
    while (owned.position === undefined || owned.position < end) {
      const chunk = owned.take()
      if (chunk) return chunk
      if (failure ?? owned.error) throw failure ?? owned.error
      owned.resume()
      await once(changes, 'change', { signal }).catch(() => {
        const why = owned.waitingFor === undefined ? '' : `, waiting for ${owned.waitingFor}`
        throw new HeddleError(
          'HEDDLE_REQUEST_TIMEOUT',
          `Could not read ${partitionName(owned)} in ${timeoutMs} ms${why}`,
        )
      })
      owned.pause()
    }
    return undefined
  }

  function fail(error: HeddleError): void {
    failure = error
    changes.emit('change')
  }

  const nothing = async (): Promise<void> => {}
  // A fetch that waits at the end of one partition would hold up the next. The pause above keeps it from spinning there.
  const kafka = { ...config.kafka, 'fetch.max.wait.ms': 0, 'auto.offset.reset': 'earliest' as const }
  const source = new ChunkSource(
    { ...config, kafka, groupId: undefined, startFrom: undefined },
    {
      async assigned(partitions) {
        for (const owned of partitions) {
          owned.pause()
          owned.seek(unread.get(partitionName(owned))!.start)
        }
      },
      revoked: nothing,
      async lost([owned]) {
        fail(new HeddleError('HEDDLE_UNKNOWN_TOPIC', `Topic "${owned!.topic}" was deleted while it was being read.`))
      },
      rewound: nothing,
      changed: () => changes.emit('change'),
      failed: fail,
    },
  )
  try {
    // All at once, since each assignment loads the metadata of the whole topic.
    await abortable(source.assign([...unread.values()]), stop)
    const assigned = new Map(source.partitions.map((owned) => [partitionName(owned), owned]))
    for (const [name, { end }] of unread) {
      const owned = assigned.get(name)!
      const next = (): Promise<Chunk | undefined> => abortable(nextChunk(owned, end), stop)
      for (let chunk = await next(); chunk; chunk = await next()) {
        const reader = new ChunkReader(chunk, limits)
        for (let segment = reader.next(); segment; segment = reader.next()) {
          for (let i = 0; i < segment.count && segment.offset(i) < end; i++) yield rawRecord(segment, i)
        }
        owned.release(chunk)
      }
      // What was fetched past the end would otherwise keep its part of the byte budget.
      owned.seek(end)
    }
  } finally {
    await source.close()
  }
}
