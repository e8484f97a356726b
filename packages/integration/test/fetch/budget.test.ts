import { setTimeout as sleep } from 'node:timers/promises'
import { resolveClientConfig } from '@heddle/core/config/client-options'
import type { Chunk } from '@heddle/core/records/chunk'
import { ChunkSource } from '@heddle/core/source/chunk-source'
import type { OwnedPartition } from '@heddle/core/source/owned-partition'
import { expect, onTestFinished, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { inPartition, recordingLogger } from '../consumer/consumers.ts'

const BATCH_BYTES = 8000

function buffered(source: ChunkSource): number {
  return source.partitions.reduce((sum, { bufferedBytes }) => sum + bufferedBytes, 0)
}

/** Full shares can add up to a little less than the budget. */
function hasLevelledOff(source: ChunkSource, budget: number): boolean {
  return source.partitions.every(({ bufferedBytes, share }) => bufferedBytes >= share) || buffered(source) >= budget
}

/** Reads a backlog of one-record batches, and notes the most that is ever buffered. */
async function readBacklog(
  partitions: number,
  batches: number,
  maxBufferedBytes: number,
  use: (owned: OwnedPartition) => void,
  brokers = rig.brokers,
) {
  const topic = await rig.createTopic(partitions)
  const all = Array.from({ length: partitions }, (_, partition) => ({ topic, partition }))
  const round = all.flatMap(({ partition }) => inPartition(partition, ['x'.repeat(BATCH_BYTES - 100)]))
  await rig.produce(topic, Array(batches).fill(round).flat(), { batchSize: partitions })
  const peak = { bytes: 0 }
  const ignore = async () => {}
  const config = { brokers, maxBufferedBytes, maxInflatedBatchBytes: 1e6, logger: recordingLogger([]) }
  const source = new ChunkSource(resolveClientConfig(config), {
    ...{ assigned: ignore, revoked: ignore, lost: ignore, rewound: ignore, failed: ignore },
    changed(owned) {
      peak.bytes = Math.max(peak.bytes, buffered(source))
      use(owned)
    },
  })
  onTestFinished(() => source.close())
  await source.assign(all)
  return { source, peak }
}

function drain(owned: OwnedPartition, release: boolean): void {
  for (let chunk = owned.take(); chunk; chunk = owned.take()) if (release) owned.release(chunk)
}

test('when nothing is released, buffered bytes level off at the budget', async () => {
  const budget = 1_000_000
  const { source, peak } = await readBacklog(40, 20, budget, (owned) => drain(owned, false))
  await until(() => hasLevelledOff(source, budget))
  await sleep(200)
  expect(peak.bytes).toBeGreaterThan(budget / 2)
  expect(peak.bytes).toBeLessThan(budget * 1.2)
})

test('two replies in flight on a slow link do not both count on the same room', async () => {
  const budget = 1_000_000
  const { brokers } = await startProxy({ latencyMs: 10 })
  const { source, peak } = await readBacklog(40, 20, budget, (owned) => drain(owned, false), brokers)
  await until(() => hasLevelledOff(source, budget))
  await sleep(200)
  expect(peak.bytes).toBeLessThan(budget * 1.1)
})

test('a partition that always has a chunk in hand is fetched again, though no other wants to join it', async () => {
  let inHand: Chunk | undefined
  const { source } = await readBacklog(12, 60, 1_000_000, (owned) => {
    for (let chunk = owned.partition === 0 && owned.take(); chunk; chunk = owned.take()) {
      if (inHand) owned.release(inHand)
      inHand = chunk
    }
  })
  await until(() => source.partitions[0]!.position === 60n)
  expect(source.partitions.slice(1).map(({ position }) => position)).toEqual(Array(11).fill(0n))
})

test('stuck partitions that overfill the budget do not starve the one that works', async () => {
  const budget = 300_000
  const { source, peak } = await readBacklog(40, 20, budget, (owned) => drain(owned, owned.partition === 39))
  await until(() => source.partitions[39]!.position === 20n)
  expect(peak.bytes).toBeLessThan(budget * 1.7)
})

test('paused partitions give back their read-ahead to one that starves, and lose nothing', async () => {
  const { source } = await readBacklog(40, 5, 100_000, (owned) => {
    if (owned.partition === 39) drain(owned, true)
    else if (owned.bufferedBytes > 0) owned.pause()
  })
  await until(() => source.partitions[39]!.position === 5n)
  expect(source.partitions.slice(0, 39).map(({ position }) => position)).toEqual(Array(39).fill(0n))
})

test('one busy partition among idle ones may use far more than an even share', async () => {
  const budget = 1_000_000
  const { source } = await readBacklog(20, 0, budget, (owned) => drain(owned, false))
  const [busy] = source.partitions
  await rig.produce(busy!.topic, inPartition(0, Array(150).fill('x'.repeat(BATCH_BYTES))), { batchSize: 2 })
  await until(() => busy!.bufferedBytes >= busy!.share)
  expect(busy!.bufferedBytes).toBeGreaterThan(budget / 2)
  expect(busy!.bufferedBytes).toBeLessThan(budget * 0.75)
})
