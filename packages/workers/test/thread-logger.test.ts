import { pino } from 'pino'
import { expect, test } from 'vitest'
import { threadLogger } from '../src/thread/thread-logger.ts'

/** What a pino logger on the main thread writes for a thread's lines. */
function written(use) {
  const lines = []
  const main = pino({ level: 'debug', base: null, timestamp: false }, { write: (line) => lines.push(JSON.parse(line)) })
  use(threadLogger({ tell: (_method, level, fields, message) => main[level](fields, message) }, 0, 'trace'))
  return lines
}

test.for(['gold', 'error', 50])('a field named level, of %o, is kept and does not set the level', (level) => {
  const line = { level: 30, thread: 0, _level: level, msg: 'x' }
  expect(written((log) => log.info({ level }, 'x'))).toEqual([line])
  expect(written((log) => log.child({ level }).info('x'))).toMatchObject([{ level: 30 }])
})

test('trace and fatal go to the nearest level', () => {
  expect(written((log) => [log.trace('a'), log.fatal('b')]).map(({ level }) => level)).toEqual([20, 50])
})

test('a field named msg gives way to the message, and stands in for a missing one as text', () => {
  const lines = written((log) => [log.info({ msg: 'field' }, 'x'), log.info({ msg: 'field' }), log.info({ msg: [1] })])
  expect(lines.map(({ msg }) => msg)).toEqual(['x', 'field', '[1]'])
})

test.for(['__proto__', 'constructor', 'toString'])('a field named %s is kept', (name) => {
  const lines = written((log) => log.child({ n: 1 }).info({ [name]: { a: 1 } }, 'x'))
  expect(lines).toEqual([{ level: 30, thread: 0, n: 1, [name]: { a: 1 }, msg: 'x' }])
})

test('an error is logged with its message and stack', () => {
  const [line] = written((log) => log.error(new Error('broken')))
  expect(line).toMatchObject({ msg: 'broken', err: { message: 'broken', stack: expect.any(String) } })
})
