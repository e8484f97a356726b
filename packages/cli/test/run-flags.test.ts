import { fileURLToPath } from 'node:url'
import { planOf } from '@heddle/workers/plan'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createProgram } from '../src/program.ts'
import { runCommand } from '../src/run/run-command.ts'
import { runOptions } from '../src/run/run-options.ts'

vi.mock('../src/run/run-command.ts', () => ({ runCommand: vi.fn() }))
vi.mock('../src/terminal/stop-signal.ts', () => ({ stopSignal: () => new AbortController().signal }))

/** What the processor would run by. Nothing connects, and no module is loaded. */
async function planFor(flags) {
  const input = flags.includes('--pattern') ? [] : ['--topic', 'orders']
  const args = ['run', 'handler.ts', '--brokers', '127.0.0.1:9092', '--group', 'billing', ...input, ...flags]
  await createProgram().parseAsync(args, { from: 'user' })
  const [handlerFile, parsed] = vi.mocked(runCommand).mock.lastCall
  return planOf(await runOptions(handlerFile, parsed))
}

const modules = ['./chromium.ts', './fake-processor.ts'].map((file) => new URL(file, import.meta.url))

test.each([
  ['--ordering', ['key'], { settings: { ordering: 'key' } }],
  ['--ordering', ['none'], { settings: { ordering: 'none' } }],
  ['--concurrency', ['7'], { tuning: { concurrency: 7 } }],
  ['--delivery', ['at-most-once'], { settings: { delivery: 'at-most-once' } }],
  ['--delivery', ['exactly-once'], { settings: { delivery: 'exactly-once' } }],
  ['--dead-letter', ['orders.dlt'], { settings: { deadLetterTopic: 'orders.dlt' } }],
  ['--timeout-ms', ['1234'], { settings: { timeoutMs: 1234 } }],
  ['--preload', modules.map((url) => fileURLToPath(url)), { preload: modules.map(String) }],
  ['--pattern', ['orders\\.(eu|us)'], { topics: /orders\.(eu|us)/ }],
])('%s reaches the processor (%#)', async (flag, values, expected) => {
  const plan = await planFor(values.flatMap((value) => [flag, value]))
  expect(plan).toMatchObject(expected)
  expect(plan.topics).toEqual(expected.topics ?? ['orders'])
})

test.each([
  ['--ordering keys', /--ordering.*partition, key, none/],
  ['--concurrency 0', /--concurrency.*above 0/],
  ['--delivery once', /--delivery.*at-least-once/],
  ['--dead-letter orders', /dead-letter topic, orders, is among/],
  ['--start-from beginning', /--start-from.*Expected earliest, latest, an age/],
  ['--timeout-ms 5s', /--timeout-ms.*whole number/],
  ['--preload ./absent.ts', /absent.ts in `preload` was not found/],
  ['--pattern (', /--pattern.*Invalid regular expression/],
  ['--pattern a.* --topic a', /--pattern.*cannot be used with.*--topic/],
])('%s is refused', async (flags, message) => {
  await expect(planFor(flags.split(' '))).rejects.toThrow(message)
})

test('--preload takes a file without ./, as the handler argument does, and still takes a package', async () => {
  const before = process.cwd()
  process.chdir(import.meta.dirname)
  onTestFinished(() => process.chdir(before))
  const { preload } = await planFor(['--preload', 'chromium.ts', '--preload', 'commander'])
  expect(preload).toEqual([String(modules[0]), expect.stringContaining('/node_modules/commander/')])
})

test('a missing handler file is asked for in the command’s own terms', async () => {
  const flags = { brokers: ['a:1'], group: 'billing', topic: ['orders'] }
  await expect(runOptions(undefined, flags)).rejects.toThrow('heddle run FILE')
})
