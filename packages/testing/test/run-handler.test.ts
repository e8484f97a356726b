import { defineHandler, json, NonRetryableError, string } from '@heddle/workers/handler/index'
import { expect, onTestFinished, test, vi } from 'vitest'
import { runHandler } from '../src/index.ts'

const numbered = (count) => Array.from({ length: count }, (_, value) => ({ value }))
const texts = (records) => records.map(({ value }) => String(value))

test('a handler gets decoded records between its set-up and its clean-up', async () => {
  const steps = []
  const handler = defineHandler(import.meta.url, {
    key: string(),
    value: json(),
    setup({ config, defer }) {
      defer(() => steps.push('clean-up'))
      return { rate: config.rate }
    },
    handle({ topic, offset, key, value, headers }, { resources, emit }) {
      steps.push([topic, offset, key, value, headers.get('h')?.toString()])
      emit({ topic: 'out', value: (value?.total ?? 0) * resources.rate })
    },
    onRevoked: () => steps.push('revoked'),
  })
  const run = await runHandler(handler, [{ key: 'é', value: { total: 2 }, headers: { h: 'v' } }, {}], {
    config: { rate: 3 },
    topic: 'in',
  })
  expect(steps).toEqual([['in', 0n, 'é', { total: 2 }, 'v'], ['in', 1n, null, null, undefined], 'revoked', 'clean-up'])
  expect([texts(run.outputs), run.deadLetters, run.failures]).toEqual([['6', '0'], [], []])
})

test('failures are retried or dead-lettered, and what they emitted is discarded', async () => {
  const handle = ({ value }, { attempt, emit }) => {
    emit({ topic: 'out', value: `${value}/${attempt}` })
    if (value === 0 && attempt === 1) throw new Error('once')
    if (value === 1) throw new NonRetryableError('never')
  }
  const run = await runHandler({ value: json(), handle }, [...numbered(3), { value: '{' }], { maxAttempts: 3 })
  expect([texts(run.outputs), texts(run.deadLetters)]).toEqual([
    ['0/2', '2/1'],
    ['1', '{'],
  ])
  expect(run.failures.map(({ error }) => error.message)).toEqual([
    'once',
    'never',
    expect.stringContaining('not valid JSON'),
  ])
})

test('only null emits a tombstone, so a missing value cannot delete a key', async () => {
  const handle = ({ value }, { emit }) => emit({ topic: 'out', key: 'k', value: value.total })
  const run = await runHandler({ value: json(), handle }, [{ value: { totl: 1 } }, { value: { total: null } }])
  expect(run.outputs.map(({ value }) => value)).toEqual([null])
  expect(run.failures[0].error.message).toMatch(/value is undefined.*null/)
})

test('outputs of many records come back in order', async () => {
  const { outputs } = await runHandler(
    { handle: async ({ value }, { emit }) => emit({ topic: 'out', value }) },
    numbered(20_000),
  )
  expect(texts(outputs)).toEqual(numbered(20_000).map(({ value }) => `${value}`))
})

test('a batch handler gets batches, and only the record that it fails is dead-lettered', async () => {
  const sizes = []
  const handleBatch = (records, { fail }) => {
    sizes.push(records.length)
    for (const record of records) if (record.offset === 4n) fail(record, new Error('bad'))
  }
  const run = await runHandler({ handleBatch }, numbered(5), { maxBatchRecords: 2 })
  expect([sizes, texts(run.deadLetters)]).toEqual([[2, 2, 1], ['4']])
})

test('work that is finished only by a flush on revoke completes', async () => {
  const flush = Promise.withResolvers()
  const handler = { handle: (_, { finishAfter }) => finishAfter(flush.promise), onRevoked: flush.resolve }
  expect(await runHandler(handler, numbered(3))).toEqual({ outputs: [], deadLetters: [], failures: [] })
})

test('no records is an empty run', async () => {
  expect(await runHandler({ handle() {} }, [])).toEqual({ outputs: [], deadLetters: [], failures: [] })
})

test.each([
  ['a handler that hangs', { handle: () => new Promise(() => {}) }, [{}], { timeoutMs: 50 }, 'HEDDLE_WAIT_TIMEOUT'],
  [
    'a set-up that hangs',
    { setup: () => new Promise(() => {}), handle() {} },
    [{}],
    { timeoutMs: 50 },
    'HEDDLE_WAIT_TIMEOUT',
  ],
  [
    'a clean-up that hangs',
    { setup: ({ defer }) => defer(() => new Promise(() => {})), handle() {} },
    [{}],
    { timeoutMs: 50 },
    'HEDDLE_WAIT_TIMEOUT',
  ],
  ['a set-up that throws', { setup: () => JSON.parse(''), handle() {} }, [{}], {}, expect.stringMatching(/^HEDDLE_/)],
  ['an object that is no handler', {}, [], {}, 'HEDDLE_INVALID_HANDLER'],
  ['a misspelt option', { handle() {} }, [], { attempts: 2 }, 'HEDDLE_INVALID_OPTION'],
  ['one record for a list', { handle() {} }, { value: 12 }, {}, 'HEDDLE_INVALID_OPTION'],
  ['a bare value for a record', { handle() {} }, [{ total: 12 }], {}, 'HEDDLE_INVALID_OPTION'],
])('%s gets a coded error', async (_, handler, records, options, code) => {
  await expect(runHandler(handler, records, options)).rejects.toMatchObject({ code })
})

test('clean-ups are awaited after the records have run out of time', async () => {
  let cleaned = false
  const cleanUp = async () => {
    await new Promise(setImmediate)
    cleaned = true
  }
  // Time passes only in the handler, so neither the set-up nor the clean-up can run out of it.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const handler = { setup: ({ defer }) => defer(cleanUp), handle: () => new Promise(() => vi.advanceTimersByTime(50)) }
  await expect(runHandler(handler, [{}], { timeoutMs: 50 })).rejects.toMatchObject({ code: 'HEDDLE_WAIT_TIMEOUT' })
  expect(cleaned).toBe(true)
})

test('the records may be any iterable, as for broker.produce', async () => {
  const handler = { handle: ({ value }, { emit }) => emit({ topic: 'out', value }) }
  expect(texts((await runHandler(handler, numbered(2).values())).outputs)).toEqual(['0', '1'])
})
