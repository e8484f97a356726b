import { expect, test } from 'vitest'
import { Child, run } from '../../src/child.ts'
import { until } from '../../src/until.ts'

test('a child ends when its parent is killed with SIGKILL', async () => {
  const script = `
    import { Child } from '${new URL('../../src/child.ts', import.meta.url)}'
    console.log(String(new Child('sleep', ['60']).pid))`
  const parent = new Child(process.execPath, ['--input-type=module', '--eval', script])
  await parent.waitFor(/\d+\n/)
  const alive = async () =>
    /^\s*[^Z\s]/.test((await new Child('ps', ['-o', 'stat=', '-p', parent.lines[0]]).exited).stdout)
  expect(await alive()).toBe(true)
  await parent.kill()
  await until(async () => !(await alive()), { timeoutMs: 10_000 })
})

test('a command that fails reports its exit code and output', async () => {
  await expect(run('sh', ['-c', 'echo $((6 * 7)) >&2; exit 3'])).rejects.toThrow(/ended with 3\s+42/)
})
