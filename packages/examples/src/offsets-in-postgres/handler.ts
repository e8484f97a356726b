import { DeserializationError, defineHandler, json } from 'heddle/handler'
import { z } from 'zod'
import { inTransaction, openPool } from '../postgres.ts'

const Reading = z.object({ sensor: z.string(), celsius: z.number() })

export default defineHandler(import.meta.url, {
  value: json(Reading),

  setup({ defer }) {
    const pool = openPool()
    defer(() => pool.end())
    return { pool }
  },

  async handleBatch(records, { resources }) {
    // A batch may mix partitions. Locking them in one order rules out deadlocks.
    const byPartition = [...Map.groupBy(records, ({ partition }) => partition)].sort(([a], [b]) => a - b)
    await inTransaction(resources.pool, async (client) => {
      for (const [partition, ofPartition] of byPartition) {
        const place = [ofPartition[0]!.topic, partition]
        const { rows } = await client.query<{ next_offset: string }>(
          'SELECT next_offset FROM kafka_offsets WHERE topic = $1 AND partition = $2 FOR UPDATE',
          place,
        )
        // Seeking on assignment is not enough. A process that was frozen wakes up with records that another has
        // stored since, and a retry may follow a COMMIT whose answer was lost.
        const stored = BigInt(rows[0]!.next_offset)
        const fresh = ofPartition.filter(({ offset }) => offset >= stored)
        if (fresh.length === 0) continue
        await client.query('INSERT INTO readings SELECT * FROM unnest($1::text[], $2::float8[])', [
          fresh.map(({ value }) => value.sensor),
          fresh.map(({ value }) => value.celsius),
        ])
        await client.query('UPDATE kafka_offsets SET next_offset = $3 WHERE topic = $1 AND partition = $2', [
          ...place,
          fresh.at(-1)!.offset + 1n,
        ])
      }
    })
  },

  // A record that is not a reading blocks its partition, loudly. All else is the database, which is waited for.
  onError: (error) => (error instanceof DeserializationError ? undefined : 'retry'),
})
