import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { startChild, startNode, until } from '../../src/rig.ts'

const source = (file) => new URL(`../../src/${file}`, import.meta.url)

test.for([
  ['chaos', '--sed 1', "Unknown option '--sed'"],
  ['chaos', '--rounds 7', 'at rounds'],
  ['soak', 'stedy', 'No case is named stedy.'],
  ['soak', '--minutes x', 'at minutes'],
])('%s %s is refused with its cause', async ([command, args, cause]) => {
  const { code, stderr } = await startNode(source(`${command}/main.ts`), args.split(' ')).exited
  expect(code).toBe(2)
  expect(stderr).toContain(cause)
})

async function startWithScratch(then) {
  const script = `
    import { openScratch } from '${source('chaos/scratch.ts')}'
    const scratch = await openScratch()
    ${then}
    console.log(scratch.path)`
  const child = startChild(process.execPath, ['--input-type=module', '--eval', script])
  await child.waitFor('\n')
  return child
}

test('a scratch directory goes when its process is interrupted', async () => {
  const child = await startWithScratch('process.stdin.resume()')
  expect(existsSync(child.lines[0])).toBe(true)
  await child.kill('SIGINT')
  await until(() => !existsSync(child.lines[0]))
})

test('a scratch directory that is kept outlasts its disposal', async (t) => {
  const child = await startWithScratch('scratch.keep(); await scratch[Symbol.asyncDispose]()')
  t.onTestFinished(() => rm(child.lines[0], { recursive: true }))
  await child.output()
  expect(existsSync(child.lines[0])).toBe(true)
})
