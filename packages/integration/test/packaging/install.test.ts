import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import manifest from '../../../../package.json' with { type: 'json' }
import { pack } from '../../src/packaging/pack.ts'
import { repositoryRoot } from '../../src/paths.ts'
import { createApplication, expectDoubledOnThreads } from './application.ts'

const typescript = ['typescript', '@types/node'].map((name) => `'${name}@${manifest.devDependencies[name]}'`).join(' ')

function installed(source: (directory: string) => Promise<string> | string) {
  const app = {} as Awaited<ReturnType<typeof createApplication>>
  beforeAll(async () => {
    Object.assign(app, await createApplication())
    await app.run(
      `npm install --no-audit --no-fund --prefer-offline '${await source(app.directory)}' ${typescript} tsx@4 esbuild@0`,
    )
  })
  afterAll(() => app.remove())

  test('npx heddle demo runs to a clean end', async () => {
    expect(await app.run('npx heddle demo')).toMatch(/lost/i)
  })

  test('npx heddle run takes a TypeScript handler as it is', () =>
    expectDoubledOnThreads((args) => {
      const flags = `--brokers ${args.split(' ')[0]} --group billing --topic orders --config typescript/heddle.config.ts --until-end`
      return app.run(`npx heddle run typescript/handler.ts ${flags}`)
    }))

  test('the types resolve, with library checks on, and what tsc compiles runs', () =>
    expectDoubledOnThreads((args) => app.run(`npx tsc -p typescript && node typescript/out/main.js ${args}`)))

  return app
}

// This installs the last commit, not the work tree.
describe('from a git URL', () => {
  installed(() => `git+${pathToFileURL(repositoryRoot)}`)
})

describe('from the tarball', () => {
  const app = installed(pack)
  const bundle = 'npx esbuild --bundle --platform=node --format=esm --external:heddle --entry-names=[name]'

  test.each([
    ['ESM', 'node esm/main.js'],
    ['CommonJS', 'node commonjs/main.js'],
    ['TypeScript compiled to CommonJS', 'npx tsc -p typescript-commonjs && node typescript-commonjs/out/main.js'],
    ['TypeScript that needs tsx', 'npx tsx tsx/main.ts'],
    ['an esbuild bundle', `${bundle} bundle/main.js tsx/handler.ts --outdir=bundle/out && node bundle/out/main.js`],
  ])('a service in %s runs its handler on threads', (_, command) =>
    expectDoubledOnThreads((args) => app.run(`${command} ${args}`)),
  )

  test('a handler bundled into its application is refused, with a coded error', async () => {
    const service = expectDoubledOnThreads((args) =>
      app.run(`${bundle} esm/main.js --outdir=bundle/one && node bundle/one/main.js ${args}`),
    )
    await expect(service).rejects.toThrow(/ended with 1.*HEDDLE_[A-Z_]+/s)
  })

  test('heddle/testing works under node:test, which then exits by itself', async () => {
    expect(await app.run('node --test --test-reporter=tap node-test/service.js')).toContain('# pass 1')
  })

  test('an OpenTelemetry SDK that needs an older API than the latest gets the spans', async () => {
    await app.run(
      'npm install --no-audit --no-fund --prefer-offline @opentelemetry/api@1.9.0 @opentelemetry/sdk-trace-base@2',
    )
    await expectDoubledOnThreads(async (args) => {
      expect(await app.run(`node traced/main.js ${args}`)).toContain("name: 'process orders'")
    })
  })

  test.each(['@opentelemetry/api-logs@0.208', '@opentelemetry/api@1'])(
    "a stop flushes every thread's logs provider, registered through %s",
    async (api) => {
      await app.run(`npm install --no-audit --no-fund --prefer-offline logs-api@npm:${api}`)
      await expectDoubledOnThreads(async (args) => {
        const output = await app.run(`node --import ./traced/logs.js esm/main.js ${args}`)
        expect(output).toContain('Flushed on a thread')
        expect(output).toContain('Flushed on the main thread')
      })
    },
  )

  const readBuilt = (file) => readFile(join(app.directory, 'node_modules/heddle/dist', file), 'utf8')

  /** The packages that a built file loads at its start. The network client is built in, and known by its channels. */
  async function packagesOf(entry) {
    const imports = new Set([entry])
    for (const file of imports) {
      if (!file.startsWith('./')) continue
      const source = await readBuilt(file)
      if (source.includes('plt:kafka')) imports.add('the network client')
      for (const [, specifier] of source.matchAll(/^import (?:.* from )?"(.+)";$/gm)) imports.add(specifier)
    }
    return [...imports].filter((name) => !/^(\.\/|node:)/.test(name))
  }

  test.each(['./handler.js', './heddle-thread.js'])('%s loads neither the network client nor zod', async (entry) => {
    const heavy = ['the network client', 'zod']
    expect(await packagesOf('./index.js')).toEqual(expect.arrayContaining(heavy))
    expect((await packagesOf(entry)).filter((name) => heavy.includes(name))).toEqual([])
  })

  test("importing Heddle leaves Node's fetch client unloaded, which would cost each thread 10 MiB", async () => {
    const loadsFetch = (entry) =>
      app.run(`node --import ${entry} -p "process.moduleLoadList.some((name) => name.includes('undici'))"`)
    expect(await loadsFetch('node:http')).toContain('true')
    expect(await loadsFetch('heddle')).toContain('false')
  })

  test('the network client comes with its licence, and without the schema libraries that it can use', async () => {
    expect(await readBuilt('THIRD-PARTY-LICENSES.txt')).toMatch(/@platformatic\/kafka.*Apache License/s)
    const installed = await readdir(join(app.directory, 'node_modules'))
    expect(installed.filter((name) => name in manifest.peerDependencies)).toEqual([])
  })

  test('too old a Node gets one line', async () => {
    const pretend = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'25.9.0'})`
    const exit = await app.start(`node --import "${pretend}" node_modules/.bin/heddle demo`).exited
    expect(exit).toMatchObject({
      code: 1,
      stdout: '',
      stderr: 'heddle needs Node 26 or newer, and this is Node 25.9.0.\n',
    })
  })
})
