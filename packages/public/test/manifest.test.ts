import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')
const manifest = (folder) => JSON.parse(read(`${folder}/package.json`))

/** Each may depend only on those before it. */
const BUNDLED = ['core', 'workers', 'testing', 'cli', 'public']

/** The network client is built into the package, so the root needs it only to build. */
const BUILT_IN = '@platformatic/kafka'

test.each(['core', 'cli'])('the network client that is built in is the one that %s is tested with', (name) => {
  expect(manifest(`packages/${name}`).dependencies[BUILT_IN]).toBe(manifest('.').devDependencies[BUILT_IN])
})

test.each(['dependencies', 'optionalDependencies', 'peerDependencies', 'peerDependenciesMeta'])(
  'the published %s are those of the bundled packages',
  (field) => {
    const listed = (folder) =>
      Object.entries(manifest(folder)[field] ?? {})
        .filter(([name]) => !name.startsWith('@heddle/') && name !== BUILT_IN)
        .map((entry) => JSON.stringify(entry))
    expect(new Set(listed('.'))).toEqual(new Set(BUNDLED.flatMap((name) => listed(`packages/${name}`))))
  },
)

test.each(BUNDLED)('%s depends only on the packages below it', (name) => {
  const below = BUNDLED.slice(0, BUNDLED.indexOf(name)).map((lower) => `@heddle/${lower}`)
  const used = Object.keys(manifest(`packages/${name}`).dependencies).filter((other) => /^@?heddle\b/.test(other))
  expect(used.filter((other) => !below.includes(other))).toEqual([])
})

test('the lockfile names no download address, so it installs from any registry', () => {
  expect(read('pnpm-lock.yaml')).not.toMatch(/tarball:|resolution:.*https?:/)
})
