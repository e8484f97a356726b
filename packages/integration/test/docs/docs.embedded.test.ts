import { existsSync, globSync, readFileSync } from 'node:fs'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { createProgram } from '@heddle/cli/program'
import { expect, onTestFinished, test } from 'vitest'
import { Child } from '../../src/child.ts'
import { generatedPages } from '../../src/docs/pages.ts'
import { repositoryRoot } from '../../src/paths.ts'

const read = (path) => readFileSync(join(repositoryRoot, path), 'utf8')
const pages = globSync(['README.md', 'docs/**/*.md'], { cwd: repositoryRoot })

test.each(Object.entries(generatedPages()))('%s is what `./dev docs` writes', (path, text) => {
  expect(read(path)).toBe(text)
})

test('every option has a description', () => {
  expect(read('docs/options.md').match(/^.*\| +\|$/gm)).toBeNull()
})

/** A block whose first line is a comment such as `// orders.ts` gets that name, so that the page's others can import it. */
function typeScriptBlocks(page) {
  const text = read(page)
  const taken = new Set()
  return [...text.matchAll(/^( *)```(?:ts|typescript)\n(.*?)^\1```/gms)].map(({ 2: source, index }) => {
    const line = text.slice(0, index).split('\n').length
    const wanted = /^\s*\/\/ ([\w-][\w.-]*\.m?ts)\b/.exec(source)?.[1]
    const name = wanted && !taken.has(wanted) ? wanted : `line-${line}.ts`
    taken.add(name)
    // Padded, so that the compiler's line numbers are the page's.
    return { path: join(page, name), source: '\n'.repeat(line) + source }
  })
}

test('every TypeScript block type-checks', { timeout: 120_000 }, async () => {
  // Among the examples, whose dependencies the blocks may import.
  const folder = await mkdtemp(join(repositoryRoot, 'packages/examples/.docs-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const blocks = pages.flatMap(typeScriptBlocks)
  for (const { path, source } of blocks) {
    await mkdir(dirname(join(folder, path)), { recursive: true })
    await writeFile(join(folder, path), source)
  }
  const project = { extends: join(repositoryRoot, 'tsconfig.base.json'), files: blocks.map(({ path }) => path) }
  await writeFile(join(folder, 'tsconfig.json'), JSON.stringify(project))

  const { code, stdout } = await new Child(join(repositoryRoot, 'node_modules/.bin/tsc'), [], { cwd: folder }).exited
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' })
  expect(blocks.length).toBeGreaterThan(0)
})

test('every link between pages leads to a file, and to a heading if it names one', () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = pages.flatMap((page) =>
    [
      ...read(page)
        .replaceAll(/```.*?```/gs, '')
        .matchAll(/\]\(([^):#]*)(?:#([^)]+))?\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page
      const works = existsSync(join(repositoryRoot, target)) && (!anchor || anchorsOf(target).includes(anchor))
      return works ? [] : `${page}: ${link}`
    }),
  )
  expect(broken).toEqual([])
})

test('every flag that a page gives to the heddle command exists', () => {
  const flagsOf = (command) => [...command.options.map(({ long }) => long), ...command.commands.flatMap(flagsOf)]
  const commands = new Map(createProgram().commands.map((command) => [command.name(), ['--help', ...flagsOf(command)]]))
  const unknown = pages.flatMap((page) =>
    [
      ...read(page)
        .replaceAll('\\\n', '')
        .matchAll(/\bheddle (\w+) ([^\n`]*)/g),
    ].flatMap(([, name, rest]) =>
      (rest.match(/--[\w-]+/g) ?? [])
        .filter((flag) => commands.get(name)?.includes(flag) === false)
        .map((flag) => `${page}: ${flag}`),
    ),
  )
  expect(unknown).toEqual([])
})
