import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { runHandler } from '../src/run-handler.ts'

test.for([
  ['handle', { *handle() {} }],
  ['handle', { async *handle() {} }],
  ['handleBatch', { async *handleBatch() {} }],
  ['setup', { async *setup() {}, handle() {} }],
])('a generator is refused, since calling it would run none of its code: %s', async ([hook, handler]) => {
  await expect(runHandler(handler, [{}])).rejects.toMatchObject({
    code: 'HEDDLE_INVALID_HANDLER',
    message: expect.stringContaining(`${hook} that is a generator`),
  })
})

test('an async orderBy is refused, since every record would fail', async () => {
  await expect(runHandler({ orderBy: async () => 'a', handle() {} }, [{}])).rejects.toMatchObject({
    code: 'HEDDLE_INVALID_HANDLER',
    message: expect.stringContaining('orderBy that is async'),
  })
})

test('a setup that outlasts its deadline and then throws still has its clean-ups run', async () => {
  const connected = Promise.withResolvers()
  let closed = false
  async function setup({ defer }) {
    await connected.promise
    defer(() => {
      closed = true
    })
    throw new Error('no such table')
  }
  const run = runHandler({ setup, handle() {} }, [{}], { timeoutMs: 20 })
  await expect(run).rejects.toMatchObject({ code: 'HEDDLE_WAIT_TIMEOUT' })
  connected.resolve()
  await nextTurn()
  expect(closed).toBe(true)
})

test('a connection that every address of a host refuses is explained, though its error has no message', async () => {
  const refusals = ['::1', '127.0.0.1'].map((address) => new Error(`connect ECONNREFUSED ${address}:5432`))
  const connect = () => Promise.reject(new AggregateError(refusals))
  const message = 'connect ECONNREFUSED ::1:5432; connect ECONNREFUSED 127.0.0.1:5432'
  const { failures } = await runHandler({ handle: connect }, [{}])
  expect(failures[0].error.message).toBe(message)
  await expect(runHandler({ setup: connect, handle() {} }, [{}])).rejects.toThrow(`setup failed: ${message}`)
})

test('outputs have consecutive offsets in each topic', async () => {
  async function handle({ offset }, { emit }) {
    emit({ topic: offset % 2n ? 'odd' : 'even', value: null })
    await nextTurn()
    await nextTurn()
  }
  const { outputs } = await runHandler({ handle }, [{}, {}, {}, {}])
  expect(outputs.map(({ topic, offset }) => `${topic} ${offset}`).sort()).toEqual([
    'even 0',
    'even 1',
    'odd 0',
    'odd 1',
  ])
})
