import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

test('the helpers work under node:test', async () => {
  const args = ['--test', '--test-reporter=tap', `${import.meta.dirname}/under-node-test.ts`]
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 25_000 })
  expect(stdout).toContain('ok 1 - a broker starts')
})
