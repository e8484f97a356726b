import pg from 'pg'

/** Connects by the usual PGHOST, PGPORT, PGUSER, PGPASSWORD and PGDATABASE. */
export function openPool(): pg.Pool {
  const pool = new pg.Pool({
    connectionTimeoutMillis: 5000,
    query_timeout: 20_000,
    // A process that freezes in a transaction must not keep its locks from the one that takes over.
    idle_in_transaction_session_timeout: 5000,
  })
  // A connection that breaks between queries would otherwise end the thread. The next query reports it.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  return pool
}

export async function inTransaction(pool: pg.Pool, work: (client: pg.PoolClient) => Promise<unknown>): Promise<void> {
  const client = await pool.connect()
  try {
    await client.query('BEGIN')
    await work(client)
    await client.query('COMMIT')
    client.release()
  } catch (error) {
    // Dropping the connection rolls back, and works even when the server does not answer.
    client.release(true)
    throw error
  }
}

/** Whether PostgreSQL refused the data itself: SQLSTATE class 22 (bad value) or 23 (broken constraint). */
export function isBadData(error: unknown): boolean {
  return error instanceof pg.DatabaseError && /^2[23]/.test(error.code ?? '')
}
