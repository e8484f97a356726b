import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Child } from '@heddle/integration/child'
import { now } from '../contestants/job.ts'
import { type Arena, collect, launch, sum, verify } from './arena.ts'
import { CONTESTANTS, type ContestantName } from './contestants.ts'
import type { Figures } from './report/results.ts'
import type { Scenario } from './scenarios.ts'
import { benchDirectory } from './stage.ts'
import type { FilledTopic } from './topics.ts'

const ratesFile = join(benchDirectory, 'rates.json')

/**
 * Every run reads to the topic's end, so that its count and checksum are known; a slow contestant starts nearer to it.
 * How near follows from its last rate, or the first time from a trial that is cut short and not scored.
 */
export async function measureRate(
  arena: Arena,
  scenario: Scenario,
  name: ContestantName,
  topic: FilledTopic,
): Promise<Figures> {
  const { scale } = arena.settings
  const seconds = arena.settings.seconds * (CONTESTANTS[name].family === 'jvm' ? 2 : 1) // its compiler needs the time
  const rates: Record<string, number> = existsSync(ratesFile) ? JSON.parse(readFileSync(ratesFile, 'utf8')) : {}
  const key = JSON.stringify([name, topic.name, { ...scenario, contestants: undefined, targets: undefined }])
  for (;;) {
    const records = Math.min((scenario.records ?? Infinity) * scale, (rates[key] ?? Infinity) * seconds)
    const blocks = Math.min(Math.ceil(records / topic.blockSize), topic.blocks.length)
    const trial = !(key in rates)
    const { figures, finished } = await runOnce(
      arena,
      scenario,
      name,
      topic,
      blocks,
      trial ? seconds : 10 * seconds + 10,
    )
    rates[key] = Math.max(figures.rate!, 1)
    writeFileSync(ratesFile, JSON.stringify(rates))
    if (finished) return figures
    if (!trial) throw new Error(`Stalled after ${figures.records} of ${blocks * topic.blockSize} records`)
  }
}

async function runOnce(
  arena: Arena,
  scenario: Scenario,
  name: ContestantName,
  topic: FilledTopic,
  blocks: number,
  seconds: number,
): Promise<{ figures: Figures; finished: boolean }> {
  const { client } = arena
  const { processes = 1, family } = CONTESTANTS[name]
  const records = blocks * topic.blockSize
  const start = BigInt(((topic.blocks.length - blocks) * topic.blockSize) / topic.filled)
  const all = Array.from({ length: topic.partitions }, (_, partition) => partition)
  const produces = scenario.workload === 'pipe' && family !== 'ceiling'
  const outputTopic = produces ? await client.createTopic(12) : undefined
  const groups = Array.from({ length: processes }, () => client.name('bench'))
  const children: Child[] = []
  arena.warm(topic.name)
  try {
    const partitionOffsets = all.map((partition) => ({ partition, offset: partition < topic.filled ? start : 0n }))
    for (const groupId of groups)
      await client.admin.alterConsumerGroupOffsets({ groupId, topics: [{ name: topic.name, partitionOffsets }] })
    for (const [index, groupId] of groups.entries()) {
      const partitions = all.filter((partition) => partition % processes === index)
      const { compressed, sampleFile } = topic
      const task = {
        groupId,
        topic: topic.name,
        outputTopic,
        partitions,
        records: records / processes,
        seconds,
        compressed,
        sampleFile,
      }
      children.push(await launch(arena, scenario, name, task))
    }
    const launchedAt = now()
    const outcomes = await Promise.all(children.map((child) => collect(child, (seconds + 60) * 1000)))
    const count = sum(outcomes, (outcome) => outcome.count)
    const finished = count >= records
    if (finished) {
      const read = family === 'ceiling' ? Array(blocks).fill(topic.blocks.at(-1)) : topic.blocks.slice(-blocks)
      verify(
        outcomes,
        records,
        sum(read, (block) => (scenario.workload === 'count' ? block.bytes : block.amounts)),
      )
      const written = outputTopic ? sum(await client.endOffsets(outputTopic), Number) : records
      if (written < records) throw new Error(`The output topic holds ${written} of ${records} records`)
    }
    const figures: Figures = {
      records: count,
      rate: sum(outcomes, (outcome) => (outcome.count * 1000) / (outcome.lastAt - outcome.firstAt)),
      cpuMicros: (sum(outcomes, (outcome) => outcome.cpuMs) * 1000) / count,
      peakMiB: sum(outcomes, (outcome) => outcome.peakMiB),
    }
    if (family === 'heddle' || family === 'node') {
      figures.firstRecordMs = Math.min(...outcomes.map((outcome) => outcome.firstAt)) - launchedAt
    }
    if (family === 'heddle') {
      figures.mainThreadPercent = (sum(outcomes, (outcome) => outcome.mainThreadCpuMs!) * 100_000) / count
    }
    return { figures, finished }
  } finally {
    await Promise.all(children.map((child) => child.kill()))
    if (outputTopic) await client.deleteTopic(outputTopic)
  }
}
