import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ClusterClient } from '@heddle/integration/cluster-client'
import { benchDirectory, contestantSources, runFiller } from './stage.ts'

const DEFAULTS = {
  records: 7_000_000,
  partitions: 12,
  /** How many of the partitions get records; all unless given. */
  filled: undefined as number | undefined,
  values: 'orders' as 'orders' | 'tiny' | 'large' | 'non-ascii',
  codec: 'none',
  batchBytes: 65_536,
  headers: 0,
  /** Half of each partition's records share one key. */
  hotKey: false,
}

const TOPICS = {
  orders: { records: 15_000_000 },
  lz4: { codec: 'lz4' },
  zstd: { codec: 'zstd' },
  snappy: { codec: 'snappy' },
  gzip: { codec: 'gzip', records: 5_000_000 },
  unbatched: { batchBytes: 0, records: 3_000_000 },
  'one-partition': { partitions: 1, records: 4_000_000 },
  'one-busy': { filled: 1, records: 4_000_000 },
  'many-partitions': { partitions: 1000 },
  tiny: { values: 'tiny', records: 15_000_000 },
  large: { values: 'large', records: 12_000 },
  headers: { headers: 20, records: 2_000_000 },
  'non-ascii': { values: 'non-ascii', records: 4_000_000 },
  'hot-key': { partitions: 1, hotKey: true, records: 4_000_000 },
} satisfies Record<string, Partial<typeof DEFAULTS>>

export type TopicName = keyof typeof TOPICS

/** A run reads whole blocks from the topic's end. Each block is spread evenly over the filled partitions. */
export interface FilledTopic {
  name: string
  partitions: number
  filled: number
  compressed: boolean
  blockSize: number
  /** The sums of each block's value lengths and `amount` fields. */
  blocks: { bytes: number; amounts: number }[]
  /** The last block's values. */
  sampleFile: string
}

/** Fills the topic with the Java producer, unless an earlier invocation has. */
export async function fillTopic(client: ClusterClient, which: TopicName, scale: number): Promise<FilledTopic> {
  const spec = { ...DEFAULTS, ...TOPICS[which] }
  const filled = spec.filled ?? spec.partitions
  const blockSize = filled * Math.ceil((spec.records * scale) / filled / 2000)
  const blockCount = Math.ceil((spec.records * scale) / blockSize)
  const recipe = JSON.stringify(spec) + scale + (await readFile(join(contestantSources, 'java/Fill.java')))
  const name = `${which}-${createHash('sha256').update(recipe).digest('hex').slice(0, 8)}`
  const directory = join(benchDirectory, 'topics')
  const [blocksFile, sampleFile] = [join(directory, `${name}.json`), join(directory, `${name}.sample`)]
  const exists = (await client.admin.listTopics()).includes(name)
  const complete = async (): Promise<boolean> =>
    (await client.endOffsets(name)).reduce((sum, end) => sum + Number(end), 0) === blockSize * blockCount

  if (!exists || !existsSync(blocksFile) || !(await complete())) {
    console.error(`Filling ${name} with ${(blockSize * blockCount).toLocaleString('en')} records`)
    if (exists) await client.deleteTopic(name)
    await client.createTopic(spec.partitions, {}, name)
    await mkdir(directory, { recursive: true })
    const job = { ...spec, broker: client.brokers[0], topic: name, filled, blockSize, blocks: blockCount, sampleFile }
    await writeFile(blocksFile, await runFiller(job))
    if (!(await complete())) throw new Error(`${name} did not get all of its records`)
  }
  const blocks = JSON.parse(await readFile(blocksFile, 'utf8'))
  return { name, partitions: spec.partitions, filled, compressed: spec.codec !== 'none', blockSize, blocks, sampleFile }
}
