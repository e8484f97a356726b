import { spawnSync } from 'node:child_process'
import { stripVTControlCharacters } from 'node:util'
import { expect, test } from 'vitest'
import { readableLine } from '../../src/config/default-logger.ts'

function runLogger(script, level) {
  const module = new URL('../../src/config/default-logger.ts', import.meta.url)
  const source = `const log = (await import('${module}')).createLogger(); ${script}`
  const env = { ...process.env, HEDDLE_LOG_LEVEL: level, NODE_NO_WARNINGS: '1' }
  return spawnSync(process.execPath, ['--input-type=module', '-e', source], {
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 24,
  })
}

test('a pipe gets every line as JSON on stderr, even at a sudden exit', () => {
  const { stdout, stderr } = runLogger(
    `log.debug({}, 'no'); for (let i = 0; i < 3000; i++) log.info({ i }, 'x'); process.exit()`,
    '',
  )
  const numbers = stderr
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).i)
  expect(numbers).toEqual([...Array(3000).keys()])
  expect(stdout).toBe('')
})

test('HEDDLE_LOG_LEVEL can silence it, and must name a level', () => {
  expect(runLogger(`log.error({}, 'x')`, 'silent').stderr).toBe('')
  expect(runLogger('', 'loud').stderr).toContain('HEDDLE_LOG_LEVEL must be one of')
})

test('the other fields of an error, which may hold records, are left out', () => {
  const { stderr } = runLogger(
    `log.error({ err: Object.assign(new Error('no'), { code: 'X', response: 'payload' }) }, 'x')`,
    '',
  )
  expect(JSON.parse(stderr).err).toEqual({ type: 'Error', code: 'X', message: 'no', stack: expect.any(String) })
})

test('a terminal gets one line, with exact offsets and no control characters', () => {
  const line = readableLine('{"level":40,"time":0,"pid":1,"msg":"a\\u001b[2J\\nb","offset":9007199254740993}')
  expect(stripVTControlCharacters(line).slice(9)).toBe('warn  a\\u001b[2J\\nb offset=9007199254740993\n')
})

test('lines that a full disk refuses are dropped, and later ones are written', () => {
  const { stderr, status } = runLogger(
    `const fs = (await import('node:fs')).default
    const { writeSync } = fs
    fs.writeSync = () => { throw Object.assign(new Error('full'), { code: 'ENOSPC' }) }
    log.info({}, 'first'); log.info({}, 'second')
    fs.writeSync = writeSync
    log.info({}, 'third')`,
    '',
  )
  expect(status).toBe(0)
  expect(JSON.parse(stderr).msg).toBe('third')
})
