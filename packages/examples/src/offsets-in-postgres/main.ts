import { createProcessor } from 'heddle'
import { connection, stopSignal, topic } from '../environment.ts'
import { openPool } from '../postgres.ts'
import handler from './handler.ts'

const pool = openPool()

// Offsets still go to Kafka, for the sake of lag monitors, but PostgreSQL's are the ones that count.
const processor = createProcessor({
  ...connection,
  topics: [topic],
  handler,
  // One offset can stand for all before it only in partition order.
  ordering: 'partition',
  batch: { maxRecords: 500, maxWaitMs: 50 },
  rebalance: {
    async onPartitionsAssigned(partitions, { seek }) {
      const numbers = partitions.map(({ partition }) => partition)
      await pool.query(
        `INSERT INTO kafka_offsets (topic, partition) SELECT $1, n FROM unnest($2::int[]) AS n
         WHERE NOT EXISTS (SELECT FROM kafka_offsets WHERE topic = $1 AND partition = n) ON CONFLICT DO NOTHING`,
        [topic, numbers],
      )
      const { rows } = await pool.query<{ partition: number; next_offset: string }>(
        'SELECT partition, next_offset FROM kafka_offsets WHERE topic = $1 AND partition = ANY($2)',
        [topic, numbers],
      )
      for (const { partition, next_offset } of rows) seek({ topic, partition }, BigInt(next_offset) || 'earliest')
    },
  },
})
await processor.run({ signal: stopSignal() }).finally(() => pool.end())
