import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { startBroker } from '@heddle/testing'
import { expect } from 'vitest'
import { Child } from '../../src/child.ts'
import { repositoryRoot } from '../../src/paths.ts'

// Nothing of the checkout may help the installed package along.
const PATH = process.env.PATH.split(delimiter).filter(
  (folder) => !folder.startsWith(join(repositoryRoot, 'node_modules')),
)
const env = { PATH: PATH.join(delimiter), NODE_PATH: '', NODE_ENV: undefined, NO_COLOR: '1' }

/** A user's folder outside the checkout, with each of `projects/` inside it. */
export async function createApplication() {
  const directory = await mkdtemp(join(tmpdir(), 'heddle-application-'))
  await writeFile(join(directory, 'package.json'), '{ "private": true }')
  await cp(join(import.meta.dirname, 'projects'), directory, { recursive: true })
  const start = (line: string) => new Child('sh', ['-c', line], { cwd: directory, env, input: '' })
  return {
    directory,
    start,
    run: (line: string) => start(line).output(),
    remove: () => rm(directory, { recursive: true }),
  }
}

/** Every project runs the same service, whose command line ends with a broker, an input topic and an output topic. */
export async function expectDoubledOnThreads(run: (args: string) => Promise<unknown>) {
  await using broker = await startBroker({ topics: { orders: 1, doubled: 1 } })
  broker.produce('orders', [{ value: { amount: 1 } }, { value: { amount: 21 } }], { codec: 'snappy' })
  await run(`${broker.brokers[0]} orders doubled`)
  expect((await broker.read('doubled')).map(({ value }) => JSON.parse(String(value)))).toEqual([
    { doubled: 2, isMainThread: false },
    { doubled: 42, isMainThread: false },
  ])
}
