import { globSync } from 'node:fs'
import { chown, mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import pg from 'pg'
import type { TestContext } from 'vitest'
import { Child, freePort, run } from '../../src/rig.ts'

// Debian keeps the server's programs off the PATH.
const [initdb] = globSync(
  ['/usr/lib/postgresql/*', ...process.env.PATH!.split(':').map(dirname)].map((prefix) => `${prefix}/bin/initdb`),
)

/** PostgreSQL refuses to run as root. Unlike su, setpriv leaves no process in between. */
const NOBODY = 65534
const isRoot = process.getuid?.() === 0
const unprivileged = isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : []

/** A real server on a loopback port, with `schemaFile` loaded, that is removed when the test ends. */
export async function startPostgres(test: TestContext, schemaFile: string) {
  test.skip(initdb === undefined && !process.env.CI, 'PostgreSQL is not installed')
  const cwd = await mkdtemp(join(tmpdir(), 'heddle-postgres-'))
  if (isRoot) await chown(cwd, NOBODY, NOBODY)
  const port = await freePort()
  let server: Child | undefined

  const command = (program: string, ...args: string[]) => [
    ...unprivileged,
    join(dirname(initdb!), program),
    '-D',
    cwd,
    ...args,
  ]
  const start = async (): Promise<void> => {
    server = new Child('env', command('postgres', '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F'), { cwd })
    await server.waitFor('ready to accept connections')
  }
  /** SIGINT is PostgreSQL's fast shutdown, which cuts its clients off. */
  const stop = async (): Promise<void> => void (await server?.kill('SIGINT'))
  const query = async (sql: string) => {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'postgres' })
    await client.connect()
    return (await client.query(sql).finally(() => client.end())).rows
  }

  test.onTestFinished(async () => {
    await stop()
    await rm(cwd, { recursive: true, force: true })
  })
  await run('env', command('initdb', '-U', 'postgres', '--auth=trust', '--no-sync', '--no-locale', '-E', 'UTF8'), {
    cwd,
  })
  await start()
  await query(await readFile(schemaFile, 'utf8'))
  return { env: { PGHOST: '127.0.0.1', PGPORT: `${port}`, PGUSER: 'postgres' }, start, stop, query }
}
