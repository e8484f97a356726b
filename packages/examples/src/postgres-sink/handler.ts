import { DeserializationError, defineHandler, json } from 'heddle/handler'
import { z } from 'zod'
import { isBadData, openPool } from '../postgres.ts'

const Order = z.object({ id: z.string(), cents: z.int() })

export default defineHandler(import.meta.url, {
  value: json(Order),

  setup({ defer }) {
    const pool = openPool()
    defer(() => pool.end())
    return { pool }
  },

  // One statement for the whole batch. A repeat after a crash meets the primary key and changes nothing.
  async handleBatch(records, { resources }) {
    await resources.pool.query(
      'INSERT INTO orders SELECT * FROM unnest($1::text[], $2::bigint[]) ON CONFLICT (id) DO NOTHING',
      [records.map(({ value }) => value.id), records.map(({ value }) => value.cents)],
    )
  },

  // Only bad data is a dead letter; Heddle splits a failing batch to find the record at fault. Any other failure
  // would hit every record alike, so it is waited out for as long as it takes.
  onError: (error) => {
    const isUnreadable = error instanceof DeserializationError && !error.transient
    return isUnreadable || isBadData(error) ? 'dead-letter' : 'retry'
  },
})
