import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')
const manifest = (folder) => JSON.parse(read(`${folder}/package.json`))

/** Each may depend only on those before it. */
const BUNDLED = ['core', 'workers', 'testing', 'cli', 'public']

/** Built into the package, so the root needs them only to build. */
const BUILT_IN = ['@platformatic/kafka', '@opentelemetry/api']

test.each(BUILT_IN)('the %s that is built in is the one that the packages are tested with', (library) => {
  const versions = BUNDLED.flatMap((name) => manifest(`packages/${name}`).dependencies[library] ?? [])
  expect([...new Set(versions)]).toEqual([manifest('.').devDependencies[library]])
})

test.each(['dependencies', 'optionalDependencies', 'peerDependencies', 'peerDependenciesMeta'])(
  'the published %s are those of the bundled packages',
  (field) => {
    const listed = (folder) =>
      Object.entries(manifest(folder)[field] ?? {})
        .filter(([name]) => !name.startsWith('@heddle/') && !BUILT_IN.includes(name))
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
